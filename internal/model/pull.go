package model

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/ollama/ollama/api"
)

// ErrUnpublished is why a model that the registry does not have cannot be pulled.
var ErrUnpublished = errors.New("not in Ollama's library")

// Progress is how far a pull has come.
type Progress struct {
	Step        string // the server's words, or "" while it downloads
	Done, Total int64  // bytes, of the parts that the server has named so far
}

// Pull has the server download a model. One that is cancelled resumes the next time.
func (o Ollama) Pull(ctx context.Context, name string, report func(Progress)) error {
	e, err := o.endpoint()
	if err != nil {
		return err
	}
	var all Progress
	parts, finished := map[string]api.ProgressResponse{}, false
	err = api.NewClient(e.base, e.client).Pull(ctx, &api.PullRequest{Model: name}, func(r api.ProgressResponse) error {
		all.Step, finished = r.Status, r.Status == "success"
		if r.Digest != "" {
			before := parts[r.Digest]
			all = Progress{Done: all.Done + r.Completed - before.Completed, Total: all.Total + r.Total - before.Total}
			parts[r.Digest] = r
		}
		report(all)
		return nil
	})
	_, network := errors.AsType[*url.Error](err)
	switch {
	case finished:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case network:
		return e.unreachable(err)
	case err == nil: // the library reports a stream that just stops as a success
		return fmt.Errorf("ollama %w", ErrCut)
	}
	said := complaint{text: err.Error()}
	if status, ok := errors.AsType[api.StatusError](err); ok {
		said.text = status.ErrorMessage
	}
	if said.mentions("file does not exist", "invalid model name") {
		return fmt.Errorf("model %.80q is %w", name, ErrUnpublished)
	}
	return said.blame("ollama", name)
}
