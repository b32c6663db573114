package pty

import "possessed/pty/internal/screen"

// What a hook may say of its shell's line editor.
const (
	absoluteEditor = "absolute" // it asks the terminal which row the prompt is on, and goes back there
	noEditor       = "none"     // the terminal does the editing
)

// listen picks the terminal's answers out of the keys. It takes no lock, so a stalled screen does not hold keys up.
func (w *watcher) listen(keys []byte) {
	if reply, found := screen.LastReply(keys); found {
		w.reply.Store(&reply)
	}
}

// pinned reports whether the prompt must stay on its row of the display.
func (w *watcher) pinned() bool { return w.editor == absoluteEditor }
