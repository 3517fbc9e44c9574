//go:build !linux && !darwin && !windows

package memory

import "math"

// Free is unknown here, so only GOMEMLIMIT lowers the number of workers.
func Free() int64 { return math.MaxInt64 }
