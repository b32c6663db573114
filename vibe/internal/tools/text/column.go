package text

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"possessed/vibe/internal/tool"
)

// column is util-linux's, with -t only.
func column(c *call) int {
	if !c.Has("t") {
		return tool.Unsupported
	}
	var lines []string
	room := tool.MaxInput
	status := c.each(func(in input) error { return in.collect(&lines, &room) })
	var rows [][]string
	var widths []int
	measure := runewidth.Condition{StrictEmojiNeutral: true}
	for _, line := range lines {
		row := strings.FieldsFunc(line, isBlank)
		if len(row) == 0 {
			continue
		}
		if c.Has("s") {
			row = splitAny(line, c.Value("s", ""))
		}
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], measure.StringWidth(cell))
		}
		rows = append(rows, row)
	}
	for _, row := range rows {
		row = append(row, make([]string, len(widths)-len(row))...)
		for i, cell := range row[:len(row)-1] {
			c.print(measure.FillRight(cell, widths[i]), c.Value("o", "  "))
		}
		if !c.print(row[len(row)-1], "\n") {
			break
		}
	}
	return status
}

// splitAny cuts at each of the separators, and keeps empty cells.
func splitAny(line, separators string) []string {
	for _, separator := range separators {
		line = strings.ReplaceAll(line, string(separator), "\n")
	}
	return strings.Split(line, "\n")
}
