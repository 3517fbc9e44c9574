package env

import (
	"fmt"

	"github.com/gridtruth/gridtruth/internal/memory"
)

// A world past one of these limits is refused before its table is allocated.
const (
	MaxStates    = 1 << 22 // a 2048 × 2048 grid
	MaxPairs     = 1 << 25 // states × the most actions in any: the size of a dense policy
	MaxOutcomes  = 1 << 26
	MaxFeatures  = 1 << 27  // distinct observations × a network's inputs
	MaxFileBytes = 32 << 20 // so that a fault on its last line is found within two seconds
	// MaxReward bounds a reward's magnitude, so that its square still fits a network's float32.
	MaxReward = 1e15
)

// SmallerWorld is the remedy for a world that does not fit in memory.
const SmallerWorld = "fewer levels or a smaller world"

// CheckMemory refuses work on a world, such as "solving 100 states", if the system has fewer bytes left than it takes.
func CheckMemory(work string, bytes int64) error {
	if bytes <= memory.Small { // not worth asking the system
		return nil
	}
	if lack := memory.Shortfall(bytes, memory.Free()); lack != "" {
		return Invalid("", fmt.Sprintf("%s %s; use %s, or allow more", work, lack, SmallerWorld))
	}
	return nil
}

// Size returns what the memory that the MDP takes goes by.
func (m *MDP) Size() memory.Size {
	return memory.Size{States: m.States(), Actions: m.MaxActions, Outcomes: len(m.Outcomes)}
}
