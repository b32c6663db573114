package ghost

import (
	"slices"
	"strings"
	"testing"
	"time"

	"possessed/internal/fakeollama"
	"possessed/internal/model"
	"possessed/internal/wire"
	"possessed/omens"
	"possessed/persona"
	"possessed/redact"
)

const coat = "attic is gone. i kept my coat there."

func deletion(name string) persona.Scene {
	text := new(redact.Redactor).Text
	return persona.Scene{
		Stage: persona.Stage{Level: persona.Wry, Columns: 79, Rows: 1},
		Omen:  omens.Delete, Focus: text(name), Program: text("rm"), Command: text("rm " + name),
	}
}

func seance(t *testing.T, script fakeollama.Script) (*medium, target, *fakeollama.Server) {
	server, m := fakeollama.Start(script), &medium{lock: t.TempDir() + "/lock"}
	t.Cleanup(server.Close)
	t.Cleanup(m.rest)
	return m, target{backend: model.Ollama{Host: server.URL}, model: "other", level: persona.Wry, warmFor: time.Hour, patience: time.Minute}, server
}

func TestLastSentIsWhatTheServerGot(t *testing.T) {
	m, to, server := seance(t, fakeollama.Say(coat))
	lastSent := func() []string { return (&ghost{medium: m}).answer(wire.Question{Command: LastSent}).Lines }
	refused := to
	refused.model = "disguised"
	if <-m.warm(refused).done; lastSent() != nil {
		t.Errorf("nothing was sent, yet: %q", lastSent())
	}
	<-m.warm(to).done
	if line, err := m.whisper(t.Context(), to, deletion("attic")); line != coat {
		t.Fatalf("got %q, %v", line, err)
	}
	var want []string
	for _, message := range server.Requests()[1].Messages {
		want = append(want, strings.Split(message.Role+": "+strings.ReplaceAll(message.Content, "\n", "\n"+message.Role+": "), "\n")...)
	}
	to.level = persona.Mournful
	if <-m.warm(to).done; !slices.Equal(lastSent(), want) || !slices.Contains(want, "user: $ rm attic") {
		t.Errorf("got %q, want %q", lastSent(), want)
	}
}
