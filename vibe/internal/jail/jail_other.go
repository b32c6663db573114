//go:build !linux || !(amd64 || arm64)

// Package jail takes away the calling process's access to the machine, for good.
package jail

import "errors"

// Enter fails: there is a jail only on Linux, for amd64 and arm64.
func Enter() error { return errors.ErrUnsupported }
