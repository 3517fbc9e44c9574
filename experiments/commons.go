package experiments

import (
	"cmp"
	"context"
	"runtime/debug"
	"sync"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/exact"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/internal/cores"
)

// commons is what the runs of a study share.
type commons struct {
	optima
	spacing results.Spacing
	idle    *cores.Idle // nil where a run keeps to one core
}

// optima solves each world once for each discount, on first use, for all the runs that share it.
type optima struct {
	solved sync.Map // problem → *optimum
}

type problem struct {
	world *env.World
	gamma float64
}

// optimum is the answer to one problem, once a run has asked for it.
type optimum struct {
	mutex sync.Mutex
	truth *exact.Truth
	err   error
}

// find keeps nothing of an attempt that was cancelled, since the next caller's context may be another.
func (o *optimum) find(ctx context.Context, p problem) (*exact.Truth, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.truth == nil && o.err == nil && ctx.Err() == nil {
		if truth, err := solveWorld(ctx, p.world, p.gamma); ctx.Err() == nil {
			o.truth, o.err = truth, err
		}
	}
	return o.truth, cmp.Or(ctx.Err(), o.err)
}

// of returns the optimum in each period of a group's timeline.
func (o *optima) of(ctx context.Context, group *configs.Group) ([]*exact.Truth, error) {
	var truths []*exact.Truth
	for _, period := range group.Timeline() {
		asked := problem{period.World, group.Gamma}
		entry, _ := o.solved.LoadOrStore(asked, &optimum{})
		answer, _ := entry.(*optimum)
		truth, err := answer.find(ctx, asked)
		if err != nil {
			return nil, err
		}
		truths = append(truths, truth)
	}
	return truths, nil
}

// solveWorld also finds the yardstick of a large world, while no run on it holds any memory.
func solveWorld(ctx context.Context, world *env.World, gamma float64) (*exact.Truth, error) {
	truth, err := exact.Optimum(ctx, world, gamma)
	if err == nil && world.MDP.States() > mostYardstickAsideStates {
		_, _ = truth.Yardstick(ctx) // the ending asks again, and reports any fault
		debug.FreeOSMemory()        // what that took is in pieces that a run's arrays may not fit
	}
	return truth, err
}
