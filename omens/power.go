package omens

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"possessed/internal/cmdline"
)

func asRoot(call *cmdline.Call) (string, bool) {
	if cmdline.In(call.Name, cmdline.Elevators) {
		return call.Name, !call.Has("-k -K -l -V")
	}
	return program(call), slices.ContainsFunc(call.Via, func(via string) bool { return cmdline.In(via, cmdline.Elevators) })
}

func killed(_ Command, call *cmdline.Call) (string, bool) {
	if named(call, "stop-process spps") {
		return cmp.Or(subject(call), "it"), switched(call, "-force", 1)
	}
	if !cmdline.In(call.Name, "kill pkill killall") || call.Has("-l") && call.Name == "kill" {
		return "", false
	}
	nine := slices.ContainsFunc(call.Args, func(arg string) bool {
		return cmdline.In(strings.ToUpper(arg), "-9 -KILL -SIGKILL KILL SIGKILL --SIGNAL=KILL --SIGNAL=SIGKILL --SIGNAL=9")
	})
	if at := slices.IndexFunc(call.Args, func(arg string) bool { return cmdline.In(arg, "-s -n --signal") }); at >= 0 {
		nine = nine || first(call.Args[at+1:], "") == "9"
	}
	for _, source := range call.From {
		if cmdline.In(source.Name, "pgrep pidof") {
			return first(source.Operands("-u"), "it"), nine
		}
	}
	return first(call.Operands("-s -n -u --signal"), "it"), nine
}

func pipedToShell(_ Command, call *cmdline.Call) (string, bool) {
	if !runsInput(call) {
		return "", false
	}
	for _, source := range call.From {
		if !named(source, "curl wget fetch irm iwr invoke-restmethod invoke-webrequest") {
			continue
		}
		for _, arg := range source.Args {
			if address, err := url.Parse(arg); err == nil && address.Hostname() != "" {
				return address.Hostname(), true
			}
		}
		host, _, _ := strings.Cut(first(source.Operands("-o -O -H --proto"), ""), "/")
		if host == "" || strings.HasSuffix(host, ":") {
			host = source.Name
		}
		return host, true
	}
	return "", false
}

// runsInput reports whether a call executes what it is fed, unlike python -m json.tool.
func runsInput(call *cmdline.Call) bool {
	script := first(call.Operands(""), "-")
	fed := script == "-" || script == "/dev/stdin" || strings.HasPrefix(script, "<(")
	switch {
	case named(call, "iex invoke-expression"):
		return fed
	case call.IsShell() || cmdline.In(call.Name, "eval source ."):
		return fed || call.Has("-s") || strings.HasPrefix(script, "$(") || strings.HasPrefix(script, "`")
	case cmdline.In(call.Name, "python python3 perl ruby node php"):
		return fed && !call.Has("-m -c -e")
	}
	return false
}

var dropStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[;=\n])\s*(?:(?:drop\s+(?:table|database|schema|keyspace)|truncate(?:\s+table)?)\s+` +
		"(?:if\\s+exists\\s+)?[\"`]?([\\w.]+)|db\\.(\\w+)\\.drop\\(\\))")
})

const databases = `psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd sqlplus cqlsh clickhouse
	clickhouse-client cockroach mongo mongosh`

func dropped(_ Command, call *cmdline.Call) (string, bool) {
	runs := func(programs string) bool {
		contained := cmdline.In(call.Name, "docker podman kubectl docker-compose") &&
			slices.ContainsFunc(call.Args, func(arg string) bool { return cmdline.In(arg, programs) })
		return contained || cmdline.In(call.Name, programs)
	}
	switch {
	case call.Name == "dropdb":
		return first(call.Operands("-h -p -U"), "the database"), true
	case runs("redis-cli valkey-cli"):
		return "redis", slices.ContainsFunc(call.Args, func(arg string) bool { return cmdline.In(strings.ToLower(arg), "flushall flushdb") })
	case !runs(databases):
		return "", false
	}
	statements := append([]string{call.Input}, call.Args...)
	for _, source := range call.From {
		if cmdline.In(source.Name, "echo printf cat") {
			statements = append(statements, source.Input, strings.Join(source.Operands(""), " "))
		}
	}
	for _, statement := range statements {
		if match := dropStatement().FindStringSubmatch(statement); match != nil {
			return match[1] + match[2], true
		}
	}
	return "", false
}
