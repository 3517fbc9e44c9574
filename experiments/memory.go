package experiments

import (
	"fmt"
	"runtime/debug"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/internal/memory"
)

// workersThatFit returns how many of the groups' largest run fit in the given bytes, and at least 1.
func workersThatFit(groups []*configs.Group, bytes int64) int {
	largest := int64(1)
	for _, group := range groups {
		largest = max(largest, 2*group.Plan.Bytes+group.World.MDP.Size().Solver()) // a checkpoint copies the agent
	}
	// The rest is for the garbage collector's slack.
	return int(min(max(bytes/3*2/largest, 1), 1<<20))
}

// checkMemory refuses a study of which even one run would not fit in the given bytes.
func checkMemory(groups []*configs.Group, bytes int64) error {
	for _, group := range groups {
		states, world, remedy := 0, int64(0), env.SmallerWorld
		for part := group.World; part != nil; part = part.Test {
			states += part.MDP.States()
			world += part.MDP.Size().Run()
		}
		if group.Plan.Bytes > world {
			remedy = "a smaller network, batch or buffer"
		}
		if lack := memory.Shortfall(world+group.Plan.Bytes, bytes); lack != "" {
			return &env.InputError{Cause: fmt.Sprintf(
				"a run of %s on %d states %s; use %s, or allow more", group.Label(), states, lack, remedy)}
		}
	}
	return nil
}

// availableMemory returns the bytes that this process can still count on, within GOMEMLIMIT.
func availableMemory() int64 { return min(memory.Free(), debug.SetMemoryLimit(-1)) }
