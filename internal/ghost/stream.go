package ghost

import (
	"possessed/internal/agent"
	"possessed/omens/remedy"
)

// log adds a failure to the workspace's stream, if the shell's variables ask for that.
func (g *ghost) log(failure remedy.Failure, seen sighting) {
	if !agent.Logs(g.env) || g.settings.Wary {
		return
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
