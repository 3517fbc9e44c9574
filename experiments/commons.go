package experiments

import (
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
	solved sync.Map // problem → func() (*exact.Truth, error)
}

type problem struct {
	world *env.World
	gamma float64
}

// of returns the optimum in each period of a group's timeline.
func (o *optima) of(ctx context.Context, group *configs.Group) ([]*exact.Truth, error) {
	var truths []*exact.Truth
	for _, period := range group.Timeline() {
		first := sync.OnceValues(func() (*exact.Truth, error) { return solveWorld(ctx, period.World, group.Gamma) })
		entry, _ := o.solved.LoadOrStore(problem{period.World, group.Gamma}, first)
		solve, _ := entry.(func() (*exact.Truth, error))
		truth, err := solve()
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
		err = ctx.Err()
		debug.FreeOSMemory() // what that took is in pieces that a run's arrays may not fit
	}
	return truth, err
}
