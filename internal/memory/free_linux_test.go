package memory

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestGarbageDoesNotCountAgainstALimit(t *testing.T) {
	const room, block = 1 << 30, 400 << 20
	var before unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_DATA, &before); err != nil {
		t.Fatal(err)
	}
	if Free() < 2*room {
		t.Skip("something else would be the tighter limit")
	}
	used, _ := numberIn("/proc/self/status", `VmData:\s*(\d+)`)
	tight := unix.Rlimit{Cur: uint64(used<<10 + room), Max: before.Max}
	if err := unix.Setrlimit(unix.RLIMIT_DATA, &tight); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Setrlimit(unix.RLIMIT_DATA, &before) })

	start, held := Free(), make([]byte, block)
	if taken := start - Free(); taken < block*9/10 {
		t.Errorf("holding %d bytes took %d", block, taken)
	}
	runtime.KeepAlive(held)
	if taken := start - Free(); taken > block/4 {
		t.Errorf("%d bytes of garbage still take %d", block, taken)
	}
}
