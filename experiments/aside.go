package experiments

import (
	"context"

	"github.com/gridtruth/gridtruth/internal/cores"
)

const (
	// fewestAsideStates is the size from which scoring takes longer than waking a core. It leaves out
	// bandits, whose arms may drift under the scorer.
	fewestAsideStates = 100
	// mostYardstickAsideStates is the size from which the yardstick's memory would count beside the scorer's.
	mostYardstickAsideStates = 50_000
)

// aside is the scoring of one row on an idle core, while the run trains on. Until settle, that core owns
// the run's scorer, row and sample.
type aside struct {
	idle            *cores.Idle // nil if the run scores for itself
	done            chan error  // nil unless a row is out
	soughtYardstick bool

	policy, behavior, values []float64 // the sample's copies
	visits                   []int64
}

func (a *aside) finished() bool { return len(a.done) > 0 }

// detach leaves a sample with nothing that training changes.
func (a *aside) detach(s *sample, framedStates int) {
	s.estimates.Policy = copyInto(&a.policy, s.estimates.Policy)
	s.estimates.Behavior = copyInto(&a.behavior, s.estimates.Behavior)
	s.estimates.Values = copyInto(&a.values, s.estimates.Values)
	s.visits = copyInto(&a.visits, s.visits[:framedStates])
}

// copyInto keeps nil as nil.
func copyInto[T any](buffer *[]T, from []T) []T {
	if from == nil {
		return nil
	}
	*buffer = append((*buffer)[:0], from...)
	return *buffer
}

// scoreAside has an idle core finish the scoring that has begun, and reports whether there was one to gain from.
// The first such core goes on to find the yardstick, which the run's ending would otherwise wait for.
func (r *Runner) scoreAside(ctx context.Context) bool {
	a, states := &r.aside, r.world.MDP.States()
	if !a.idle.Any() || states < fewestAsideStates || r.Ended() {
		return false
	}
	a.detach(&r.sample, r.recorder.snapshots.States)
	done, seek := make(chan error, 1), !a.soughtYardstick && states <= mostYardstickAsideStates
	if !a.idle.Go(func() {
		done <- r.finishScoring(ctx)
		if seek {
			r.seekYardstick(ctx)
		}
	}) {
		return false
	}
	a.done, a.soughtYardstick = done, true
	return true
}

func (r *Runner) finishScoring(ctx context.Context) (err error) {
	defer recoverInto(&err)
	return r.scorer.Finish(ctx, r.sample.estimates, r.row.add)
}

func (r *Runner) seekYardstick(ctx context.Context) {
	defer func() { _ = recover() }() // the ending asks again, and reports any fault
	_, _ = r.truths[len(r.truths)-1].Yardstick(ctx)
}

// settle waits for the row that another core is scoring, if there is one, and closes it.
func (r *Runner) settle() error {
	if r.aside.done == nil {
		return nil
	}
	err := <-r.aside.done
	if r.aside.done = nil; err != nil {
		return err
	}
	return r.closeRow()
}
