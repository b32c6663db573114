package setup

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"possessed/internal/ghost"
	"possessed/internal/model"
	"possessed/internal/settings"
)

// Models returns what --model may be, quickly.
func Models(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return append(installed(ctx, settings.Load(os.Getenv, settings.Choice{})), settings.NoModel)
}

// installed returns the names of the models that are on the server itself, and are one plain word.
func installed(ctx context.Context, s settings.Settings) (names []string) {
	models, _ := ghost.Backend(s, os.Getenv).List(ctx)
	for _, m := range models {
		if !m.Remote && quote(m.Name) == m.Name {
			names = append(names, m.Name)
		}
	}
	return names
}

// Find returns the full name of a model on the ghost's server, or says why there is none.
func Find(ctx context.Context, s settings.Settings, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	return ghost.Backend(s, os.Getenv).Find(ctx, name)
}

// Advice returns what to do about an error from the ghost's server.
func Advice(err error, s settings.Settings) string {
	_, noProgram := exec.LookPath("ollama")
	switch {
	case errors.Is(err, model.ErrRemote):
		return "use one on this machine, or put allow_remote = true in the config"
	case s.BaseURL != "" && errors.Is(err, model.ErrKey):
		return "export its key as POSSESSED_API_KEY"
	case s.BaseURL != "" && errors.Is(err, model.ErrMissing):
		return "name one that the server has, with possessed setup --model NAME"
	case s.BaseURL != "":
		return "start the server, or mend base_url in the config or POSSESSED_BASE_URL"
	case errors.Is(err, model.ErrMissing):
		return "run possessed setup to pull it"
	case errors.Is(err, model.ErrAddress):
		return "mend or unset it"
	case errors.Is(err, model.ErrAbsent) && noProgram != nil:
		return "get it from https://ollama.com/download"
	case errors.Is(err, model.ErrAbsent):
		return "start it with ollama serve"
	}
	return "check that OLLAMA_HOST names an Ollama server, and read its log"
}
