package main

import (
	"cmp"
	"runtime/debug"
)

// release is set by .ci/release, through the linker.
var release string

func version() string {
	if built, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(release, built.Main.Version, "(devel)")
	}
	return cmp.Or(release, "(devel)")
}
