package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"possessed/vibe"
)

func vibeCommand() *cobra.Command {
	o := vibe.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	command := &cobra.Command{
		Use: "vibe -c SCRIPT", Short: "Run a script on a machine that does not exist", Args: cobra.NoArgs,
		Example: "  possessed vibe -c 'cat notes.txt; sudo ls /home/night'",
	}
	flags := command.Flags()
	flags.StringVarP(&o.Script, "command", "c", "", "the `SCRIPT` to run; its status is ours")
	flags.StringVar(&o.Load, "load", "", "start from the snapshot in `FILE`")
	flags.StringVar(&o.Save, "save", "", "write a snapshot to `FILE` at the end")
	flags.StringVar(&o.Backend, "backend", os.Getenv("VIBESH_BACKEND"), "the `NAME` of what imagines the machine: ollama (the default), local, anthropic, agent-sdk or none")
	flags.StringVar(&o.Model, "model", os.Getenv("VIBESH_MODEL"), "the model's `NAME`; by default the ghost's")
	flags.StringVar(&o.BaseURL, "base-url", os.Getenv("VIBESH_BASE_URL"), "the `URL` of the local back end's server")
	flags.IntVar(&o.MaxTokens, "max-tokens", 0, "at most `N` tokens in each of the model's answers")
	flags.BoolVar(&o.Grammar, "grammar", false, "constrain the local back end by a GBNF grammar")
	flags.BoolVar(&o.Debug, "debug", false, "show the tokens that each turn takes")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if !flags.Changed("command") {
			return errors.New("the dream runs only scripts: give one with -c")
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		status, err := vibe.Run(ctx, o)
		if err == nil && status != 0 {
			return exitStatus(status)
		}
		return err
	}
	return command
}
