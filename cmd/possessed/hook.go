package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"possessed/internal/agent"
)

func hookCommand() *cobra.Command {
	command := &cobra.Command{Use: "hook claude|codex|gemini", Short: "Be a coding agent's after-tool hook: JSON in, JSON out"}
	command.Example = `  Claude Code, in ~/.claude/settings.json; add the same under PostToolUse:
    {"hooks": {"PostToolUseFailure": [{"matcher": "Bash", "hooks": [
      {"type": "command", "command": "possessed hook claude"}]}]}}
  Codex CLI, in ~/.codex/hooks.json:
    {"hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [
      {"type": "command", "command": "possessed hook codex"}]}]}}
  Gemini CLI, in ~/.gemini/settings.json:
    {"hooks": {"AfterTool": [{"matcher": "run_shell_command", "hooks": [
      {"type": "command", "command": "possessed hook gemini"}]}]}}`
	o := workspaceFlags(command, agent.Agent)
	command.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) != 1:
			return errors.New("hook needs the agent's name: use claude, codex or gemini")
		case term.IsTerminal(0):
			return errors.New("hook reads an agent's JSON, not a terminal: name it in the agent's hook settings")
		}
		return agent.Hook(args[0], os.Stdin, os.Stdout, *o)
	}
	return command
}
