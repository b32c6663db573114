package model

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
)

// contextTokens is sent with every request: a request with another value, or
// with none, makes the server load the model again.
const contextTokens = 4096

// Ollama is the [Backend] for an Ollama server.
type Ollama struct {
	Host        string // as in OLLAMA_HOST
	KeepAlive   time.Duration
	AllowRemote bool // other machines and cloud models
}

func (o Ollama) call(use func(*api.Client) error) error {
	address, err := ollamaAddress(o.Host)
	if err != nil {
		return err
	}
	err = use(api.NewClient(address, newClient(func(to netip.Addr) bool { return o.AllowRemote || onThisMachine(to) })))
	if errors.Is(err, ErrRemote) {
		return fmt.Errorf("ollama at %s is %w", address.Host, ErrRemote)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("ollama is %w at %s", ErrAbsent, address.Host)
	}
	return err
}

// List implements [Backend].
func (o Ollama) List(ctx context.Context) (models []Installed, err error) {
	err = o.call(func(client *api.Client) error {
		list, err := client.List(ctx)
		if err != nil {
			return err
		}
		for _, m := range list.Models {
			models = append(models, Installed{m.Name, m.Size, m.RemoteHost != "" || m.RemoteModel != "" || cloudName(m.Name)})
		}
		return nil
	})
	return models, err
}

// cloudName reports whether the server forwards this name, installed or not.
func cloudName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ":cloud") || strings.Contains(name, ":") && strings.HasSuffix(name, "-cloud")
}

// Find implements [Backend]. A name with no tag means :latest, or the only tag installed.
func (o Ollama) Find(ctx context.Context, name string) (string, error) {
	models, err := o.List(ctx)
	if err != nil {
		return "", err
	}
	matches := slices.DeleteFunc(slices.Clone(models), func(m Installed) bool {
		return !strings.EqualFold(m.Name, name) && !strings.EqualFold(m.Name, name+":latest")
	})
	if len(matches) == 0 {
		matches = slices.DeleteFunc(models, func(m Installed) bool {
			return !strings.HasPrefix(strings.ToLower(m.Name), strings.ToLower(name)+":")
		})
	}
	found := Installed{Name: name, Remote: cloudName(name)}
	if len(matches) == 1 {
		found = matches[0]
	} else if !found.Remote {
		return "", fmt.Errorf("model %q is %w", name, ErrMissing)
	}
	if found.Remote && !o.AllowRemote {
		return "", fmt.Errorf("model %q is a cloud model, %w", name, ErrRemote)
	}
	return found.Name, nil
}

var errEnough = errors.New("enough")

// Chat implements [Backend]. It looks the model up each time, since any name can become a cloud model's.
func (o Ollama) Chat(ctx context.Context, r Request, more func(string) bool) error {
	name, err := o.Find(ctx, r.Model)
	if err != nil {
		return err
	}
	request := &api.ChatRequest{
		Model:     name,
		Format:    r.Schema,
		KeepAlive: &api.Duration{Duration: o.KeepAlive},
		Think:     &api.ThinkValue{Value: false},
		Options:   map[string]any{"num_ctx": contextTokens, "num_predict": r.MaxTokens, "temperature": r.Temperature},
	}
	for _, m := range r.Messages {
		request.Messages = append(request.Messages, api.Message{Role: m.Role, Content: m.Content})
	}
	return o.call(func(client *api.Client) error {
		err := client.Chat(ctx, request, func(response api.ChatResponse) error {
			if !more(response.Message.Content) || response.Done {
				return errEnough
			}
			return nil
		})
		switch {
		case errors.Is(err, errEnough):
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil: // the library reports a stream that just stops as a success
			return errors.New("ollama stopped in the middle of its answer")
		}
		return err
	})
}
