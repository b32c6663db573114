package model

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// realServer returns the URL in a variable. Without it the test is skipped, or in CI fails.
func realServer(t *testing.T, variable string) string {
	t.Helper()
	if os.Getenv(variable) == "" {
		if os.Getenv("CI") != "" {
			t.Fatal(variable + " is not set")
		}
		t.Skip(variable + " is not set")
	}
	return os.Getenv(variable)
}

func everyRealServer(t *testing.T, test func(t *testing.T, ask func(text, schema string, tokens int) (string, Usage, error))) {
	run := func(t *testing.T, service Service, name string) {
		name, err := service.Find(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		test(t, func(text, schema string, tokens int) (answer string, _ Usage, _ error) {
			r := Request{Model: name, Messages: []Message{{"user", text}}, Schema: json.RawMessage(schema), MaxTokens: tokens}
			last, usage, err := Ask(t.Context(), service, r, time.Hour, func(piece string) { answer += piece })
			return answer + last, usage, err
		})
	}
	t.Run("ollama", func(t *testing.T) {
		run(t, Ollama{Host: realServer(t, "POSSESSED_TEST_OLLAMA"), KeepAlive: time.Minute}, os.Getenv("POSSESSED_TEST_MODEL"))
	})
	t.Run("llama-server", func(t *testing.T) { run(t, &OpenAI{BaseURL: realServer(t, "POSSESSED_TEST_LLAMA")}, "") })
	t.Run("grammar", func(t *testing.T) { run(t, &OpenAI{BaseURL: realServer(t, "POSSESSED_TEST_LLAMA"), Grammar: true}, "") })
}

func TestARealModelIsHeldToItsSchema(t *testing.T) {
	const schema = `{"type": "object", "required": ["z", "mood", "n", "lit"], "properties": {
		"z": {"type": "array", "minItems": 2, "maxItems": 2, "items": {"type": "string", "maxLength": 5}},
		"mood": {"enum": ["e\"erie", "wan"]}, "n": {"type": "integer", "minimum": 347, "maximum": 1203}, "lit": {"type": "boolean"}}}`
	everyRealServer(t, func(t *testing.T, ask func(string, string, int) (string, Usage, error)) {
		text, usage, err := ask("Describe a lantern.", schema, 200)
		var got struct {
			Z    []string
			Mood string
			N    int
			Lit  *bool
		}
		if err != nil || json.Unmarshal([]byte(text), &got) != nil || len(got.Z) != 2 || len([]rune(got.Z[0])) > 5 || got.Lit == nil ||
			!slices.Contains([]string{`e"erie`, "wan"}, got.Mood) || got.N < 347 || got.N > 1203 || strings.Index(text, `"z"`) > strings.Index(text, `"mood"`) {
			t.Errorf("got %s, %v", text, err)
		}
		if usage.Input < 5 || usage.Output < 10 {
			t.Errorf("got %+v", usage)
		}
	})
}

func TestRealServersTakeEverySchemaOfTheDream(t *testing.T) {
	schemas := []string{
		`{"type": "array", "minItems": 9, "maxItems": 5000, "items": {"type": "string", "maxLength": 5000}}`,
		`{"type": "array", "minItems": 9, "items": {"type": "string", "maxLength": 1999}}`,
	}
	files, _ := filepath.Glob("../../vibe/internal/*/prompts/*.json")
	if len(files) == 0 {
		t.Fatal("the dream's schemas have moved")
	}
	for _, file := range files {
		schema, _ := os.ReadFile(file)
		schemas = append(schemas, string(schema))
	}
	everyRealServer(t, func(t *testing.T, ask func(string, string, int) (string, Usage, error)) {
		for _, schema := range schemas {
			// llama-server lets a model spend its first tokens on a code fence, which it leaves out.
			text, usage, err := ask("Hello.", schema, 6)
			if err != nil && !errors.Is(err, ErrExhausted) || usage.Output > 6 || !strings.ContainsAny(text, "{[") {
				t.Errorf("%s: got %q, %+v, %v", schema, text, usage, err)
			}
		}
	})
}

func TestARealContextHoldsTheLongestTurnAndRefusesMore(t *testing.T) {
	const question, answer = 2500, 900
	everyRealServer(t, func(t *testing.T, ask func(string, string, int) (string, Usage, error)) {
		if _, usage, err := ask(strings.Repeat(" moth", question+answer), "", 1); usage.Input < question+answer {
			t.Errorf("got %+v, %v", usage, err)
		}
		if _, usage, err := ask(strings.Repeat(" moth", 2*contextTokens), "", 1); !errors.Is(err, ErrOverflow) {
			t.Errorf("got %+v, %v", usage, err)
		}
	})
}
