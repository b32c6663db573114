// Package pager is the dream's commands that show text on the whole screen, or clear it.
package pager

import "possessed/vibe/internal/tool"

// Tools returns the commands by name.
func Tools() map[string]tool.Func {
	return map[string]tool.Func{"clear": clearScreen, "less": runLess, "more": runLess, "reset": clearScreen, "tput": tput, "watch": watch}
}
