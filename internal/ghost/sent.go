package ghost

import (
	"context"
	"net/http/httptrace"
	"strings"
	"sync"

	"possessed/persona"
)

// LastSent is the question whose answer is the last chat about a command that went to
// the model, or before any, the fixed text that warms it. With nothing sent it has no lines.
const LastSent = "last-sent"

// A carbon is a copy of what was last sent to the model. It is never stored.
type carbon struct {
	mu       sync.Mutex
	messages []persona.Message
	warming  bool
}

// watch returns a context under which messages are copied once they are on their way.
// The fixed text does not displace a command: asking is itself a command, which warms the model.
func (c *carbon) watch(ctx context.Context, messages []persona.Message, warming bool) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaderField: func(name string, _ []string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		// Of a backend's requests only the chat has a body.
		if strings.EqualFold(name, "Content-Length") && (!warming || c.warming || c.messages == nil) {
			c.messages, c.warming = messages, warming
		}
	}})
}

// lines returns each line of the chat, after the role whose turn it is in.
func (c *carbon) lines() (lines []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, message := range c.messages {
		for line := range strings.SplitSeq(message.Content, "\n") {
			lines = append(lines, message.Role+": "+line)
		}
	}
	return lines
}
