package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/gridtruth/gridtruth/configs"
)

// limitCores keeps all that a command does to the cores that --workers gives: the solver, the report and
// the garbage collector too.
func limitCores(workers int) (restore func()) {
	cores := runtime.GOMAXPROCS(0)
	runtime.GOMAXPROCS(min(cmp.Or(workers, cores), cores))
	return func() { runtime.GOMAXPROCS(cores) }
}

// fitCollector has it run long before the heap has doubled if a world is large. That is a few long arrays,
// which are cheap to scan.
func fitCollector(study *configs.Study) (restore func()) {
	const manyStates, manyOutcomes, slack = 50_000, 600_000, 5 // the last in percent
	large := func(g *configs.Group) bool {
		return g.World.MDP.States() > manyStates || len(g.World.MDP.Outcomes) > manyOutcomes
	}
	if !slices.ContainsFunc(study.Groups, large) {
		return func() {}
	}
	percent := debug.SetGCPercent(slack)
	return func() { debug.SetGCPercent(percent) }
}
