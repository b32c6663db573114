package omens

import (
	"slices"
	"strings"

	"possessed/internal/cmdline"
)

// git returns the arguments of a git subcommand, or nil if call is something else.
func git(call *cmdline.Call, subcommand string) *cmdline.Call {
	if name, rest := call.Subcommand(cmdline.GitValued); call.Name == "git" && name == subcommand {
		return rest
	}
	return nil
}

func forcePushed(c Command, call *cmdline.Call) (string, bool) {
	push := git(call, "push")
	if push == nil {
		return "", false
	}
	refs := push.Operands("-o --push-option --repo --receive-pack")
	refs = refs[min(1, len(refs)):]
	if plus := slices.IndexFunc(refs, func(ref string) bool { return strings.HasPrefix(ref, "+") }); plus >= 0 {
		refs = refs[plus:]
	} else if !push.Has("-f --force --force-with-lease --mirror") {
		return "", false
	}
	if len(refs) > 0 {
		branch := strings.TrimPrefix(refs[0][strings.LastIndexAny(refs[0], ":+")+1:], "refs/heads/")
		if branch != "HEAD" && branch != "" {
			return branch, true
		}
	}
	if pushed := strings.Fields(after(c.Output, " -> ")); len(pushed) > 0 {
		return pushed[0], true
	}
	return "the branch", true
}

func hardReset(c Command, call *cmdline.Call) (string, bool) {
	reset := git(call, "reset")
	if reset == nil || !reset.Has("--hard") {
		return "", false
	}
	if target := reset.Operands(""); len(target) > 0 && !strings.HasPrefix(target[0], "HEAD") {
		return target[0], true
	}
	if commit := strings.Fields(after(c.Output, "HEAD is now at ")); len(commit) > 0 {
		return commit[0], true
	}
	return first(reset.Operands(""), "HEAD"), true
}

func gitDeleted(c Command, call *cmdline.Call) (string, bool) {
	if rm := git(call, "rm"); rm != nil && !rm.Has("--cached") && len(rm.Operands("")) > 0 {
		return fileName(rm.Operands("")[0]), true
	}
	if clean := git(call, "clean"); clean != nil && clean.Has("-f --force") {
		file := after(c.Output, "Removing ")
		return fileName(file), file != ""
	}
	if branch := git(call, "branch"); branch != nil && branch.Has("-D") && len(branch.Operands("")) > 0 {
		return branch.Operands("")[0], true
	}
	return "", false
}

// after returns what follows the first occurrence of text in the output, on its line.
func after(output []string, text string) string {
	for _, line := range output {
		if _, rest, ok := strings.Cut(line, text); ok {
			return rest
		}
	}
	return ""
}

func first(words []string, otherwise string) string {
	if len(words) == 0 || words[0] == "" {
		return otherwise
	}
	return words[0]
}
