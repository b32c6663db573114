package remedy

import (
	"strings"

	"possessed/internal/cmdline"
)

// badUnit mends the unit of an amount, as in "sleep 5min" and "find -size +1MB".
func badUnit(c *suspect) *fix {
	for i, word := range c.Args() {
		value := word.Text[strings.IndexByte(word.Text, '=')+1:]
		number := strings.TrimRightFunc(value, func(r rune) bool { return r >= 'A' && r <= 'z' })
		unit := strings.ToLower(value[len(number):])
		if unit == "" || !isNumber(strings.TrimLeft(number, "+-")) {
			continue
		}
		size := cmdline.In(unit, "k kb kib m mb mib g gb gib")
		line := c.about(wording().value, value)
		switch {
		case c.Name == "find" && c.Words[i].Text == "-size" && size && c.saysText("invalid -size"):
			unit = strings.ReplaceAll(strings.ToUpper(unit[:1]), "K", "k")
		case line < 0:
			continue
		case c.Name == "find" && strings.HasSuffix(c.Words[i].Text, "time") && cmdline.In(unit, "d day days"):
			unit = ""
		case strings.Contains(c.said[line], "time interval") && cmdline.In(unit, "sec secs second seconds min mins minute minutes hr hrs hour hours day days"):
			unit = unit[:1]
		case size && (strings.Contains(c.said[line], "bytes") || strings.Contains(c.said[line], "size")):
			unit = strings.ToUpper(unit[:1])
		default:
			continue
		}
		if meant := strings.TrimSuffix(word.Text, value) + number + unit; meant != word.Text {
			return respell(word, meant)
		}
	}
	return nil
}
