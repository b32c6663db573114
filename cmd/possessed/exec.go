package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"possessed/internal/agent"
)

func execCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "exec [flags] [--] COMMAND...", Short: "Run a command; if it fails, say what was meant and log it",
		Example: "  possessed exec ls --recrusive\n  possessed exec --shell -- 'git statsu | head'", DisableFlagsInUseLine: true,
	}
	o := workspaceFlags(command, agent.Agent)
	script := command.Flags().Bool("shell", false, "give the command to sh -c")
	command.Flags().SetInterspersed(false)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("exec needs a command to run: see " + cmd.CommandPath() + " --help")
		}
		if *script {
			args = []string{"/bin/sh", "-c", strings.Join(args, " ")}
		}
		return exitStatus(agent.Exec(args, *o))
	}
	return command
}

// workspaceFlags adds the flags that say where failures go, and whose they are.
func workspaceFlags(command *cobra.Command, actor string) *agent.Options {
	o, flags := new(agent.Options), command.Flags()
	flags.StringVar(&o.Workspace, "workspace", "", "the workspace's `FOLDER`; by default the activated one, the git top level, or here")
	flags.StringVar(&o.StreamFile, "stream-file", "", "the stream's `FILE`; by default .hallucinate/stream.jsonl in the workspace")
	if actor != "" {
		flags.StringVar(&o.Actor, "actor", "", "`WHO` runs the commands: human or agent; by default "+actor)
	}
	command.PreRunE = func(*cobra.Command, []string) error { return o.Check() }
	return o
}
