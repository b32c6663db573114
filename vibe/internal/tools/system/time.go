package system

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"possessed/vibe/internal/tool"
)

func date(p *tool.Process) int {
	f, ok := p.Parse("u|utc d|date= r|reference= I|iso-8601=? R|rfc-email")
	if !ok || len(f.Operands) > 1 || len(f.Operands) == 1 && !strings.HasPrefix(f.Operands[0], "+") {
		return tool.Unsupported
	}
	when, ok := tool.ParseDate(f.Value("d", "now"), p.Now())
	if !ok {
		return tool.Unsupported
	}
	if f.Has("r") {
		info, err := p.FS.Stat(f.Value("r", ""))
		if err != nil {
			return p.Fail("%s: %v", f.Value("r", ""), err)
		}
		when = info.ModTime()
	}
	format := "%a %b %e %H:%M:%S %Z %Y"
	switch {
	case len(f.Operands) == 1:
		format = f.Operands[0][1:]
	case f.Has("R"):
		format = "%a, %d %b %Y %T %z"
	case f.Has("I") && f.Value("I", "") == "":
		format = "%F"
	case f.Has("I") && strings.HasPrefix(f.Value("I", ""), "s"):
		format = "%FT%T%:z"
	case f.Has("I"):
		return tool.Unsupported
	}
	p.Printf("%s\n", strftime.Format(format, when.In(p.Now().Location())))
	return 0
}

func parseInterval(text string) (time.Duration, bool) {
	number := strings.TrimRight(text, "smhd")
	unit, known := map[string]float64{"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}[text[len(number):]]
	value, err := strconv.ParseFloat(number, 64)
	return time.Duration(min(value*unit, math.MaxInt32) * float64(time.Second)), known && err == nil && value >= 0
}

func sleep(p *tool.Process) int {
	f, ok := p.Parse("")
	if !ok {
		return tool.Unsupported
	}
	if len(f.Operands) == 0 {
		return p.Misuse("missing operand")
	}
	for _, operand := range f.Operands {
		interval, ok := parseInterval(operand)
		if !ok {
			return p.Misuse("invalid time interval %s", tool.Quote(operand))
		}
		select {
		case <-time.After(interval):
		case <-p.Ctx.Done():
			return 1
		}
	}
	return 0
}

func timeout(p *tool.Process) int {
	const timedOut = 124
	f, ok := p.Parse("+ ")
	if !ok || len(f.Operands) < 2 {
		return tool.Unsupported
	}
	limit, ok := parseInterval(f.Operands[0])
	if !ok || limit == 0 {
		return tool.Unsupported
	}
	ctx, cancel := context.WithTimeout(p.Ctx, limit)
	defer cancel()
	child := *p
	child.Ctx = ctx
	if status := child.Spawn(f.Operands[1:]...); ctx.Err() == nil || p.Ctx.Err() != nil {
		return status
	}
	return timedOut
}
