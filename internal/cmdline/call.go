package cmdline

import (
	"path"
	"slices"
	"strings"
)

// A wrapper runs the command that follows its own flags and operands.
type wrapper struct {
	valued   string // flags that take a separate value
	operands int
	inquiry  string // flags with which it only talks about the command
}

func wrapperFor(name string) (wrapper, bool) {
	switch name {
	case "sudo":
		return wrapper{valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir --prompt", inquiry: "-l --list -e --edit"}, true
	case "doas", "pkexec", "run0":
		return wrapper{valued: "-u -C --user"}, true
	case "env":
		return wrapper{valued: "-u -C --unset --chdir"}, true
	case "command":
		return wrapper{inquiry: "-v -V -s -q"}, true
	case "nice", "ionice", "watch", "stdbuf", "exec", "time":
		return wrapper{valued: "-n -c -a -o -i -e -f --interval --adjustment"}, true
	case "timeout":
		return wrapper{valued: "-s -k --signal --kill-after", operands: 1}, true
	case "flock", "chroot", "taskset":
		return wrapper{valued: "-w", operands: 1}, true
	case "xargs":
		return wrapper{valued: "-I -n -P -d -L -s -a -E"}, true
	case "builtin", "nohup", "setsid", "busybox", "noglob", "nocorrect", "caffeinate", "npx",
		"and", "or", "not", "begin", "if", "else", "while", "then", "do", "!", "{":
		return wrapper{}, true
	}
	return wrapper{}, false
}

// unwrap fills in the call from its words, and reports whether they name a program.
func (c *Call) unwrap(words []string) bool {
	c.Via = slices.Clone(c.Via)
	for {
		for len(words) > 0 && isAssignment(words[0]) {
			words = words[1:]
		}
		if len(words) == 0 || words[0] == "" {
			return c.Name != ""
		}
		if c.Name != "" {
			c.Via = append(c.Via, c.Name)
		}
		// A backslash asks for no alias, and in nushell a caret for no builtin.
		c.Path = strings.TrimPrefix(strings.TrimPrefix(words[0], `\`), "^")
		c.Name, c.Args = path.Base(c.Path), words[1:]
		c.Conditional = c.Conditional || c.Name == "and" || c.Name == "or"
		c.Doubtful = c.Doubtful || c.Name == "or"
		w, ok := wrapperFor(c.Name)
		if !ok {
			return true
		}
		words = c.Args
		for len(words) > 0 && strings.HasPrefix(words[0], "-") {
			if In(words[0], w.inquiry) {
				return true
			}
			if takesValue(words[0], w.valued) && len(words) > 1 {
				words = words[1:]
			}
			words = words[1:]
		}
		words = words[min(w.operands, len(words)):]
	}
}

func isAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && name != "" && !strings.ContainsAny(name, "/-. ")
}

// takesValue reports whether flag is among valued, alone or at the end of a cluster such as -Eu.
func takesValue(flag, valued string) bool {
	if In(flag, valued) {
		return true
	}
	if strings.HasPrefix(flag, "--") {
		return false
	}
	for i := 1; i < len(flag); i++ {
		if In("-"+flag[i:i+1], valued) {
			return i == len(flag)-1
		}
	}
	return false
}

// script returns the shell code that the call is given to run, if any.
func (c *Call) script() string {
	switch {
	case c.Name == "eval":
		return strings.Join(c.Args, " ")
	case c.Name == "ssh":
		if host, rest := c.Subcommand(sshValued); host != "" {
			return strings.Join(rest.Args, " ")
		}
	case c.IsShell() || c.Name == "su":
		for i, arg := range c.Args[:max(0, len(c.Args)-1)] {
			if len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.HasSuffix(arg, "c") {
				return c.Args[i+1]
			}
		}
	}
	return ""
}

// Elevators run a command as another user.
const Elevators = "sudo doas su pkexec run0"

// GitValued are git's own flags that take a separate value.
const GitValued = "-C -c --git-dir --work-tree --namespace"

const sshValued = "-p -i -l -o -F -J -L -R -D -b -c -E -m -S -W"

// Host returns the machine that an ssh call connects to.
func (c *Call) Host() string {
	host, _ := c.Subcommand(sshValued)
	return host[strings.LastIndexByte(host, '@')+1:]
}

// IsShell reports whether the program is a shell.
func (c *Call) IsShell() bool { return In(c.Name, "sh bash zsh dash ksh fish ash pwsh nu") }

// Has reports whether any of the space-separated flags is given. A short flag
// also counts inside a cluster, and a long one with "=value".
func (c *Call) Has(flags string) bool {
	for _, arg := range c.Args {
		if arg == "--" {
			break
		}
		name, _, _ := strings.Cut(arg, "=")
		cluster := len(arg) > 2 && len(arg) <= 7 && arg[0] == '-' && arg[1] != '-' && name == arg
		for flag := range strings.FieldsSeq(flags) {
			if name == flag || cluster && len(flag) == 2 && strings.Contains(arg, flag[1:]) {
				return true
			}
		}
	}
	return false
}

// Operands returns the arguments that are neither flags nor the values of the flags in valued.
func (c *Call) Operands(valued string) []string {
	var operands []string
	for i := 0; i < len(c.Args); i++ {
		switch arg := c.Args[i]; {
		case arg == "--":
			return append(operands, c.Args[i+1:]...)
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
		case takesValue(arg, valued):
			i++
		}
	}
	return operands
}

// Subcommand returns the first operand, and the call with only the arguments after it.
func (c *Call) Subcommand(valued string) (string, *Call) {
	rest := *c
	for i := 0; i < len(c.Args); i++ {
		if !strings.HasPrefix(c.Args[i], "-") {
			rest.Args = c.Args[i+1:]
			return c.Args[i], &rest
		}
		if takesValue(c.Args[i], valued) {
			i++
		}
	}
	rest.Args = nil
	return "", &rest
}
