package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestWatchShowsFailuresAsTheyCome(t *testing.T) {
	h := bashHome(t)
	p := h.start(100, 60, binary, "watch", "--poll-interval", "0.02")
	p.wait(`^watching `)
	if _, err := os.Stat(h.path(".hallucinate")); err == nil {
		t.Error("watch has made the folder")
	}
	h.try("bash", "-c", typo)
	p.wait(`agent  exit 2\n\$ ` + typo + `\n  grep: (?s:.*)\n.*--ignore-csae.*\ntry: ` + mended + `$`)

	// As dont-hallucinate writes them.
	h.write(streamFile, "\uFEFF"+`{"exit_code":0,"command":"fine"}`+"\r\nnonsense\n"+
		`{"exit_code":1,"command":"touch made --password=hunter2hunter2 \u001b]2;title\u0007\u001b[2J"}`+"\n")
	p.wait(`try: .*\n\nskipped a line that is not a JSON object\n\nexit 1\n\$ touch made --password=\[REDACTED\]\n.+$`)
	if p.lacks("fine"); strings.Contains(p.tmux("display-message", "-p", "#{pane_title}"), "title") {
		t.Error("a line has driven the terminal")
	}
	p.keys("C-c")
	p.wait(`ended with 0$`)
}

func TestWatchSaysThatItCannotReadEvenWhenItOnlyFollows(t *testing.T) {
	h := bashHome(t)
	h.write(streamFile+"/.keep", "")
	h.start(200, 20, binary, "watch", "--follow").wait(`stops\n\n.*is not a file: remove it$`)
}

func TestTheHallucinateCommandLine(t *testing.T) {
	h := bashHome(t)
	hallucinate := h.path("hallucinate")
	check(t, os.Symlink(binary, hallucinate))
	h.write("place/.keep", "")
	got := finish(t, h.command(hallucinate, "exec", "--workspace", "place", "--shell", "--actor", "HUMAN", "--", "pwd; exit 3"))
	if l := h.logged("place/" + streamFile); got.stdout != h.path("place")+"\n" || got.ending != "exit status 3" || l[0].Actor != "human" {
		t.Errorf("got %q and %+v", got, l)
	}
	h.set("HALLUCINATE_STREAM_FILE", h.path("logs/all.jsonl"))
	for i := range 12 {
		finish(t, h.command(hallucinate, "bash", "--actor", "agent", "--", "-c", fmt.Sprint("exit ", i+1)))
	}
	h.start(100, 100, hallucinate).wait(`(?s)all.jsonl.*\$ exit 1\n.*\$ exit 12\n`)
	h.start(100, 100, binary, "watch").wait(`(?s)stops\n\n[^$]*\$ exit 3\n.*\$ exit 12\n`)
	p := h.start(100, 100, hallucinate, "watch")
	p.wait(`stops$`)
	h.try("exec", "false")
	p.wait(`stops\n\n[^$]*\$ false\n`)
}

func TestHooksAnswerInEachAgentsForm(t *testing.T) {
	h := bashHome(t)
	complaint := finish(t, h.command("sh", "-c", typo)).stderr
	call := func(agent, event, tool, command, field string, value any) (context string) {
		t.Helper()
		payload, _ := json.Marshal(map[string]any{
			"session_id": "1", "cwd": h.dir, "hook_event_name": event, "tool_name": tool, "tool_input": map[string]string{"command": command}, field: value,
		})
		cmd := h.command(binary, "hook", agent)
		cmd.Stdin, cmd.Dir = strings.NewReader(string(payload)), h.tmp
		got := finish(t, cmd)
		var reply map[string]map[string]string
		check(t, json.Unmarshal([]byte(got.stdout), &reply))
		output := reply["hookSpecificOutput"]
		if got.ending != "exit status 0" || len(reply) > 0 && (len(reply) != 1 || len(output) != 2 || output["hookEventName"] != event) {
			t.Errorf("%s: %q", payload, got)
		}
		return output["additionalContext"]
	}
	for _, context := range []string{
		call("claude", "PostToolUseFailure", "Bash", "source s || true && eval "+quote(typo)+" </dev/null && pwd -P >| f", "error", "Exit code 2\n"+complaint),
		call("claude", "PostToolUse", "Bash", typo+" | cat", "tool_response", map[string]string{"stdout": "", "stderr": complaint}),
		call("codex", "PostToolUse", "Bash", typo, "tool_response", complaint),
		call("gemini", "AfterTool", "run_shell_command", typo, "tool_response", map[string]string{"llmContent": "Output: " + complaint + "Exit Code: 2"}),
	} {
		matches(t, context, `^possessed: .*\npossessed: try: `+mended+`( \| cat)?$`)
	}
	for i, context := range []string{
		call("codex", "PostToolUse", "Bash", "cat build.log", "tool_response", complaint),
		call("claude", "PostToolUseFailure", "Read", typo, "error", "Exit code 2\n"+complaint),
		call("claude", "PreToolUse", "Bash", typo, "tool_use_id", "1"),
		call("claude", "PostToolUseFailure", "Bash", typo, "error", "Exit code 2\n"+complaint+"possessed: try: "+mended+"\n"),
	} {
		if context != "" {
			t.Errorf("case %d: %q", i, context)
		}
	}
	if lines := h.logged(streamFile); len(lines) != 4 || lines[0].Command != typo || lines[2].Source != "codex" {
		t.Errorf("the stream has %+v", lines)
	}
	// Status 2 would make an agent hide the tool's result.
	if got := h.try("hook", "gemini"); got.ending != "exit status 1" || got.stdout != "" || !strings.Contains(got.stderr, "not a hook's JSON") {
		t.Errorf("with no input: %q", got)
	}
}
