package ghost

import (
	"possessed/internal/model"
	"possessed/internal/settings"
)

// Backend returns the server that the ghost speaks through under these settings.
func Backend(s settings.Settings, env settings.Env) model.Backend {
	if s.BaseURL != "" {
		return model.Compatible{BaseURL: s.BaseURL, Key: env("POSSESSED_API_KEY"), AllowRemote: s.AllowRemote}
	}
	return model.Ollama{Host: env("OLLAMA_HOST"), KeepAlive: s.KeepAlive, AllowRemote: s.AllowRemote}
}
