//go:build !linux && !darwin && !windows

package experiments

import "math"

// systemMemory is unknown here, so only GOMEMLIMIT lowers the number of workers.
func systemMemory() int64 { return math.MaxInt64 }
