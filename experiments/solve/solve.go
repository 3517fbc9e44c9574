// Package solve runs a dynamic-programming method on each world of a config, and presents
// the results as text, JSON and a report.
package solve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/dp"
)

// DefaultMaxSweeps is enough for nine digits up to γ = 0.99997.
const DefaultMaxSweeps = 1_000_000

// Uniform is the Options.Policy that takes every action equally often.
const Uniform = "uniform"

// The methods without and with a policy to evaluate. The first of each is the default.
var (
	OptimumMethods = []dp.Method{dp.ValueIteration, dp.AsyncValueIteration, dp.PolicyIteration, dp.QIteration}
	PolicyMethods  = []dp.Method{dp.Linear, dp.Iterative, dp.QIteration}
)

// Options are the flags of the solve command.
type Options struct {
	Method    string // empty for the default
	Policy    string // empty for the optimum; Uniform; or a policy, as a path or as text
	MaxSweeps int
	Progress  func(share float64) // may be nil

	InitialQ    string // for q_iteration: empty for 0; a number; RandomQ; or a path
	ShowSweeps  int    // how many of the first sweeps Print and WriteJSON show
	AfterChange int    // of a world that changes: how many changes have been made
}

// Result is one world at one discount, solved.
type Result struct {
	*dp.Trace
	Group  *configs.Group
	World  *env.World // the group's after Options.AfterChange, with the first seed's arms if a bandit draws them
	Method dp.Method
	Of     string // Options.Policy

	arrows      []float64    // the policy to draw: for an optimum, with every tied action
	afterChange *int         // nil for a world that never changes
	truth       *dp.Solution // what the errors are measured against; nil unless sweeps are kept
	shown, kept *film        // the sweeps that were asked for, and those for a report; either may be nil

	RadiusLow, RadiusHigh float64    // the spectral radius of γP under the policy lies between these
	Episode               dp.Episode // under the policy, within the world's time limit
	Endless               string     // names the states whose value is not finite; empty if there are none
}

// Run solves each group of a study from configs.LoadWorlds. It checks all its input first.
func Run(ctx context.Context, study *configs.Study, options Options) ([]*Result, error) {
	method, err := options.method()
	if err != nil {
		return nil, err
	}
	if options.MaxSweeps < 1 {
		return nil, env.Invalid("--max-sweeps", fmt.Sprintf("%d is not 1 or more", options.MaxSweeps))
	}
	if options.InitialQ != "" && method != dp.QIteration {
		return nil, env.Invalid(initialQFlag, "it is where q_iteration starts; add --method q_iteration")
	}
	results, starts := make([]*Result, len(study.Groups)), make([][]float64, len(study.Groups))
	for i, group := range study.Groups {
		world, err := group.World.AfterChanges(options.AfterChange)
		if err != nil {
			return nil, env.Invalid("--after-change", err.Error())
		}
		r := &Result{Group: group, World: world.ForSeed(study.Seeds[0]), Method: method, Of: options.Policy}
		if starts[i], err = initialQ(options.InitialQ, r.World, study.Seeds[0]); err != nil {
			return nil, err
		}
		if results[i] = r; len(group.World.Changes) > 0 {
			r.afterChange = &options.AfterChange
		}
	}
	if err := cmp.Or(options.planFilms(results), checkMemory(results)); err != nil {
		return nil, err
	}
	policies, err := policiesFor(results, options.Policy)
	if err != nil {
		return nil, err
	}
	for i, r := range results {
		progress := func(share float64) {
			if options.Progress != nil {
				options.Progress((float64(i) + share) / float64(len(results)))
			}
		}
		how := dp.Iteration{Method: method, Limit: options.MaxSweeps, StartQ: starts[i], Progress: progress}
		if err := r.solve(ctx, policies[i], how); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// checkMemory refuses worlds that the system has no room to solve. One is solved at a time, and all results are kept.
func checkMemory(results []*Result) error {
	states, kept, solver := 0, int64(0), int64(0)
	for _, r := range results {
		size := r.World.MDP.Size()
		states, solver = states+size.States, max(solver, kept+size.Solver())
		kept += int64(size.States) * int64(24*size.Actions+8) // Q, the policy, its arrows and the values
	}
	return env.CheckMemory("solving "+env.Count(states, "state"), solver)
}

func (o Options) method() (dp.Method, error) {
	fitting, others, hint := OptimumMethods, PolicyMethods, "evaluates a policy, so it needs --policy"
	if o.Policy != "" {
		fitting, others, hint = PolicyMethods, OptimumMethods, "finds the optimum, so it takes no --policy"
	}
	method := cmp.Or(dp.Method(strings.ReplaceAll(strings.ToLower(o.Method), "-", "_")), fitting[0])
	if slices.Contains(fitting, method) {
		return method, nil
	}
	if !slices.Contains(others, method) {
		hint = "is not a method"
	}
	methods := strings.Trim(fmt.Sprintf("%q", fitting), "[]")
	return "", env.Invalid("--method", fmt.Sprintf("%q %s; here the methods are %s", o.Method, hint, methods))
}

// policiesFor returns the policy to evaluate in each result's world, by state; nil for the optimum.
func policiesFor(results []*Result, choice string) ([][]float64, error) {
	policies := make([][]float64, len(results))
	if choice == "" {
		return policies, nil
	}
	if strings.EqualFold(choice, Uniform) {
		for i, r := range results {
			policies[i], r.Of = dp.Uniform(r.World.MDP), Uniform
		}
		return policies, nil
	}
	file, err := policy.Open("--policy", choice)
	if err != nil {
		return nil, err
	}
	for i, r := range results {
		if policies[i], err = file.ByState(r.World, r.Group.Description["agent.activation"]); err != nil {
			return nil, err
		}
	}
	return policies, nil
}

func (r *Result) solve(ctx context.Context, policy []float64, how dp.Iteration) error {
	how.Progress(0)
	model, err := dp.NewModel(ctx, r.World.MDP, r.Group.Gamma)
	if err != nil {
		return err
	}
	var answer *dp.Solution
	if policy == nil {
		answer, err = model.Optimal(ctx)
	} else {
		answer, err = model.Evaluate(ctx, policy)
	}
	if err != nil {
		return err
	}
	how.OfPolicy, how.Watch = policy != nil, func(sweep dp.Sweep) {
		r.shown.watch(sweep)
		r.kept.watch(sweep)
	}
	if r.Trace, err = model.Iterate(ctx, answer, how); err != nil {
		return err
	}
	if r.kept != nil {
		r.truth = answer
		r.kept.end()
	}
	if r.arrows = r.Policy; policy == nil && r.Converged {
		optimum := *answer
		optimum.Policy = r.Policy
		r.arrows = model.Ties(&optimum)
	}
	if policy == nil && r.Converged && r.World.MDP.Decay != 0 { // without a discount, any way to the goal would do
		r.Policy = dp.Soonest(r.World.MDP)
	}
	if r.RadiusLow, r.RadiusHigh, err = model.SpectralRadius(ctx, r.Policy); err != nil {
		return err
	}
	if !env.AllFinite(answer.Values) {
		r.Endless = r.nameEndless(answer.Values, model.Trapped(answer.Policy))
	}
	r.Episode, err = model.NewEvaluator().Episode(ctx, r.Policy, r.World.MaxSteps)
	return err
}

// Solved reports whether the method converged to a finite start value.
func (r *Result) Solved() bool { return r.Converged && env.Finite(r.Start) }

// Err says why the result is not solved, or is nil.
func (r *Result) Err() error {
	switch {
	case r.Solved():
		return nil
	case !env.Finite(r.Start):
		return fmt.Errorf("%s: the start has no finite value at gamma 1, because %s; use a gamma below 1",
			r.Label(), r.Endless)
	}
	advice := "raise --max-sweeps"
	if r.Residuals[len(r.Residuals)-1] == 0 {
		advice = "rounding stops further progress"
		if r.Method == dp.QIteration && r.Group.Gamma == 1 {
			advice = "at gamma 1 the operator has other fixed points, and this start leads to one; use a gamma below 1"
		}
	}
	switch r.Method {
	case dp.Iterative:
		advice += " (--method linear needs no sweeps)"
	case dp.ValueIteration, dp.AsyncValueIteration:
		advice += " (--method policy_iteration needs no sweeps)"
	}
	return fmt.Errorf("%s: not converged after %s, with an error of up to %s; %s",
		r.Label(), r.effort(), r.boundText(), advice)
}

// Label names a result among the others of its study.
func (r *Result) Label() string {
	return cmp.Or(r.Group.Label(), r.Group.Env.Name, "the world")
}

// effort says how many iterations the method took.
func (r *Result) effort() string {
	unit := "sweep"
	if r.Method == dp.PolicyIteration || r.Method == dp.Linear {
		unit = "linear solve"
	}
	if len(r.Errors) != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", len(r.Errors), unit)
}
