package experiments

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/experiments/exact"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// mostValueErrors bounds the signed errors that a run keeps for the report's bias against variance.
const mostValueErrors = 4096

// run is an agent, its world and its scorer. It touches no file and never reads the clock.
type run struct {
	world     *env.World
	simulator *env.Simulator
	agent     agent.Agent
	scorer    *exact.Scorer
	camera    camera

	total, evalEvery, checkEvery int64 // steps

	row              row
	scoredAt         int64 // the step of the last row, or −1
	pulls, bestPulls int64 // of a bandit, as of the last row
	diverged         error // the likely cause
}

// totalSteps returns a run's length, rounded up to a whole update.
func totalSteps(group *configs.Group) int64 {
	return nextMultiple(group.Steps-1, stepsPerUpdate(group))
}

func stepsPerUpdate(group *configs.Group) int64 { return max(group.Plan.StepsPerUpdate, 1) }

// nextMultiple returns the first multiple of unit after steps.
func nextMultiple(steps, unit int64) int64 { return (steps/unit + 1) * unit }

func newRun(ctx context.Context, group *configs.Group, seed uint64, optima *optima) (*run, error) {
	truth, err := optima.of(ctx, group)
	if err != nil {
		return nil, err
	}
	r := &run{world: group.World.ForSeed(seed), total: totalSteps(group), scoredAt: -1}
	r.simulator, r.camera = env.NewSimulator(r.world, seed), newCamera(r.world)
	if r.scorer, err = exact.NewScorer(ctx, r.world, truth, group.EvalEvery.Update); err != nil {
		return nil, err
	}
	r.agent, err = group.Agent.New(agent.Setup{
		Task: group.Task(), Simulator: r.simulator, Seed: seed, KeepGradient: group.EvalEvery.Update,
		Optimal: func() []float64 { return r.scorer.Truth().PolicyByObservation() },
	})
	if err != nil {
		return nil, err
	}

	cost := exact.TableStep
	if _, network := r.agent.(agent.Exporter); network {
		cost = exact.NetworkStep
	}
	switch r.evalEvery = group.EvalEvery.Steps; {
	case group.EvalEvery.Update:
		r.evalEvery = stepsPerUpdate(group)
	case r.evalEvery == 0:
		r.evalEvery = truth.DefaultEvalEvery(r.total, cost)
	}
	// Looking for divergence reads every weight: cheap beside a rollout, but not beside one step.
	const shortestRollout, leastCheckEvery = 128, 1 << 14
	if r.checkEvery = stepsPerUpdate(group); r.checkEvery < shortestRollout {
		r.checkEvery = max(group.Plan.Bytes, leastCheckEvery)
	}
	return r, nil
}

func (r *run) ended() bool { return r.diverged != nil || r.scoredAt >= r.total }

// advance trains for about the given steps, or until the next evaluation or look for divergence
// if that is sooner. It reports whether r.row is new. The first call only evaluates.
func (r *run) advance(ctx context.Context, most int64) (evaluated bool, err error) {
	steps := r.agent.Steps()
	evalAt, checkAt := int64(0), nextMultiple(steps, r.checkEvery)
	if r.scoredAt >= 0 {
		evalAt = min(nextMultiple(r.scoredAt, r.evalEvery), r.total)
		r.agent.Advance(min(evalAt-steps, checkAt-steps, most))
		if r.agent.Steps() <= steps {
			return false, errors.New("the agent's Advance took no step")
		}
		steps = r.agent.Steps()
	}
	if steps >= min(evalAt, checkAt) {
		r.diverged = r.agent.Check()
	}
	if steps < evalAt && r.diverged == nil {
		return false, nil
	}
	return true, r.evaluate(ctx)
}

// evaluate fills the row. That of a run which has diverged has no exact scores.
func (r *run) evaluate(ctx context.Context) error {
	var estimates agent.Estimates
	if r.diverged == nil {
		estimates = r.agent.Estimates()
		if !env.AllFinite(estimates.Policy) || !env.AllFinite(estimates.Behavior) || !env.AllFinite(estimates.Values) {
			r.diverged = errors.New("its outputs overflowed: the step size or the rewards are probably too large")
		}
	}
	if r.diverged != nil {
		estimates = agent.Estimates{Policy: []float64{math.NaN()}}
	}
	r.scoredAt, r.row.filled = r.agent.Steps(), 0
	if err := r.scorer.Score(ctx, r.agent, estimates, r.row.add); err != nil {
		return err
	}
	if r.world.Bandit {
		pulls, best := r.simulator.Episodes(), r.simulator.BestPulls()
		r.row.add("exact/regret", r.simulator.Regret())
		r.row.add("exact/best_arm", float64(best-r.bestPulls)/float64(pulls-r.pulls)) // NaN at step 0
		r.pulls, r.bestPulls = pulls, best
	}
	reward, length := r.simulator.EpisodeMeans()
	r.row.add("rollout/ep_rew_mean", reward)
	r.row.add("rollout/ep_len_mean", length)
	r.row.add("rollout/episodes", float64(r.simulator.Episodes()))
	r.agent.Metrics(r.row.add)
	if r.diverged == nil {
		r.camera.observe(r.scoredAt, r.total, r.scorer, r.simulator.Visits())
	}
	return r.row.finish()
}

// state saves or restores a run that has not ended.
func (r *run) state(archive *state.Archive) {
	r.simulator.State(archive.Sub("simulator"))
	r.agent.State(archive.Sub("agent"))
	r.scorer.State(archive.Sub("scorer"))
	r.camera.snapshots.State(archive.Sub("snapshots"))
	r.row.state(archive.Sub("row"))
	state.Value(archive, "scored_at", &r.scoredAt)
	state.Value(archive, "pulls", &r.pulls)
	state.Value(archive, "best_pulls", &r.bestPulls)
	steps := r.agent.Steps()
	archive.Require("scored_at", 0 <= r.scoredAt && r.scoredAt <= steps && steps < r.total)
}

// ending returns what a run that has ended leaves behind, but for its metrics' checksum.
func (r *run) ending() (ending *results.Ending, err error) {
	ending = &results.Ending{Files: map[string][]byte{}, Run: results.Run{
		Status: results.Done, Steps: r.agent.Steps(), Optimal: results.Number(r.scorer.Truth().Start), Final: r.row.final(),
		SawReward: r.simulator.SawReward(), ReachedGoal: r.simulator.SawGoal(),
	}}
	if r.diverged != nil {
		ending.Status, ending.Cause = results.Diverged, r.diverged.Error()
	}
	signed := r.scorer.ValueErrors()
	if len(signed) <= mostValueErrors && !slices.ContainsFunc(signed, func(e float64) bool { return !(math.Abs(e) <= math.MaxFloat32) }) {
		ending.ValueErrors = appendFloat32(nil, signed...)
	}
	if len(r.camera.snapshots.Steps) > 0 {
		if ending.Files[results.SnapshotsFile], err = r.camera.snapshots.Encode(); err != nil {
			return nil, err
		}
	}
	ending.Files[results.PolicyFile], err = r.export().Encode()
	return ending, err
}

func (r *run) export() policy.File {
	if network, ok := r.agent.(agent.Exporter); ok {
		return network.Export()
	}
	estimates := r.agent.Estimates()
	return policy.Table(r.world.Observations, estimates.Policy, estimates.Values)
}
