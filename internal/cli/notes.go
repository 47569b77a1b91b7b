package cli

import (
	"strings"
	"sync"
)

// mostAlike is how many files get the same note before it is only counted.
const mostAlike = 2

// notes keeps a thousand files saved alike from filling the screen with one remark.
type notes struct {
	mu      sync.Mutex
	alike   map[string]int // by the text after the file's name
	omitted int
}

func (a *app) note(note string) {
	a.notes.mu.Lock()
	defer a.notes.mu.Unlock()
	if _, remark, named := strings.Cut(note, ": "); named {
		if a.notes.alike == nil {
			a.notes.alike = map[string]int{}
		}
		if a.notes.alike[remark]++; a.notes.alike[remark] > mostAlike {
			a.notes.omitted++
			return
		}
	}
	a.report("inlay: note: " + note)
}

// noteRepeats ends the notes of a command.
func (a *app) noteRepeats() {
	a.notes.mu.Lock()
	defer a.notes.mu.Unlock()
	if a.notes.omitted > 0 {
		a.report("inlay: note: left out " + plural(a.notes.omitted, "note") + " saying the same of other files")
	}
}
