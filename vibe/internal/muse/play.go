package muse

import (
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"possessed/vibe/internal/machine"
	"possessed/vibe/internal/tool"
)

// How much of each thing the model is shown, in bytes. Together they fit its context.
const (
	maxCommand = 600
	maxShown   = 800
	maxFiles   = 2
	maxEffects = 16
)

// An effect is one change that a played program makes.
type effect struct{ Do, Path, Text string }

// Play has the model act as a program. Its output is written line by line as it
// arrives. Its effects are applied only once the answer is whole, as the user who ran it.
func (m *Muse) Play(p *tool.Process, stdin io.Reader) int {
	var status int
	var effects []effect
	err := m.ask(p.Ctx, "play", m.scene(p, stdin), 900, func(r io.Reader) error {
		decoder, err := object(r)
		if err == nil {
			_, err = decoder.Token()
		}
		for err == nil && decoder.More() {
			var key json.Token
			switch key, err = decoder.Token(); key {
			case nil:
			case "status":
				err = decoder.Decode(&status)
			case "output":
				err = printLines(decoder, p, status)
			case "effects":
				err = decoder.Decode(&effects)
			default:
				err = decoder.Decode(new(json.RawMessage))
			}
		}
		if err == nil {
			_, err = decoder.Token()
		}
		return err
	})
	if err != nil {
		return 1
	}
	if status < 0 || status > 255 {
		status = 1
	}
	if status == 0 {
		for _, e := range effects[:min(len(effects), maxEffects)] {
			m.apply(p, e)
		}
	}
	return status
}

// printLines writes an array of lines, to the standard error if the program is known to fail.
func printLines(decoder *json.Decoder, p *tool.Process, status int) error {
	out := p.Stdout
	if status != 0 {
		out = p.Stderr
	}
	token, err := decoder.Token()
	if text, single := token.(string); single {
		_, _ = fmt.Fprintln(out, strings.TrimSuffix(text, "\n"))
		return nil
	}
	if err == nil && token != json.Delim('[') {
		return errMalformed
	}
	for err == nil && decoder.More() {
		var line string
		if err = decoder.Decode(&line); err == nil {
			// A reader that has gone does not undo what the program does.
			_, _ = fmt.Fprintln(out, strings.TrimSuffix(line, "\n"))
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	return err
}

// scene tells the model where a program runs, and what it is given.
func (m *Muse) scene(p *tool.Process, stdin io.Reader) string {
	var scene strings.Builder
	known := p.FS.Known()
	var here []string
	entries, _ := known.ReadDir(".")
	for _, entry := range entries {
		here = append(here, entry.Name())
	}
	fmt.Fprintf(&scene, "user: %s\ndirectory: %s\nin it: %s\n", clip(p.FS.User.Name, 64), clip(p.FS.Dir, 200), names(here))

	words, shown := []string{p.Name}, 0
	for _, arg := range p.Args {
		words = append(words, tool.QuoteIfNeeded(arg))
		if info, err := known.Stat(arg); err == nil && info.Mode().IsRegular() && shown < maxFiles {
			text, _ := p.FS.ReadFile(arg)
			fmt.Fprintf(&scene, "file %s: %s\n", clip(arg, 100), quoted(text))
			shown++
		}
	}
	if input, _ := io.ReadAll(io.LimitReader(stdin, maxShown+1)); len(input) > 0 {
		fmt.Fprintf(&scene, "standard input: %s\n", quoted(input))
	}
	return scene.String() + "$ " + clip(strings.Join(words, " "), maxCommand)
}

func quoted(text []byte) string {
	return clip(strconv.Quote(string(text[:min(len(text), maxShown)])), maxShown)
}

// apply makes one change, if the user could have. A new directory's contents are left to be imagined.
func (m *Muse) apply(p *tool.Process, e effect) {
	files, name := p.FS.Known(), e.Path
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = path.Join(p.Env["HOME"], rest)
	}
	switch strings.ToLower(e.Do) {
	case "mkdir":
		if files.MkdirAll(path.Dir(path.Clean(name))) == nil && files.Mkdir(name) == nil {
			_ = files.Leave(name)
		}
	case "write":
		if files.MkdirAll(path.Dir(name)) == nil {
			_ = files.WriteFile(name, []byte(e.Text))
		}
	case "remove":
		_ = p.FS.Unlink(name)
	case "install":
		_ = machine.Install(files, path.Base(name))
	}
}
