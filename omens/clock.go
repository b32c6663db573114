package omens

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"possessed/internal/cmdline"
)

// Programs that take long because someone is sitting in them.
const interactive = `vi vim nvim view nano pico emacs micro hx helix kak ed less more most man info top htop btop
	watch ssh mosh telnet tmux screen zellij su sudo fg sh bash zsh fish possessed ranger mc nnn lf yazi tig lazygit k9s
	mutt neomutt irssi weechat gdb lldb ipython irb visudo crontab claude codex gemini aider`

// Programs that are interactive unless they are given something to run.
const interpreters = "python python3 node psql mysql sqlite3 redis-cli mongosh"

func hours(c Command, main *cmdline.Call) []Omen {
	var found []Omen
	if !c.Ended.IsZero() && c.Ended.Hour() < 4 {
		found = append(found, Omen{Kind: Witching, Detail: c.Ended.Format("15:04")})
	}
	if c.Duration >= longJob && !attended(main) {
		found = append(found, Omen{Kind: LongJob, Detail: spell(c.Duration)})
	}
	return found
}

func attended(call *cmdline.Call) bool {
	if call.IsShell() || cmdline.In(call.Name, interpreters) {
		return len(call.Operands("-h -u -U -d -p")) == 0
	}
	return cmdline.In(call.Name, interactive) || slices.Contains(call.Via, "watch") || call.Has("--interactive") ||
		slices.Contains(call.Args, "-it") || call.Name == "git" && !cmdline.In(strings.TrimPrefix(program(call), "git "), "clone fetch pull push gc")
}

func spell(d time.Duration) string {
	if d < 2*time.Hour {
		return fmt.Sprintf("%d minutes", int(d.Minutes()))
	}
	return fmt.Sprintf("%d hours", int(d.Hours()))
}

func hourWasSaid(earlier []Reading) bool {
	recent := earlier[max(0, len(earlier)-hourEvery+1):]
	return slices.ContainsFunc(recent, func(r Reading) bool { return r.Lead == Witching })
}

func fridayDeploy(c Command, call *cmdline.Call) (string, bool) {
	if c.Ended.Weekday() != time.Friday {
		return "", false
	}
	verb, rest := call.Subcommand(globalValued)
	object := first(rest.Operands("-f -n"), "")
	names := func(word string) bool {
		return word == "deploy" || strings.HasPrefix(word, "deploy") && strings.ContainsAny(word[6:7], ".-_:")
	}
	var deploys bool
	switch call.Name {
	case "kubectl":
		deploys = verb == "apply" || verb == "set" && object == "image" || verb == "rollout" && object == "restart"
	case "helm":
		deploys = verb == "upgrade" || verb == "install"
	case "terraform", "tofu", "terragrunt", "pulumi", "railway":
		deploys = verb == "apply" || verb == "up"
	case "ansible-playbook":
		deploys = !call.Has("--check -C --syntax-check")
	case "vercel":
		deploys = call.Has("--prod") || verb == "deploy"
	case "git":
		deploys = verb == "push" && slices.ContainsFunc(rest.Args, func(arg string) bool { return cmdline.In(arg, "prod production heroku dokku") })
	case "make", "just", "task", "rake", "npm", "pnpm", "yarn", "bun", "fly", "flyctl", "cap", "kamal", "fab", "cdk", "sam",
		"sls", "serverless", "wrangler", "netlify", "firebase", "gcloud", "eb", "docker", "mvn", "sh", "bash", "python", "python3":
		deploys = names(verb[strings.LastIndexByte(verb, '/')+1:]) || names(object) && !cmdline.In(verb, "logs rm install build run") ||
			verb == "run" && names(object) && call.Name != "docker"
	default:
		deploys = names(call.Name)
	}
	return program(call), deploys
}
