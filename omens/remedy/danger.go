package remedy

import (
	"slices"
	"strings"

	"possessed/internal/cmdline"
	"possessed/omens/remedy/internal/alike"
	"possessed/omens/remedy/internal/script"
)

const (
	removers   = "rm rmdir unlink"
	destroyers = removers + ` shred srm dd truncate wipefs blkdiscard mke2fs mkswap fsck e2fsck fdisk sfdisk parted kill killall pkill skill
		shutdown reboot halt poweroff init telinit userdel deluser groupdel delgroup dropdb dropuser sudo su doas`
	// filters change only the text that passes through them.
	filters = "tr cut grep egrep rg jq sort uniq diff ls echo printf cat head tail wc man test"
	// graveWords are those of flags and subcommands that lose data, or switch a safeguard off.
	graveWords = `force delete del remove rm rmi purge prune hard overwrite destroy drop uninstall erase wipe kill
		autoremove unpublish truncate unlink`
	// graveNames are grave only as a whole name: --clear-sign is not.
	graveNames = "clear discard mirror"
)

// permits reports whether a fix may be offered: it changes the line, leaves it
// readable, adds no danger, and guesses nothing that a deletion depends on.
func (c *suspect) permits(f *fix) bool {
	line := f.apply(c.Line)
	after := c.parse(line)
	if line == c.Line || len(after) == 0 {
		return false
	}
	var before []string
	for _, command := range c.commands {
		dangers := dangersOf(command)
		if f.guess && command.End > f.start && slices.ContainsFunc(dangers, func(d string) bool { return !cmdline.In(d, "sudo su doas") }) {
			return false
		}
		before = append(before, dangers...)
	}
	for _, command := range after {
		for _, danger := range dangersOf(command) {
			at := slices.Index(before, danger)
			if at < 0 {
				return false
			}
			before = slices.Delete(before, at, at+1)
		}
	}
	return true
}

// dangersOf names each thing about a command that can do harm.
func dangersOf(command *script.Command) []string {
	if cmdline.In(command.Name, filters) {
		return nil
	}
	var dangers []string
	call := command.Call()
	switch {
	case cmdline.In(call.Name, removers):
		dangers = append(dangers, "remove")
		for _, arg := range call.Args {
			if name := strings.TrimLeft(arg, "-"); name != arg && (name == "recursive" || len(name) <= 3 && strings.ContainsAny(name, "rR")) {
				dangers = append(dangers, "remove all")
			}
		}
	case cmdline.In(call.Name, destroyers) || strings.HasPrefix(call.Name, "mkfs"):
		dangers = append(dangers, call.Name)
	case call.Name == "git":
		sub, rest := call.Subcommand(gitValued)
		if sub == "clean" || sub == "restore" && !rest.Has("--staged -S") || sub == "checkout" && (slices.Contains(rest.Args, "--") || slices.Contains(rest.Args, ".")) ||
			cmdline.In(sub, "branch tag push") && rest.Has("-d -D -f -M") || cmdline.In(sub, "checkout switch") && rest.Has("-f -B -C") ||
			sub == "push" && slices.ContainsFunc(rest.Args, func(arg string) bool { return strings.IndexAny(arg, ":+") == 0 }) {
			dangers = append(dangers, "git "+sub)
		}
	}
	for _, arg := range call.Args {
		name, _, _ := strings.Cut(arg, "=")
		if cmdline.In(arg, graveWords) || cmdline.In(strings.TrimLeft(name, "-"), graveNames) || strings.HasPrefix(arg, "-") && isGrave(name) {
			dangers = append(dangers, strings.TrimLeft(name, "-"))
		}
	}
	return dangers
}

// isGrave reports whether a flag's name, or the start of its description, speaks of harm.
func isGrave(text string) bool {
	for _, word := range alike.Words(text) {
		if alike.Negative(word) {
			return strings.Contains(text, "no-preserve-root")
		}
		if cmdline.In(word, graveWords) {
			return true
		}
	}
	return false
}
