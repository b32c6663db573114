package main

import (
	"strings"

	"github.com/spf13/cobra"

	"possessed/internal/agent"
	"possessed/internal/host"
)

func shellCommand() *cobra.Command {
	command := &cobra.Command{Use: "shell", Short: "Open a haunted shell that logs its failures to this workspace", Args: cobra.NoArgs}
	o := workspaceFlags(command, agent.Human)
	command.Flags().String("shell", "", "the real shell, by name or `PATH`")
	command.Flags().String("haunt", "", "`LEVEL` 0 silent, 1 wry, 2 unsettling or 3 mournful")
	command.Flags().String("model", "", "the model's `NAME`, or none for the built-in voice")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := agent.Enter(*o); err != nil {
			return err
		}
		if shell := cmd.Flag("shell").Value.String(); strings.EqualFold(shell, "powershell") || shell == "pwsh" {
			return agent.BecomePowerShell()
		}
		argv := []string{"possessed"}
		for _, name := range []string{"shell", "haunt", "model"} {
			if flag := cmd.Flag(name); flag.Changed {
				argv = append(argv, "--"+name+"="+flag.Value.String())
			}
		}
		return exitStatus(host.Run(argv))
	}
	return command
}
