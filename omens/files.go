package omens

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"possessed/internal/cmdline"
)

func deleted(c Command, call *cmdline.Call) (string, bool) {
	if named(call, "remove-item del erase ri rd") {
		return removedItem(c, call)
	}
	switch call.Name {
	case "rm", "rmdir", "unlink", "shred", "srm", "trash", "trash-put", "rimraf":
		operands := slices.DeleteFunc(call.Operands("--size --iterations"), func(s string) bool { return s == "{}" })
		if call.Name == "shred" {
			operands = call.Operands("-n -s")
		}
		if len(operands) > 0 {
			return fileName(operands[0]), true
		}
		if slices.Contains(call.Via, "xargs") {
			return found(call.From), true
		}
	case "find":
		for i, arg := range call.Args {
			runs := cmdline.In(arg, "-exec -execdir -ok") && i+1 < len(call.Args) && cmdline.In(path.Base(call.Args[i+1]), "rm shred")
			if arg == "-delete" || runs {
				return found([]*cmdline.Call{call}), true
			}
		}
	case "git":
		return gitDeleted(c, call)
	}
	return "", false
}

// found names what a find among calls was looking for.
func found(calls []*cmdline.Call) string {
	for _, call := range calls {
		if call.Name != "find" || len(call.Args) == 0 {
			continue
		}
		at := slices.IndexFunc(call.Args, func(arg string) bool { return cmdline.In(arg, "-name -iname -path") })
		if at >= 0 && at+1 < len(call.Args) {
			return call.Args[at+1]
		}
		if start := call.Args[0]; start != "." && !strings.HasPrefix(start, "-") {
			return fileName(start)
		}
	}
	return "every match"
}

// fileName returns a short path whole, and the last part of a long one.
func fileName(file string) string {
	const short = 24
	if file == "" {
		return ""
	}
	file = path.Clean(file)
	if name := path.Base(file); len(file) > short && name != "*" {
		return name
	}
	return file
}

func overwritten(_ Command, call *cmdline.Call) (string, bool) {
	formats := strings.HasPrefix(call.Name, "mkfs") || cmdline.In(call.Name, "mke2fs mkswap blkdiscard") ||
		call.Name == "wipefs" && call.Has("-a --all")
	for _, arg := range call.Args {
		target, output := strings.CutPrefix(arg, "of=")
		disk := strings.HasPrefix(target, "/dev/") && !cmdline.In(path.Base(target), "null zero stdout stderr tty") &&
			!strings.HasPrefix(target, "/dev/shm/")
		if disk && (formats || call.Name == "dd" && output) {
			return target, true
		}
	}
	return "", false
}

func opened(_ Command, call *cmdline.Call) (string, bool) {
	operands := call.Operands("")
	if call.Name != "chmod" || len(operands) < 2 {
		return "", false
	}
	if mode, err := strconv.ParseUint(operands[0], 8, 16); err == nil {
		const sticky = 0o1000 // 1777 is what /tmp is meant to have
		return fileName(operands[1]), mode&0o666 == 0o666 && mode&sticky == 0
	}
	for clause := range strings.SplitSeq(operands[0], ",") {
		if at := strings.IndexAny(clause, "+="); at > 0 && strings.ContainsAny(clause[:at], "ao") && strings.Contains(clause[at:], "w") {
			return fileName(operands[1]), true
		}
	}
	return "", false
}
