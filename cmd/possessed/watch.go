package main

import (
	"errors"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"possessed/internal/agent"
)

// watchCommand shows this many earlier failures, unless a flag says otherwise.
func watchCommand(earlier int) *cobra.Command {
	command := &cobra.Command{Use: "watch", Short: "Follow the workspace's failures, with roast and remedy", Args: noWords}
	o, flags := workspaceFlags(command, ""), command.Flags()
	all := flags.Bool("from-start", false, "show every earlier failure first")
	none := flags.Bool("follow", false, "show no earlier failure")
	seconds := flags.Float64("poll-interval", 0.2, "look for new failures every `SECONDS`")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case !(*seconds >= 0.001 && *seconds <= 3600):
			return errors.New("--poll-interval: want a number of seconds from 0.001 to 3600")
		case *all && *none:
			return errors.New("give --from-start or --follow, not both")
		case *all:
			earlier = math.MaxInt
		case *none:
			earlier = 0
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		watcher := agent.Watcher{
			Options: *o, Earlier: earlier, Interval: time.Duration(*seconds * float64(time.Second)), Out: os.Stdout,
			Colour: term.IsTerminal(1) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
		}
		return watcher.Run(ctx, loadSettings())
	}
	return command
}
