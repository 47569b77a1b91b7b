// Package version says which build this is.
package version

import (
	"cmp"
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/inlay/inlay"

// next is the release that the main branch leads to.
const next = "0.1.0"

// Release builds set these with -ldflags=-X.
var number, commit string

// String is like "0.1.0 (build 1a2b3c4d5e6f)", the form that readers of created_by parse.
var String = sync.OnceValue(func() string {
	builtNumber, builtCommit := fromBuildInfo()
	return cmp.Or(number, builtNumber, next) + " (build " + cmp.Or(commit, builtCommit, "unknown") + ")"
})

// CreatedBy is the writer's name in the files that inlay writes.
func CreatedBy() string { return "inlay version " + String() }

func fromBuildInfo() (number, commit string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "", ""
	}
	for _, m := range append(info.Deps, &info.Main) {
		if m.Path != module || !strings.HasPrefix(m.Version, "v") {
			continue
		}
		// A commit without a tag has a version like v0.0.0-20270104120000-1a2b3c4d5e6f.
		parts := strings.Split(strings.TrimSuffix(m.Version[1:], "+dirty"), "-")
		if len(parts) > 2 {
			return "", parts[len(parts)-1]
		}
		return parts[0], m.Version
	}
	return "", ""
}
