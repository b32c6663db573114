package agent

import "os"

// Where returns the workspace and the stream of a command that is run here.
func Where() (root, stream string) {
	w := Options{}.workspace(os.Getenv, workingDir(), Agent)
	return w.root, string(w.stream)
}
