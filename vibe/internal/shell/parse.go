package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parse reads a script, and mends it.
func parse(script, name string) (*syntax.File, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	file.Name = name
	mend(file)
	return file, nil
}

// mended is for eval and source, whose text the interpreter parses by itself.
func mended(script string) string {
	var text strings.Builder
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || !mend(file) || syntax.NewPrinter().Print(&text, file) != nil {
		return script
	}
	return text.String()
}

// mend rewrites what the interpreter lacks or gets wrong, and reports whether there was any.
// What it makes is plain bash, which it leaves alone a second time: a snapshot holds functions as mended.
func mend(file *syntax.File) (changed bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		changed = mendNode(node) || changed
		return true
	})
	return changed
}

func mendNode(node syntax.Node) (changed bool) {
	switch node := node.(type) {
	case *syntax.Redirect:
		switch {
		case node.Op == syntax.RdrClob: // it has no noclobber
			node.Op, changed = syntax.RdrOut, true
		case node.Op == syntax.DplOut && node.N == nil && strings.Trim(node.Word.Lit(), "0123456789-") != "":
			node.Op, changed = syntax.RdrAll, true
		}
	case *syntax.Stmt:
		if clause, ok := node.Cmd.(*syntax.ForClause); ok {
			if loop, ok := clause.Loop.(*syntax.CStyleLoop); ok {
				node.Cmd, changed = asWhile(clause, loop), true
			}
		}
	case *syntax.ForClause:
		return keepVariable(node)
	case *syntax.Block:
		return heedJumps(&node.Stmts)
	case *syntax.IfClause:
		return heedJumps(&node.Then)
	case *syntax.CaseItem:
		return heedJumps(&node.Stmts)
	case *syntax.TestClause:
		return regroup(&node.X)
	case *syntax.ParenTest:
		return regroup(&node.X)
	}
	return changed
}

// regroup adds parentheses to what is in [[ … ]]. The parser has ! and && take in all that follows them.
func regroup(test *syntax.TestExpr) (changed bool) {
	choices := alternatives(*test)
	var groups []syntax.TestExpr
	enclose := func(x syntax.TestExpr) syntax.TestExpr {
		changed = true
		return &syntax.ParenTest{Lparen: x.Pos(), Rparen: x.End(), X: x}
	}
	for i, terms := range choices {
		for j, term := range terms {
			if not, ok := term.(*syntax.UnaryTest); ok && not.Op == syntax.TsNot && (j < len(terms)-1 || i < len(choices)-1) {
				terms[j] = enclose(term)
			}
		}
		if groups = append(groups, chain(terms, syntax.AndTest)); len(terms) > 1 && i < len(choices)-1 {
			groups[i] = enclose(groups[i])
		}
	}
	*test = chain(groups, syntax.OrTest)
	return changed
}

// alternatives returns what || separates, each as what && separates. A ! goes with the term that follows it.
func alternatives(test syntax.TestExpr) [][]syntax.TestExpr {
	switch test := test.(type) {
	case *syntax.UnaryTest:
		if test.Op == syntax.TsNot {
			choices := alternatives(test.X)
			choices[0][0] = &syntax.UnaryTest{OpPos: test.OpPos, Op: test.Op, X: choices[0][0]}
			return choices
		}
	case *syntax.BinaryTest:
		switch test.Op {
		case syntax.OrTest:
			return slices.Insert(alternatives(test.Y), 0, []syntax.TestExpr{test.X})
		case syntax.AndTest:
			choices := alternatives(test.Y)
			choices[0] = slices.Insert(choices[0], 0, test.X)
			return choices
		}
	}
	return [][]syntax.TestExpr{{test}}
}

func chain(terms []syntax.TestExpr, op syntax.BinTestOperator) syntax.TestExpr {
	if len(terms) == 1 {
		return terms[0]
	}
	return &syntax.BinaryTest{OpPos: terms[0].End(), Op: op, X: terms[0], Y: chain(terms[1:], op)}
}
