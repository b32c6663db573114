package remedy

import (
	"cmp"
	"slices"
	"strings"

	"possessed/internal/cmdline"
	"possessed/omens/remedy/internal/alike"
	"possessed/omens/remedy/internal/manual"
)

const (
	// A flag must score this much to be offered, and lead the next by this much.
	sureScore = 0.5
	sureLead  = 0.08

	maxNearest = 3

	// fillers add nothing to a name.
	fillers = "by to of with the a an use as is be in on for and or"
	// vague words may be in one tool's name for a flag and not in another's.
	vague = "show print display only all file files output out mode enable set list line lines result results max num"
)

type match struct {
	name  string
	flag  *manual.Flag
	score float64
}

// invented finds the real flag that means what the typed one says.
func (t *typedFlag) invented() *fix {
	ranked := t.ranked()
	if len(ranked) == 0 || ranked[0].score < sureScore || len(ranked) > 1 && ranked[0].score-ranked[1].score < sureLead {
		return nil
	}
	best := ranked[0]
	if !cmdline.In(t.Name, filters) && slices.ContainsFunc(best.flag.Texts, func(text string) bool {
		words := summary(text)
		return isGrave(strings.Join(words[:min(len(words), 2)], " "))
	}) {
		return nil
	}
	return t.rename(best.name)
}

// ranked returns the flags that have something of the typed one's meaning, best first.
func (t *typedFlag) ranked() []match {
	words := significant(t.bare)
	if len(t.bare) < 3 || len(words) == 0 || !strings.HasPrefix(t.name, "--") && t.Flag(t.name[:2]) != nil && !t.isWord(words[0]) {
		return nil
	}
	kin := alike.Kin(alike.Flags, strings.Join(alike.Words(t.bare), "-"))
	var matches []match
	for _, flag := range t.Flags {
		fit := t.fit(flag)
		if fit == 0 || slices.Contains(flag.Names, t.name) {
			continue
		}
		best := match{flag: flag}
		for _, name := range flag.Names {
			if len(name) == 2 && len(flag.Long()) > 2 {
				continue
			}
			score := likeness(words, name, flag)
			if at := slices.Index(kin, strings.TrimLeft(name, "-")); at >= 0 {
				score = max(score, 1.6-0.1*float64(min(at, 3))-0.001*float64(at))
			}
			for _, other := range kin { // "--case-insensitive" is "-i  ignore case"
				if parts := significant(other); len(parts) > 1 || len(name) == 2 {
					score = max(score, 0.8*likeness(parts, name, flag))
				}
			}
			if score*fit > best.score {
				best.name, best.score = name, score*fit
			}
		}
		if best.score > 0.2 {
			matches = append(matches, best)
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches
}

// fit says how well a flag suits the value that was given, or the lack of one. 0 is not at all.
func (t *typedFlag) fit(flag *manual.Flag) float64 {
	value, given := t.value, t.joined
	if !given && t.arg+1 < len(t.Args()) && !t.Args()[t.arg+1].IsFlag() {
		value = t.Args()[t.arg+1].Text
		given = isNumber(value) && !t.exists(value) || len(value) == 1 && !t.exists(value) && flag.Takes > manual.None
	}
	holder := alike.Words(flag.Value)
	has := func(words string) bool {
		return len(holder) > 0 && !slices.ContainsFunc(holder, func(word string) bool { return !cmdline.In(word, words) })
	}
	wantsNumber := has("n num number count int integer seconds secs size bytes levels level depth jobs cols uint")
	wantsFile := has("file dir directory path filename archive")
	switch {
	case flag.Takes == manual.Unsure:
		return 0.9
	case flag.Takes == manual.None && t.joined, flag.Takes == manual.Required && value == "":
		return 0
	case flag.Takes == manual.None && given:
		return 0.6
	case flag.Takes == manual.None, flag.Takes == manual.Optional && !given:
		return 1
	case wantsNumber && !strings.ContainsAny(value, "0123456789$"):
		return 0
	case wantsFile && isNumber(value), !given && !wantsFile && t.exists(value):
		return 0.6
	case !given:
		return 0.95
	}
	return 1
}

func isNumber(text string) bool { return text != "" && alike.Digits(text) == text }

// nextIsValue reports whether the next argument was meant as the value of a flag that takes one only after an equals sign.
func (t *typedFlag) nextIsValue(flag *manual.Flag) bool {
	if t.arg+1 >= len(t.Args()) {
		return false
	}
	next := t.Args()[t.arg+1].Text
	return !t.exists(next) && (isNumber(next) || slices.Contains(manual.Listed(flag.Value), next) || cmdline.In(next, "always never auto"))
}

func significant(name string) []string {
	return slices.DeleteFunc(alike.Words(name), func(word string) bool { return cmdline.In(word, fillers) })
}

// summary returns the first words of a description.
func summary(text string) []string {
	text, _, _ = strings.Cut(text[:min(len(text), 200)], ". ")
	text, _, _ = strings.Cut(text, ".\n")
	words := significant(text)
	return words[:min(len(words), 12)]
}

// likeness scores a flag by how many of the typed words are in its name or, for less, in its description.
func likeness(typed []string, name string, flag *manual.Flag) float64 {
	var own []string
	if len(name) > 2 {
		own = significant(name)
	}
	negative := slices.ContainsFunc(typed, alike.Negative)
	if alike.Opposed(strings.Join(typed, "-"), name) && !negative || !negative && slices.ContainsFunc(own, alike.Negative) {
		return 0
	}
	var total, weights float64
	used := make([]bool, len(own))
	for _, word := range typed {
		inName, inText := 0.0, 0.0
		for i, other := range own {
			if score := sameness(word, other); score > 0 {
				inName, used[i] = max(inName, score), true
			}
		}
		for _, other := range alike.Words(flag.Value[:min(len(flag.Value), 20)]) {
			inText = max(inText, 0.62*sameness(word, other))
		}
		for _, text := range flag.Texts {
			for i, other := range summary(text) {
				inText = max(inText, (0.72-0.02*float64(i))*sameness(word, other))
			}
		}
		weight, score := 1.0, max(inName+0.15*inText, inText)
		if cmdline.In(word, vague) && len(typed) > 1 {
			weight = 0.3
		} else if score == 0 {
			return 0
		}
		total, weights = total+weight*score, weights+weight
	}
	score, spare := total/weights, 0.0
	for i, word := range own {
		if !used[i] && cmdline.In(word, vague) {
			spare += 0.08
		} else if !used[i] {
			spare += 0.2
		}
	}
	if !slices.Contains(used, true) {
		spare = min(spare, 0.12)
	}
	return score - spare
}

// sameness scores two words, from 1 for forms of one word down to 0.
func sameness(a, b string) float64 {
	x, y := alike.Stem(a), alike.Stem(b)
	switch {
	case x == y:
		return 1
	case slices.ContainsFunc(alike.Kin(alike.Parts, a), func(kin string) bool { return alike.Stem(kin) == y }):
		return 0.85
	case min(len(x), len(y)) >= 4 && (strings.HasPrefix(x, y) || strings.HasPrefix(y, x)):
		return 0.8
	}
	return 0
}

// nearestFlags returns real flags that are near in meaning or in spelling.
func (t *typedFlag) nearestFlags() []string {
	var nearest []string
	add := func(name string) {
		if len(nearest) < maxNearest && name != t.name && !slices.ContainsFunc(nearest, func(other string) bool { return t.Flag(other) == t.Flag(name) }) {
			nearest = append(nearest, name)
		}
	}
	for _, name := range alike.Slips(t.name, t.Names()) {
		add(name)
	}
	for _, match := range t.ranked() {
		add(match.name)
	}
	distances := map[string]int{}
	names := slices.DeleteFunc(t.Names(), func(name string) bool {
		distances[name] = alike.Distance(t.bare, strings.TrimLeft(name, "-"))
		return len(name) == 2 && len(t.bare) > 1 || len(t.bare) == 1 && !strings.EqualFold(name, t.name)
	})
	slices.SortStableFunc(names, func(a, b string) int { return distances[a] - distances[b] })
	for i, name := range names {
		if i == 0 || len(nearest) == 0 || distances[name] <= distances[names[0]]+alike.Stray {
			add(name)
		}
	}
	return nearest
}
