package tool

import (
	"strconv"
	"strings"
	"time"
)

// ParseDate reads @SECONDS, or a calendar date followed by any shifts such as "2 days ago". Either part may be missing.
func ParseDate(text string, now time.Time) (time.Time, bool) {
	if digits, ok := strings.CutPrefix(text, "@"); ok {
		seconds, err := strconv.ParseInt(digits, 10, 38)
		return time.Unix(seconds, 0).In(now.Location()), err == nil
	}
	words := strings.Fields(text)
	for n := min(len(words), 5); n > 0; n-- {
		for _, day := range []string{"2006-1-2", "2006/1/2", "20060102", "1/2/2006", "Jan 2 2006", "Jan 2, 2006", "2 Jan 2006", "January 2 2006", "January 2, 2006", "2 January 2006"} {
			for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05", "T15:04:05Z07:00", " 15:04:05 -0700"} {
				if when, err := time.ParseInLocation(day+clock, strings.Join(words[:n], " "), now.Location()); err == nil {
					return shiftDate(when, words[n:])
				}
			}
		}
	}
	return shiftDate(now, words)
}

func shiftDate(when time.Time, words []string) (time.Time, bool) {
	type step struct{ months, days, seconds int }
	steps := map[string]step{
		"year": {months: 12}, "month": {months: 1}, "week": {days: 7}, "day": {days: 1}, "tomorrow": {days: 1}, "yesterday": {days: -1},
		"hour": {seconds: 3600}, "minute": {seconds: 60}, "min": {seconds: 60}, "second": {seconds: 1}, "sec": {seconds: 1}, "now": {}, "today": {},
	}
	for len(words) > 0 {
		n := 1
		count, err := strconv.ParseInt(strings.NewReplacer("last", "-1", "next", "1").Replace(words[0]), 10, 21)
		if err == nil && len(words) > 1 {
			n, words = int(count), words[1:]
		}
		unit, ok := steps[strings.TrimSuffix(words[0], "s")]
		if !ok {
			return when, false
		}
		if words = words[1:]; len(words) > 0 && words[0] == "ago" {
			n, words = -n, words[1:]
		}
		when = when.AddDate(0, n*unit.months, n*unit.days).Add(time.Duration(n*unit.seconds) * time.Second)
	}
	return when, true
}
