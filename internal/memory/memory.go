// Package memory says how much the system has left, and how much a world takes, so that a job
// that cannot fit is refused and does not crash.
package memory

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
)

// Small is the bytes below which an estimate is too rough to refuse by.
const Small = 256 << 20

// Free returns the bytes that the process can still take. Its own garbage does not count against it.
func Free() int64 {
	var heap runtime.MemStats
	if runtime.ReadMemStats(&heap); heap.HeapSys-heap.HeapReleased > Small/4 {
		debug.FreeOSMemory()
		runtime.ReadMemStats(&heap)
	}
	return systemFree(int64(heap.HeapIdle))
}

// Shortfall finishes a sentence about a job that needs more bytes than are free. It is empty if the job fits.
func Shortfall(need, free int64) string {
	if need <= max(free, Small) {
		return ""
	}
	const tenth = 1e8 // of a GB
	needed := math.Round(float64(need) / tenth)
	left := min(math.Round(float64(max(free, 0))/tenth), needed-1) // a near miss must not read as a fit
	return fmt.Sprintf("needs about %.1f GB more memory, and %.1f GB is free", needed/10, left/10)
}

// Size is that of an MDP. Actions is the most in any state.
type Size struct{ States, Actions, Outcomes int }

// Table returns the bytes of the MDP itself.
func (s Size) Table() int64 { return 24*int64(s.Outcomes) + int64(s.States)*int64(4*s.Actions+12) }

// Solver returns the bytes of a policy's chain, a few dense policies, a band of diagonals and the solver's vectors.
// Outcomes past a map's three for an action also take room in the Bellman operator, since no two states share them.
func (s Size) Solver() int64 {
	unshared := max(s.Outcomes-3*s.States*s.Actions, 0)
	return 16*int64(s.Outcomes) + 32*int64(unshared) + int64(s.States)*int64(32*s.Actions+360)
}

// Run returns the bytes of a run but for its agent: a solver, the optimum, the yardstick and the collector's slack.
func (s Size) Run() int64 { return 7 * s.Solver() / 4 }
