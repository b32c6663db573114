package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxInteger bounds an integer that has no bound of its own.
const maxInteger = 999_999_999_999_999

// The rules that every grammar has. One space at most may follow a comma or a colon,
// so that a model cannot spend its tokens on white space.
const commonRules = `char ::= [^"\\\x00-\x1F\x7F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
comma ::= "," " "?
colon ::= ":" " "?
`

// Grammar returns a grammar in llama.cpp's GBNF for values that follow a schema.
//
// It knows objects, arrays, strings, integers, numbers, booleans, null, enum, const and anyOf,
// and the bounds of lengths and integers. Required properties come first, in the schema's order.
func Grammar(schema json.RawMessage) (string, error) {
	var g grammar
	root := g.rule(schema, 0)
	if g.err != nil {
		return "", fmt.Errorf("no grammar can be made: %w", g.err)
	}
	text := "root ::= " + root + "\n"
	for i, body := range g.rules {
		text += fmt.Sprintf("r%d ::= %s\n", i, body)
	}
	return text + commonRules, nil
}

type grammar struct {
	rules []string
	err   error
}

// rule returns the name of a rule for a schema.
func (g *grammar) rule(schema json.RawMessage, depth int) string {
	o, err := parse(schema, depth)
	if err != nil {
		g.err = err
		return ""
	}
	var choices, kinds []string
	var schemas []json.RawMessage
	if values := o.values(); len(values) > 0 {
		for _, value := range values {
			choices = append(choices, literal(value))
		}
	} else if o.get("anyOf", &schemas) || o.get("oneOf", &schemas) {
		for _, schema := range schemas {
			choices = append(choices, g.rule(schema, depth+1))
		}
	} else if kind := ""; o.get("type", &kind) {
		kinds = []string{kind}
	} else {
		o.get("type", &kinds)
	}
	for _, kind := range kinds {
		choices = append(choices, g.body(o, kind, depth))
	}
	if len(choices) == 0 {
		g.err = errors.New("a schema has no type, enum or anyOf")
	}
	body := strings.Join(choices, " | ")
	if !slices.Contains(g.rules, body) {
		g.rules = append(g.rules, body)
	}
	return "r" + strconv.Itoa(slices.Index(g.rules, body))
}

func (g *grammar) body(o object, kind string, depth int) string {
	switch kind {
	case "object":
		return g.object(o, depth)
	case "array":
		least, most := g.bounds(o, "minItems", "maxItems", 0, maxInteger)
		var items json.RawMessage
		o.get("items", &items)
		item := g.rule(items, depth+1)
		list := item + repeat("(comma "+item+")", least-1, most-1)
		switch {
		case most <= 0:
			return `"[]"`
		case least <= 0:
			list = "(" + list + ")?"
		}
		return `"[" ` + list + ` "]"`
	case "string":
		least, most := g.bounds(o, "minLength", "maxLength", 0, maxInteger)
		return `"\""` + repeat("char", least, most) + ` "\""`
	case "integer":
		return integers(g.bounds(o, "minimum", "maximum", -maxInteger, maxInteger))
	case "number":
		return `"-"? ("0" | [1-9] [0-9]{0,14}) ("." [0-9]{1,6})?`
	case "boolean":
		return `"true" | "false"`
	case "null":
		return `"null"`
	}
	g.err = fmt.Errorf("%.20q is not a type", kind)
	return ""
}

func (g *grammar) object(o object, depth int) string {
	var required, needed, optional []string
	o.get("required", &required)
	text := json.RawMessage("{}")
	o.get("properties", &text)
	properties, err := parse(text, depth)
	if err != nil {
		g.err = err
	}
	for _, p := range properties {
		pair := literal(encode(p.name)) + " colon " + g.rule(p.value, depth+1)
		if slices.Contains(required, p.name) {
			needed = append(needed, pair)
		} else {
			optional = append(optional, pair)
		}
	}
	after := func(pairs []string) (text string) {
		for _, pair := range pairs {
			text += " (comma " + pair + ")?"
		}
		return text
	}
	if len(needed) > 0 || len(optional) == 0 {
		return `"{" ` + strings.Join(needed, " comma ") + after(optional) + ` "}"`
	}
	var firsts []string
	for i, pair := range optional {
		firsts = append(firsts, pair+after(optional[i+1:]))
	}
	return `"{" (` + strings.Join(firsts, " | ") + `)? "}"`
}

func (g *grammar) bounds(o object, lower, upper string, floor, ceiling int64) (least, most int64) {
	least, most = floor, ceiling
	o.get(lower, &least)
	o.get(upper, &most)
	if least, most = max(least, floor), min(most, ceiling); least > most {
		g.err = fmt.Errorf("nothing lies between a schema's %s and %s", lower, upper)
		return 0, 0
	}
	return least, most
}

// repeat returns a space and a repeated item, or nothing. A bound too large to enforce is loosened.
func repeat(item string, least, most int64) string {
	switch least = min(max(least, 0), maxRepeats-1); {
	case most <= 0:
		return ""
	case most >= maxRepeats:
		return fmt.Sprintf(" %s{%d,}", item, least)
	}
	return fmt.Sprintf(" %s{%d,%d}", item, least, most)
}

// literal matches a JSON text, in which control characters are already escaped.
func literal(text json.RawMessage) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(string(encode(text))) + `"`
}

// integers matches those from least to most, as runs that each begin with fixed digits and end in free ones.
func integers(least, most int64) string {
	var runs []string
	if least < 0 {
		runs = append(runs, `"-" (`+integers(max(-most, 1), -least)+")")
	}
	for n := max(least, 0); n <= most; {
		step, free := int64(1), int64(0)
		for n > 0 && n%(step*10) == 0 && n+step*10-1 <= most {
			step, free = step*10, free+1
		}
		prefix, first := n/step/10, n/step%10
		last := min(9, first+(most-n+1)/step-1)
		run := fmt.Sprintf("[%d-%d]", first, last) + repeat("[0-9]", free, free)
		if prefix > 0 {
			run = fmt.Sprintf(`"%d" %s`, prefix, run)
		}
		runs, n = append(runs, run), n+(last-first+1)*step
	}
	return strings.Join(runs, " | ")
}
