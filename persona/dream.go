package persona

import "possessed/omens"

// Dream returns a line about a command that was run in the dream, by one who knows that it was.
func (v *Voice) Dream(s Scene) string {
	opening, apt := "dream", []string(nil)
	switch s.Omen {
	case omens.Failure, omens.Thrice, omens.Crash, omens.Typo:
		opening = "dream-trouble"
	}
	if own := "dream-" + string(s.Omen); len(section(own)) > 0 {
		opening = own
	}
	if s.Omen != "" && s.Omen != omens.Witching {
		apt = leveled("dream-omen", s.level())
	}
	return v.compose(s.Stage, lower(s.Focus), section(opening), apt, leveled("dream", s.level()))
}
