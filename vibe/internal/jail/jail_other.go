//go:build !linux

// Package jail takes away the calling process's access to the machine, for good.
package jail

import "errors"

// Enter fails: there is a jail only on Linux.
func Enter() error { return errors.ErrUnsupported }
