package experiments

import (
	"runtime/debug"

	"github.com/gridtruth/gridtruth/configs"
)

// workersThatFit returns how many of the groups' largest run fit in the given bytes, and at least 1.
func workersThatFit(groups []*configs.Group, bytes int64) int {
	largest := int64(1)
	for _, group := range groups {
		// A checkpoint copies the agent. The scorer holds the policy's chain, a few dense
		// policies, a band of diagonals and the solver's vectors.
		mdp := group.World.MDP
		scorer := 16*int64(len(mdp.Outcomes)) + int64(mdp.States())*int64(32*mdp.MaxActions+360)
		largest = max(largest, 2*group.Plan.Bytes+scorer)
	}
	// The rest is for the garbage collector's slack.
	return int(min(max(bytes/3*2/largest, 1), 1<<20))
}

// availableMemory returns the bytes that this process can still count on, within GOMEMLIMIT.
func availableMemory() int64 { return min(systemMemory(), debug.SetMemoryLimit(-1)) }
