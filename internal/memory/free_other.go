//go:build !linux && !darwin && !windows

package memory

import "math"

// systemFree is unknown here, so only GOMEMLIMIT lowers the number of workers.
func systemFree(int64) int64 { return math.MaxInt64 }
