package memory

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

// systemFree returns the physical memory that is available.
func systemFree(int64) int64 {
	var status struct { // MEMORYSTATUSEX
		length, _            uint32
		_, availablePhysical uint64
		_                    [5]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return math.MaxInt64
	}
	return int64(status.availablePhysical)
}
