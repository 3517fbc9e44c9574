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
	const largeWorld, slack = 50_000, 5 // states; percent
	if !slices.ContainsFunc(study.Groups, func(g *configs.Group) bool { return g.World.MDP.States() > largeWorld }) {
		return func() {}
	}
	percent := debug.SetGCPercent(slack)
	return func() { debug.SetGCPercent(percent) }
}
