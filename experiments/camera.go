package experiments

import (
	"math"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/exact"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// These keep a run's snapshots under 1 MB, whatever its length and its world.
const (
	mostFrames      = 16
	mostBoards      = 8
	mostStateFrames = 1 << 15 // states × frames, of which there are at least two
)

// camera takes a run's snapshots, at evaluations that happen anyway.
type camera struct {
	snapshots results.Snapshots
	frames    int // at most; 0 if the world has no map, or its first is too large
}

func newCamera(world *env.World) camera {
	if world.Layout == nil {
		return camera{}
	}
	var c camera
	boards := world.Layout.Boards
	for _, board := range boards[:min(len(boards), mostBoards)] {
		if states := board.FirstState + len(board.Cells); 2*states <= mostStateFrames {
			c = camera{results.Snapshots{States: states, Actions: world.MDP.MaxActions}, min(mostStateFrames/states, mostFrames)}
		}
	}
	return c
}

// observe takes a frame of what the scorer has just scored, if one is due. Frames are spaced as
// squares are, since most learning comes early; the first is at step 0 and the last at the end.
func (c *camera) observe(step, total int64, scorer *exact.Scorer, visits []int64) {
	s := &c.snapshots
	slot := func(step int64) int { return int(math.Sqrt(float64(step)/float64(total)) * float64(c.frames-1)) }
	if taken := len(s.Steps); c.frames == 0 || taken > 0 && slot(step) == slot(s.Steps[taken-1]) {
		return
	}
	s.Steps = append(s.Steps, step)
	for at := range s.States {
		policy, value, gap := scorer.AtState(at)
		s.Policy, s.Value, s.Gap = appendFloat32(s.Policy, policy...), append(s.Value, float32(value)), append(s.Gap, float32(gap))
		s.Visits = append(s.Visits, float32(visits[at]))
	}
}

func appendFloat32(to []float32, values ...float64) []float32 {
	for _, value := range values {
		to = append(to, float32(value))
	}
	return to
}
