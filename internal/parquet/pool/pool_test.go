package pool

import "testing"

func TestBuffersHaveTheRoomAskedFor(t *testing.T) {
	for n := 1; n < 1<<24; n += n/7 + 1 {
		b := Get(n)
		if _, again := sizeClass(cap(b)); len(b) < n || cap(b) > max(n+n/4, smallest) || again != cap(b) {
			t.Fatalf("%d bytes get %d, and then %d", n, cap(b), again)
		}
		Put(b)
		Put(make([]byte, n)) // A later Get must not take this for a larger one.
	}
}
