// Package schema turns the JSON schema of an answer into what each service can enforce.
// Properties keep their order, which is the order in which a model writes them.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxRepeats is where llama.cpp gives up on a grammar. Ollama's runner crashes there.
const maxRepeats = 2000

// maxDepth is how deeply a schema may nest.
const maxDepth = 32

var errNotObject = errors.New("a schema is not a JSON object")

// An object is a JSON object whose members stay in order.
type object []member

type member struct {
	name  string
	value json.RawMessage
}

func parse(text json.RawMessage, depth int) (o object, err error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("a schema is nested more than %d deep", maxDepth)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if first, _ := decoder.Token(); first != json.Delim('{') || !json.Valid(text) {
		return nil, errNotObject
	}
	for decoder.More() {
		name, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		o.set(name.(string), value)
	}
	return o, nil
}

// get decodes a member, and reports whether there is one of that type.
func (o object) get(name string, into any) bool {
	i := slices.IndexFunc(o, func(m member) bool { return m.name == name })
	return i >= 0 && json.Unmarshal(o[i].value, into) == nil
}

func (o *object) set(name string, value any) {
	if i := slices.IndexFunc(*o, func(m member) bool { return m.name == name }); i >= 0 {
		(*o)[i].value = encode(value)
	} else {
		*o = append(*o, member{name, encode(value)})
	}
}

func (o object) text() json.RawMessage {
	var members []string
	for _, m := range o {
		members = append(members, fmt.Sprintf("%s:%s", encode(m.name), m.value))
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

// encode leaves <, > and & as a model would write them.
func encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}

// Bounded returns a schema for servers built on llama.cpp, and for OpenAI's strict
// mode: objects are closed, enums have a type, and bounds too large to enforce are only described.
func Bounded(schema json.RawMessage) (json.RawMessage, error) {
	return adapt(schema, 0, func(keyword string, n float64) bool {
		return n < maxRepeats || !strings.HasSuffix(keyword, "Length") && !strings.HasSuffix(keyword, "Items")
	})
}

// Unbounded is like [Bounded], for a service that rejects every bound but a minItems of 0 or 1.
func Unbounded(schema json.RawMessage) (json.RawMessage, error) {
	return adapt(schema, 0, func(keyword string, n float64) bool { return keyword == "minItems" && n <= 1 })
}

func adapt(schema json.RawMessage, depth int, enforced func(keyword string, n float64) bool) (json.RawMessage, error) {
	if len(schema) == 0 {
		return nil, nil
	}
	o, err := parse(schema, depth)
	inner := func(schema json.RawMessage) json.RawMessage {
		adapted, failure := adapt(schema, depth+1, enforced)
		if err == nil {
			err = failure
		}
		return adapted
	}
	var out object
	var told []string
	for _, m := range o {
		var bound float64
		var choices []json.RawMessage
		switch m.name {
		case "minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
			if o.get(m.name, &bound) && !enforced(m.name, bound) {
				told = append(told, fmt.Sprintf("%s: %s", m.name, m.value))
				continue
			}
		case "items":
			m.value = inner(m.value)
		case "properties", "$defs":
			named, failure := parse(m.value, depth)
			if failure != nil {
				return nil, failure
			}
			for i := range named {
				named[i].value = inner(named[i].value)
			}
			m.value = named.text()
		case "anyOf", "oneOf":
			o.get(m.name, &choices)
			for i := range choices {
				choices[i] = inner(choices[i])
			}
			m = member{"anyOf", encode(choices)}
		}
		out = append(out, m)
	}
	if err != nil {
		return nil, err
	}
	if description := ""; len(told) > 0 {
		out.get("description", &description)
		out.set("description", strings.TrimSpace(description+" ("+strings.Join(told, ", ")+")"))
	}
	if out.get("properties", new(any)) {
		out.set("additionalProperties", false)
	}
	if kind := kindOf(out.values()); kind != "" && !out.get("type", new(any)) {
		out.set("type", kind)
	}
	return out.text(), nil
}

// values returns the only values that a schema allows, if it lists them.
func (o object) values() (values []json.RawMessage) {
	if only := json.RawMessage(nil); o.get("const", &only) {
		return []json.RawMessage{only}
	}
	o.get("enum", &values)
	return values
}

// kindOf returns the type that values share, or "".
func kindOf(values []json.RawMessage) string {
	all := func(into any) bool {
		return len(values) > 0 && !slices.ContainsFunc(values, func(v json.RawMessage) bool { return string(v) == "null" || json.Unmarshal(v, into) != nil })
	}
	switch {
	case all(new(string)):
		return "string"
	case all(new(int64)):
		return "integer"
	case all(new(float64)):
		return "number"
	case all(new(bool)):
		return "boolean"
	}
	return ""
}
