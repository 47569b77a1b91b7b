package columntest

import "testing"

// Rounds is how many of n random cases a test runs. Under -short, which serves the race detector
// and the emulator, it is the first fifth.
func Rounds[T ~int | ~uint32 | ~uint64](n T) T {
	if testing.Short() {
		return (n + 4) / 5
	}
	return n
}
