// Package editor is the dream's vim and nano. They behave as Vim 9.0 and GNU
// nano 7.2 do, in the commands that most people use.
package editor

import "possessed/vibe/internal/tool"

// Tools returns the commands by name.
func Tools() map[string]tool.Func {
	return map[string]tool.Func{"nano": runNano, "vi": runVi, "view": runVi, "vim": runVi}
}
