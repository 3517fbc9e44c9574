package memory

import (
	"math"

	"golang.org/x/sys/unix"
)

// systemFree returns three quarters of the machine's memory, since macOS keeps little free.
func systemFree(int64) int64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.MaxInt64
	}
	return int64(total / 4 * 3)
}
