package experiments

import (
	"context"
	"sync"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/exact"
)

// optima solves each world once for each discount, on first use, for all the runs that share it.
type optima struct {
	solved sync.Map // problem → func() (*exact.Truth, error)
}

type problem struct {
	world *env.World
	gamma float64
}

func (o *optima) of(ctx context.Context, group *configs.Group) (*exact.Truth, error) {
	entry, _ := o.solved.LoadOrStore(problem{group.World, group.Gamma}, sync.OnceValues(func() (*exact.Truth, error) {
		return exact.Optimum(ctx, group.World, group.Gamma)
	}))
	solve, _ := entry.(func() (*exact.Truth, error))
	return solve()
}
