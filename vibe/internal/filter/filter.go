// Package filter stands between the dream and a real terminal.
package filter

import (
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// A Writer lets through text, colour, cursor movement and erasing. It drops
// everything else: what sets the title or the clipboard, asks the terminal a
// question, changes a mode or looks like a marker. What passes is written anew from its parsed form.
type Writer struct {
	// NoStyle drops colours too.
	NoStyle bool

	to     io.Writer
	parser *ansi.Parser
	out    []byte
}

// New returns a filter in front of a terminal.
func New(to io.Writer) *Writer {
	w := &Writer{to: to, parser: new(ansi.Parser)}
	w.parser.SetParamsSize(parser.MaxParamsSize)
	w.parser.SetDataSize(1)
	w.parser.SetHandler(ansi.Handler{Print: w.print, Execute: w.control, HandleCsi: w.csi, HandleEsc: w.escape})
	return w
}

func (w *Writer) Write(p []byte) (int, error) {
	w.out = w.out[:0]
	w.parser.Parse(p)
	_, err := w.to.Write(w.out)
	return len(p), err
}

func (w *Writer) print(r rune) {
	if !unicode.IsControl(r) {
		w.out = append(w.out, string(r)...)
	}
}

func (w *Writer) control(b byte) {
	if strings.IndexByte("\a\b\t\n\r", b) >= 0 {
		w.out = append(w.out, b)
	}
}

// escape passes the two that save and restore the cursor.
func (w *Writer) escape(cmd ansi.Cmd) {
	if cmd.Intermediate() == 0 && (cmd.Final() == '7' || cmd.Final() == '8') {
		w.out = append(w.out, ansi.ESC, cmd.Final())
	}
}

func (w *Writer) csi(cmd ansi.Cmd, params ansi.Params) {
	const scrollback = 3
	first, _, _ := params.Param(0, 0)
	if cmd.Prefix() != 0 || cmd.Intermediate() != 0 || strings.IndexByte("mABCDEFGHfdJKX", cmd.Final()) < 0 || cmd.Final() == 'J' && first == scrollback ||
		cmd.Final() == 'm' && w.NoStyle {
		return
	}
	w.out = append(w.out, "\x1b["...)
	params.ForEach(0, func(i, param int, more bool) {
		w.out = strconv.AppendInt(w.out, int64(max(param, 0)), 10)
		if more {
			w.out = append(w.out, ':')
		} else if i < len(params)-1 {
			w.out = append(w.out, ';')
		}
	})
	w.out = append(w.out, cmd.Final())
}
