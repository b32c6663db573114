package ghost

import (
	"strings"

	"possessed/internal/agent"
	"possessed/omens/remedy"
	"possessed/pty"
)

// log adds a failure to the workspace's stream, if the shell's variables ask for that.
func (g *ghost) log(c pty.Command, seen sighting) {
	if !agent.Logs(g.env) || g.settings.Wary {
		return
	}
	_, output := withoutOtherCommands(c, g.prompt.Aliases)
	failure := remedy.Failure{Line: c.Line, Dir: c.Dir, Status: c.Status, Output: strings.Join(output, "\n"), Aliases: g.prompt.Aliases}
	for name, value := range g.prompt.Env {
		failure.Env = append(failure.Env, name+"="+value)
	}
	g.unlogged++
	go func(env map[string]string) {
		write := agent.Entry(failure, seen.output, func(name string) string { return env[name] })
		g.later <- func() {
			g.unlogged--
			write(g.settings, &g.redactor)
		}
	}(g.prompt.Env)
}

// finishLogging waits for the remedies that are still being looked for.
func (g *ghost) finishLogging() {
	for g.unlogged > 0 {
		(<-g.later)()
	}
}
