package persona

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Introduction returns the first thing that the ghost ever says.
func (v *Voice) Introduction(s Stage) string {
	return v.compose(s, "", section("introduction"), nil, nil)
}

// Greeting returns a welcome that tells of r.
func (v *Voice) Greeting(s Stage, r Recollection) string { return v.tell(s, r, "greeting") }

// Recall returns a whisper that tells of r, which is like what has just happened.
func (v *Voice) Recall(s Stage, r Recollection) string { return v.tell(s, r, "recall") }

// Farewell returns a goodbye.
func (v *Voice) Farewell(s Stage) string {
	return v.compose(s, "", section("farewell"), leveled("farewell", s.level()), nil)
}

func (v *Voice) tell(s Stage, r Recollection, occasion string) string {
	deed := lookUp("deeds", cmp.Or(string(r.Omen), "visit"))
	if r.Thwarted {
		deed = lookUp("attempts", string(r.Omen))
	}
	opening := Ago(r.At.In(s.Now.Location()), s.Now) + " " + cmp.Or(deed, lookUp("deeds", "visit")) + "."
	return v.compose(s, lower(r.Detail), []string{opening}, leveled(occasion, s.level()), nil)
}

// Ago says when something was. Nights are counted by the calendar, with the day
// turning at dawn: at 02:00, the evening before is still tonight.
func Ago(then, now time.Time) string {
	const dawn, dusk, week, month, year = 5, 18, 7, 30, 365
	day := func(t time.Time) int {
		y, m, d := t.Date()
		if t.Hour() < dawn {
			d--
		}
		return int(time.Date(y, m, d, 0, 0, 0, 0, time.UTC).Unix() / 86400)
	}
	dark := then.Hour() >= dusk || then.Hour() < dawn
	switch elapsed, days := now.Sub(then), day(now)-day(then); {
	case elapsed < 2*time.Minute:
		return "a moment ago"
	case elapsed < time.Hour:
		return count(int(elapsed.Minutes()), "minute")
	case days == 0 || elapsed < 3*time.Hour:
		return count(int(elapsed.Hours()), "hour")
	case days == 1 && dark:
		return "last night"
	case days == 1:
		return "yesterday"
	case days < 2*week:
		return count(days, "night")
	case days < 2*month:
		return count(days/week, "week")
	case days < 2*year:
		return count(days/month, "month")
	default:
		return count(days/year, "year")
	}
}

func count(n int, unit string) string {
	words := strings.Fields("two three four five six seven eight nine ten eleven twelve thirteen")
	switch {
	case n == 1:
		return "an " + unit + " ago" // only hours come singly
	case n-2 < len(words):
		return words[n-2] + " " + unit + "s ago"
	}
	return fmt.Sprintf("%d %ss ago", n, unit)
}
