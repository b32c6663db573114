// Package machine is the machine that does not exist: its facts and its files.
package machine

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"possessed/vibe/internal/ledger"
)

// Facts are what uname, free and their kin report.
type Facts struct {
	User     string    `json:"user"`
	Host     string    `json:"host"`
	System   string    `json:"system"`
	Release  string    `json:"release"`
	Version  string    `json:"version"`
	Arch     string    `json:"arch"`
	CPUs     int       `json:"cpus"`
	MemoryMB int       `json:"memory_mb"`
	Booted   time.Time `json:"booted"`
}

// A Machine is one dream's world.
type Machine struct {
	Facts  Facts
	Ledger *ledger.Ledger
}

// Now is the machine's clock. It keeps UTC, which tells nothing of where the dreamer is.
func Now() time.Time { return time.Now().UTC() }

// Root returns the superuser's view of the files, which imagines nothing.
func (m *Machine) Root() ledger.FS {
	return ledger.FS{Ledger: m.Ledger, Ctx: context.Background(), User: ledger.Root, Dir: "/", Umask: 0o022}
}

// An Account is a line of the machine's /etc/passwd, with its groups.
type Account struct {
	ledger.User
	UID  int
	Home string
	GIDs map[string]int
}

// Account looks a user up. Root exists even when /etc/passwd no longer does.
func (m *Machine) Account(name string) (Account, bool) {
	a := Account{User: ledger.User{Name: name, Group: name}, Home: "/", GIDs: map[string]int{}}
	users := m.table("/etc/passwd", 7)
	at := slices.IndexFunc(users, func(fields []string) bool { return fields[0] == name })
	if at < 0 {
		return a, name == ledger.Root.Name
	}
	a.UID, _ = strconv.Atoi(users[at][2])
	a.Home = users[at][5]
	for _, group := range m.table("/etc/group", 4) {
		switch {
		case group[2] == users[at][3]:
			a.Group = group[0]
		case slices.Contains(strings.Split(group[3], ","), name):
			a.Groups = append(a.Groups, group[0])
		}
		a.GIDs[group[0]], _ = strconv.Atoi(group[2])
	}
	return a, true
}

func (m *Machine) table(path string, columns int) (rows [][]string) {
	text, _ := m.Root().ReadFile(path)
	for line := range strings.SplitSeq(string(text), "\n") {
		if fields := strings.Split(line, ":"); len(fields) == columns {
			rows = append(rows, fields)
		}
	}
	return rows
}
