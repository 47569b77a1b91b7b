package heap

import (
	"runtime"
	"syscall"
)

// growInHugePages marks the next n bytes that the heap will take, by allocating and freeing them untouched.
// Faulting memory in 4 KB at a time takes up to a quarter of a job on a virtual machine.
func growInHugePages(n int64) {
	_ = syscall.Madvise(make([]byte, n), syscall.MADV_HUGEPAGE) // only advice
	runtime.GC()
}
