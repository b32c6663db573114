package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"possessed/internal/plain"
	"possessed/internal/wire"
)

const colonHelp = `:haunt [0-3]       show or set the level: silent, wry, unsettling, mournful
:model [NAME]      say which voice speaks and list the models, or swap; none is built-in
:vibe [FLAGS]      dream of a machine that does not exist; see :vibe --help
:fix               put the last remedy on the command line, as Tab does right after a failure
:memories [WORDS]  show the latest memories, or those with these words
:forget [WORDS]    forget those with these words, or everything
:help              this

A command that starts with a space is not looked at.
`

// colonCommand returns one of the commands that are on PATH in a haunted shell.
func colonCommand(name string) *cobra.Command {
	var command *cobra.Command
	switch name {
	case ":memories":
		command = listCommand(name+" [WORDS]", "Show the latest memories, or those with these words", cobra.ArbitraryArgs)
	case ":vibe":
		command = vibeCommand(name)
	case ":forget":
		command = forgetCommand(name)
	default:
		command = &cobra.Command{Use: name, DisableFlagParsing: true, RunE: askGhost}
	}
	command.CompletionOptions.DisableDefaultCmd = true
	return command
}

func askGhost(cmd *cobra.Command, args []string) error {
	if cmd.Name() == ":help" || len(args) > 0 && (args[0] == "--help" || args[0] == "-h") {
		_, err := fmt.Fprint(cmd.OutOrStdout(), colonHelp)
		return err
	}
	socket := os.Getenv(wire.SocketVariable)
	if cmd.Name() == ":fix" && socket != "" {
		socket = wire.FixSocket(socket)
	}
	answer, err := wire.Ask(socket, wire.Question{Command: cmd.Name(), Args: args}, 10*time.Second)
	for _, line := range answer.Lines {
		fmt.Println(plain.Line(line))
	}
	return err
}
