//go:build !linux

package heap

func growInHugePages(int64) {}
