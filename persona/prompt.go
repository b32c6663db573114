package persona

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"possessed/internal/plain"
)

// A Message is one turn of a chat. The role is "system", "user" or "assistant".
type Message struct{ Role, Content string }

type example struct{ command, subject, focus, whisper string }

func examples(level Level) []example {
	var found []example
	for _, line := range leveled("examples", level) {
		parts := strings.Split(line, " :: ")
		found = append(found, example{parts[0], parts[1], parts[2], parts[3]})
	}
	return found
}

// Preamble returns the turns that every prompt at this level starts with: the
// backstory and some example exchanges. A server can keep them cached.
func Preamble(level Level) []Message {
	level = Stage{Level: level}.level()
	messages := []Message{{"system", strings.Join(slices.Concat(section("backstory"), leveled("mood", level), section("rules")), " ")}}
	for _, e := range examples(level) {
		messages = append(messages, Message{"user", describe(e.command, e.subject, e.focus)}, Message{"assistant", e.whisper})
	}
	return messages
}

// Prompt returns the chat that asks a model for a whisper about the scene.
func Prompt(s Scene) []Message {
	const maxCommand = 120
	command := plain.Shorten(strings.Join(strings.Fields(plain.Line(s.Command.String())), " "), maxCommand)
	// A chat template would take <|im_start|> in a file's name for the start of a turn.
	turn := strings.NewReplacer("<|", "< |", "|>", "| >").Replace(describe(command, subjectOf(s), lower(s.Focus)))
	return append(Preamble(s.Level), Message{"user", turn})
}

func describe(command, subject, focus string) string {
	event := cmp.Or(lookUp("events", subject), lookUp("events", "thing"))
	return fmt.Sprintf("$ %s\n(%s)\nwhisper about: %s", command, event, focus)
}
