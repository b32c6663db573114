// Package remedy works out the command that was meant, from one that failed.
// It checks against the installed tool, uses no model, and runs nothing again.
package remedy

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode"

	"possessed/internal/cmdline"
	"possessed/omens/remedy/internal/manual"
	"possessed/omens/remedy/internal/script"
)

const (
	maxLine = 64 << 10
	// maxSuspects is how many commands of one line are examined.
	maxSuspects = 40
	// maxWords is how many arguments of one command are.
	maxWords = 200
)

// A Failure is a command line that has finished.
type Failure struct {
	// Line is in the syntax of bash, zsh or fish. Dir is the folder in which it started.
	Line, Dir string
	Status    int
	// Output is stdout and stderr as they were seen, or their tails.
	Output string
	// Env is the command's environment. Nil means that of this process.
	Env     []string
	Aliases map[string]string
}

// A Remedy is what is known about a mistake. The zero value means nothing is.
type Remedy struct {
	// Line is the whole corrected command, or "" if there is none. Of a script
	// of several lines, it is the corrected line.
	Line string
	// Program failed because it was given Was instead of Is. Was is "" if
	// something was missing, and Is is "" if something was too much.
	Program, Was, Is string
	// Nearest are real flags, for a bad flag with no sure remedy. That flag is Was.
	Nearest []string
}

// Find returns the remedy for a failure. It may ask an installed program for
// its help, which takes up to a second the first time, and gives up when ctx ends.
func Find(ctx context.Context, f Failure) Remedy {
	if !Failed(f) {
		return Remedy{}
	}
	var unsure Remedy
	for _, c := range examine(ctx, f) {
		if f.Status == 0 && !c.complained() {
			continue
		}
		for _, rule := range []func(*suspect) *fix{
			mistypedProgram, notExecutable, otherDialect, gitState, mistypedTarget, badValue, badFlag,
			mistypedSubcommand, mistypedPath, missingStep, ownHint,
		} {
			// A manual that was cut short could make a poor match look like the only one.
			if fix := rule(c); fix != nil && ctx.Err() == nil && c.permits(fix) {
				return Remedy{Line: fix.correctedLine(f.Line), Program: c.Name, Was: strings.TrimSpace(f.Line[fix.start:fix.end]), Is: strings.TrimSpace(fix.text)}
			}
		}
		if unsure.Was == "" && c.refused != "" {
			unsure = Remedy{Program: c.Name, Was: c.refused, Nearest: c.nearest}
		}
	}
	return unsure
}

// An inquiry is what the commands of one failure share.
type inquiry struct {
	Failure
	ctx      context.Context
	system   manual.System
	commands []*script.Command
	lines    []string
}

// A suspect is one command of the line, which may be the one that failed.
type suspect struct {
	*inquiry
	*script.Command
	// said are the lines of output that no other command signed.
	said   []string
	levels []manual.Level
	// refused is a flag that the command would not take, and nearest are some that it would.
	refused string
	nearest []string
}

func examine(ctx context.Context, f Failure) []*suspect {
	if len(f.Line) > maxLine {
		return nil
	}
	in := &inquiry{Failure: f, ctx: ctx, system: manual.System{Env: f.Env, Dir: f.Dir}, lines: outputLines(f.Output)}
	if f.Env == nil {
		in.system.Env = os.Environ()
	}
	in.commands = in.parse(f.Line)
	var suspects []*suspect
	for _, command := range in.commands {
		c := &suspect{inquiry: in, Command: command}
		if dir := c.valueOf("-C", ""); cmdline.In(c.Name, "git go make gmake ninja") && c.isFolder(dir) {
			c.Dir, c.Lead = c.Path(dir), -1
		}
		c.said = slices.DeleteFunc(slices.Clone(in.lines), c.signedByAnother)
		if len(c.Words) <= maxWords && c.mayBeMeant() && len(suspects) < maxSuspects {
			suspects = append(suspects, c)
		}
	}
	// Those that signed a complaint come first.
	slices.SortStableFunc(suspects, func(a, b *suspect) int { return b.signatures() - a.signatures() })
	return suspects
}

func (in *inquiry) parse(line string) []*script.Command {
	return script.Parse(line, script.Shell{Dir: in.Dir, Getenv: in.system.Getenv, Aliases: in.Aliases})
}

// manuals returns what the program accepts, and then each of its subcommands that was given.
func (c *suspect) manuals() []manual.Level {
	if c.levels != nil {
		return c.levels
	}
	q := manual.Question{Program: c.Words[0].Text, Args: c.Call().Args, Output: strings.Join(c.said, "\n"), Strict: c.says(wording().flag)}
	skipped := 0
	if manual.Family(c.Name) == "python" && len(q.Args) > 1 {
		switch {
		case q.Args[0] == "-m":
			q.Module, q.Args, skipped = q.Args[1], q.Args[2:], 2
		case !c.Words[1].IsFlag(): // the arguments are a script's, and only its usage can tell
			q.Program, q.Args, skipped = "./"+q.Args[0], q.Args[1:], 1
		}
	} else if c.runsScript() {
		q.Program, q.Args, skipped = "./"+q.Args[0], q.Args[1:], 1
	}
	if slices.Contains(builtins(), q.Program) {
		q.Program = "./" + q.Program
	}
	c.levels = c.system.Lookup(c.ctx, q)
	for i := range c.levels {
		if c.levels[i].From += skipped; c.levels[i].Operand >= 0 {
			c.levels[i].Operand += skipped
		}
	}
	return c.levels
}

func (c *suspect) runsScript() bool {
	return len(c.Words) > 2 && (c.Call().IsShell() || slices.Contains([]string{"node", "perl", "ruby"}, c.Name)) && c.isFile(c.Words[1].Text)
}

// manualFor returns the manual that covers an argument.
func (c *suspect) manualFor(arg int) manual.Level {
	levels := c.manuals()
	for _, level := range slices.Backward(levels) {
		if level.From <= arg {
			return level
		}
	}
	return levels[0]
}

// A fix replaces one span of the line.
type fix struct {
	start, end int
	text       string
	// guess means that it picks what the command acts on.
	guess bool
}

// span replaces the words from first to last with text, which is ready for the shell.
func span(first, last script.Word, text string) *fix {
	if first.Raw == "" || last.Raw == "" || text == "" || last.End < first.Start {
		return nil
	}
	return &fix{start: first.Start, end: last.End, text: text}
}

// respell makes a word mean text.
func respell(word script.Word, text string) *fix {
	if text == "" {
		return nil
	}
	return span(word, word, word.Respell(text))
}

// guess is respell for the name of a file, a branch or the like.
func guess(word script.Word, text string) *fix {
	f := respell(word, text)
	if f != nil {
		f.guess = true
	}
	return f
}

func insertAfter(word script.Word, text string) *fix {
	return &fix{start: word.End, end: word.End, text: " " + text}
}

// drop removes an argument, with the space before it.
func (c *suspect) drop(arg int) *fix {
	word := c.Args()[arg]
	if word.Raw == "" {
		return nil
	}
	return &fix{start: len(strings.TrimRight(c.Line[:word.Start], " \t")), end: word.End}
}

// first puts a step before the command. Its last word is a name.
func (c *suspect) first(step, name string) *fix {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if name = c.Words[0].Quote(name); c.Lead < 0 || name == "" {
		return nil
	}
	return &fix{start: c.Lead, end: c.Lead, text: step + " " + name + " && "}
}

func (f *fix) apply(line string) string { return line[:f.start] + f.text + line[f.end:] }

// correctedLine returns the line that holds the fix, joined with those that backslashes tie to it.
func (f *fix) correctedLine(source string) string {
	join := strings.NewReplacer("\\\r\n", "", "\\\n", "")
	before, after := join.Replace(source[:f.start]), join.Replace(source[f.end:])
	line := before[strings.LastIndexByte(before, '\n')+1:] + f.text
	rest, _, _ := strings.Cut(after, "\n")
	if line += rest; strings.Contains(source, "\n") {
		line = strings.TrimFunc(line, unicode.IsSpace)
	}
	return line
}
