package agent

import (
	"path/filepath"
	"strings"

	"golang.org/x/term"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"possessed/internal/cmdline"
)

// lineOf returns the command that the author of argv wrote: the script of
// SHELL -c SCRIPT, or else the words, quoted for a shell.
func lineOf(argv []string) string {
	if cmdline.In(filepath.Base(argv[0]), "sh bash zsh dash ksh") {
		if call := parseShellCall(argv[1:]); call.command && len(call.operands) > 0 {
			return unwrap(call.operands[0])
		}
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}

// quote makes one word for a POSIX shell, and leaves it bare if it can be.
func quote(word string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%"
	if word != "" && strings.Trim(word, bare) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// A shellCall is a shell's arguments.
type shellCall struct {
	command  bool // -c: the first operand is a script
	prompts  bool // -i
	informs  bool // --version or --help
	operands []string
}

// parseShellCall reads options as bash does: they may also follow -c.
func parseShellCall(args []string) (call shellCall) {
	for len(args) > 0 && len(args[0]) > 0 && strings.ContainsRune("-+", rune(args[0][0])) {
		option, values := args[0], 0
		args = args[1:]
		switch {
		case option == "--" || option == "-":
			call.operands = args
			return call
		case option == "--rcfile" || option == "--init-file":
			values = 1
		case strings.HasPrefix(option, "--"):
			call.informs = call.informs || option == "--version" || option == "--help"
		default:
			call.command = call.command || strings.Contains(option, "c")
			call.prompts = call.prompts || strings.Contains(option, "i")
			values = strings.Count(option, "o") + strings.Count(option, "O")
		}
		args = args[min(values, len(args)):]
	}
	call.operands = args
	return call
}

// interactive reports whether the shell will prompt, or only describe itself.
func (c shellCall) interactive() bool {
	return c.informs || !c.command && (c.prompts || len(c.operands) == 0 && term.IsTerminal(0))
}

// unwrap returns the agent's own command from the script that its harness put around it.
func unwrap(script string) string {
	if len(script) > maxScript || !strings.Contains(script, "eval ") && !strings.Contains(script, "pgrep") && !strings.Contains(script, "shopt -u") {
		return script
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script
	}
	var own []*syntax.Stmt
	for _, statement := range file.Stmts {
		own = append(own, withoutHarness(statement)...)
	}
	if len(own) == 1 {
		if text, ok := evaluated(own[0]); ok {
			return text
		}
	}
	return script
}

// withoutHarness returns the members of a list, less those that only set the shell up or save its state.
func withoutHarness(statement *syntax.Stmt) []*syntax.Stmt {
	var members []*syntax.Stmt
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op != syntax.AndStmt && command.Op != syntax.OrStmt {
			return []*syntax.Stmt{statement}
		}
		members = []*syntax.Stmt{command.X, command.Y}
	case *syntax.Block:
		members = command.Stmts
	case *syntax.DeclClause:
	case *syntax.CallExpr:
		if len(command.Args) > 0 && !cmdline.In(strings.TrimPrefix(command.Args[0].Lit(), `\`), "source . shopt setopt builtin unalias unset true : pwd") {
			return []*syntax.Stmt{statement}
		}
	default:
		return []*syntax.Stmt{statement}
	}
	var own []*syntax.Stmt
	for _, member := range members {
		own = append(own, withoutHarness(member)...)
	}
	return own
}

// evaluated returns the text of eval 'TEXT', if nothing in it is expanded first.
func evaluated(statement *syntax.Stmt) (string, bool) {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 || call.Args[0].Lit() != "eval" {
		return "", false
	}
	syntax.Walk(call, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst, *syntax.ExtGlob, *syntax.BraceExp:
			ok = false
		}
		return ok
	})
	if !ok {
		return "", false
	}
	var words []string
	for _, word := range call.Args[1:] {
		text, err := expand.Literal(nil, word)
		if err != nil {
			return "", false
		}
		words = append(words, text)
	}
	// Some versions of Claude Code put the redirection among eval's words.
	return strings.TrimSuffix(strings.ReplaceAll(strings.Join(words, " ")+"\x00", ` \< /dev/null`+"\x00", "\x00"), "\x00"), true
}
