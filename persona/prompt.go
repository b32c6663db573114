package persona

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"possessed/internal/plain"
)

const (
	maxCommand = 120
	// An opening leaves the model this much of the line, if the window has it.
	modelsRoom = 44
)

// A Message is one turn of a chat. The role is "system", "user" or "assistant".
type Message struct{ Role, Content string }

// Preamble returns the turns that every prompt at this level starts with: the
// backstory and some example exchanges. A server can keep them cached.
func Preamble(level Level) []Message {
	level = Stage{Level: level}.level()
	messages := []Message{{"system", strings.Join(slices.Concat(section("backstory"), leveled("mood", level), section("rules")), " ")}}
	for _, line := range leveled("examples", level) {
		parts := strings.Split(line, " :: ")
		messages = append(messages, describe(parts[0], parts[1], parts[2]), Message{"assistant", parts[3]})
	}
	return messages
}

// Prompt returns the chat that asks a model for a whisper about the scene: the preamble, an example
// for this kind of command, the scene, and the opening of the answer, for the model to go on from.
// The example and the opening vary with the scene's time.
func Prompt(s Scene) []Message {
	command := plain.Shorten(strings.Join(strings.Fields(plain.Line(s.Command.String())), " "), maxCommand)
	turns := append(aptExample(s), describe(command, subjectOf(s), lower(s.Focus)), Message{"assistant", opening(s)})
	for i := range turns {
		// A chat template would take <|im_start|> in a file's name for the start of a turn.
		turns[i].Content = strings.NewReplacer("<|", "< |", "|>", "| >").Replace(turns[i].Content)
	}
	return append(Preamble(s.Level), turns...)
}

func describe(command, subject, focus string) Message {
	event := cmp.Or(lookUp("events", subject), lookUp("events", "thing"))
	return Message{"user", fmt.Sprintf("$ %s\n(%s)\nwhisper about: %s", command, event, focus)}
}

// aptExample returns an exchange on the scene's subject, in the built-in voice, if it has one.
func aptExample(s Scene) []Message {
	subject := subjectOf(s)
	command, focus, found := strings.Cut(lookUp("samples", subject), " :: ")
	if !found {
		return nil
	}
	line := capped(pick(s, section(subject), 1), focus) + " " + pick(s, leveled(subject, s.level()), 2)
	return []Message{describe(command, subject, focus), {"assistant", line}}
}

// opening returns a first sentence that is true and names the focus. Left to
// itself a small model often does neither, or fills the row with a long error.
func opening(s Scene) string {
	form := pick(s, section(subjectOf(s)), 3)
	room := min(s.Columns*s.Rows, maxLength)
	return capped(form, shorten(lower(s.Focus), max(room-modelsRoom, room/3, 2), s.Columns-4))
}

// pick returns one of the lines, the same one for the same time and draw.
func pick(s Scene, lines []string, draw uint64) string {
	return lines[rand.New(rand.NewPCG(uint64(s.Now.UnixNano()), draw)).IntN(len(lines))]
}
