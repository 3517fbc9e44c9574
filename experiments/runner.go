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
	"github.com/gridtruth/gridtruth/env/dp"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/experiments/exact"
	"github.com/gridtruth/gridtruth/experiments/measure"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// mostValueErrors bounds the signed errors that a run keeps for the report's bias against variance.
const mostValueErrors = 4096

// Runner is one run in progress: an agent, its world and its scorer. It touches no file and never
// reads the clock, and how it is cut into steps changes no result. One goroutine owns it.
type Runner struct {
	group     *configs.Group
	seed      uint64
	world     *env.World // at step 0
	timeline  env.Timeline
	truths    []*exact.Truth // by period
	simulator *env.Simulator
	agent     agent.Agent
	scorer    *exact.Scorer
	recorder  recorder
	plans     planLosses
	tally     measure.Tally
	curve     *results.Curve                                     // nil if the rows go to a file
	write     func(step int64, names []string, values []float64) // takes each row, in order
	aside     aside

	end, evalEvery moment
	checkEvery     int64 // steps

	row              row
	sample           sample
	scored           moment // of the last row; −1 steps before the first
	pulls, bestPulls int64  // of a bandit, as of the last row
	diverged         error  // the likely cause
	lacksGradient    bool   // its updates are scored, but for exact/gradient_cosine
}

func newRunner(ctx context.Context, group *configs.Group, seed uint64, shared *commons) (*Runner, error) {
	truths, err := shared.of(ctx, group)
	if err != nil {
		return nil, err
	}
	r := &Runner{group: group, seed: seed, truths: truths, end: runEnd(group), scored: moment{steps: -1}}
	r.write = func(int64, []string, []float64) {}
	r.timeline = group.World.ForSeed(seed).Timeline(group.Steps)
	r.world = r.timeline[0].World
	r.simulator, r.recorder = env.NewSimulator(r.world, seed), newRecorder(r.world)
	r.simulator.Follow(r.timeline)
	if r.scorer, err = exact.NewScorer(ctx, r.world, truths[0], group.EvalEvery.Update); err != nil {
		return nil, err
	}
	r.truths[0] = r.scorer.Truth() // a bandit's is its own
	setup := agent.Setup{
		Task: group.Task(), Simulator: r.simulator, Seed: seed, KeepGradient: group.EvalEvery.Update,
		Optimal: func() []float64 { return r.scorer.Truth().PolicyByObservation() },
		Idle:    shared.idle,
	}
	if group.Plan.Oracle != "" {
		setup.Model = func(steps int64) *dp.Model { return r.truths[r.timeline.At(steps)].Model() }
	}
	if r.agent, err = group.Agent.New(setup); err != nil {
		return nil, err
	}
	r.lacksGradient = !group.Algorithm.Predicts() && r.scorer.FollowUpdates(r.agent)

	r.evalEvery = evaluationInterval(group, truths[0], scoringBudget(group, r.agent, shared.spacing))
	// Looking for divergence reads every weight: cheap beside a rollout, but not beside one step.
	const shortestRollout, leastCheckEvery = 128, 1 << 14
	if r.checkEvery = stepsPerUpdate(group); r.checkEvery < shortestRollout {
		r.checkEvery = max(group.Plan.Bytes, leastCheckEvery)
	}
	return r, nil
}

// Step trains for about the given steps, or until the next evaluation or look for divergence if that
// is sooner; an agent stops only between updates. It reports whether it evaluated. The first call
// only evaluates, and a call after the end does nothing.
func (r *Runner) Step(ctx context.Context, most int64) (evaluated bool, err error) {
	if r.Ended() {
		return false, nil
	}
	if r.aside.finished() {
		if err := r.settle(); err != nil {
			return false, err
		}
	}
	if most < 1 || r.tally.WantsUpdates() {
		most = 1
	}
	first, steps := r.scored.steps < 0, r.agent.Steps()
	evalAt, checkAt := moment{}, nextMultiple(steps, r.checkEvery)
	if !first {
		evalAt = r.scored.next(r.evalEvery, r.end)
		if !r.advance(moment{steps + min(evalAt.steps-steps, checkAt-steps, most), evalAt.episodes}) {
			return false, errors.New("the agent's Advance took no step")
		}
	}
	if first || r.tally.WantsUpdates() {
		r.tally.Update(r.agent.Metrics)
	}
	due := r.now().reaches(evalAt)
	if due || r.agent.Steps() >= checkAt {
		r.diverged = r.agent.Check()
	}
	if !due && r.diverged == nil {
		return false, nil
	}
	return true, r.evaluate(ctx)
}

// state saves or restores a run that has not ended, and is not being scored.
func (r *Runner) state(archive *state.Archive) {
	r.simulator.State(archive.Sub("simulator"))
	r.agent.State(archive.Sub("agent"))
	state.Value(archive, "scored_at", &r.scored.steps)
	if !archive.Restoring() || archive.Has("scored_episodes") {
		state.Value(archive, "scored_episodes", &r.scored.episodes)
	}
	if archive.Restoring() {
		r.scoreAt(max(r.scored.steps, 0))
	}
	r.scorer.State(archive.Sub("scorer"))
	r.recorder.snapshots.State(archive.Sub("snapshots"))
	r.plans.state(archive.Sub("plans"))
	r.tally.State(archive.Sub("tally"))
	r.row.state(archive.Sub("row"))
	state.Value(archive, "pulls", &r.pulls)
	state.Value(archive, "best_pulls", &r.bestPulls)
	now := r.now()
	archive.Require("scored_at", 0 <= r.scored.steps && r.scored.steps <= now.steps && !now.reaches(r.end))
	archive.Require("scored_episodes", 0 <= r.scored.episodes && r.scored.episodes <= now.episodes)
}

// outcome returns how a run that has ended did, before it is judged.
func (r *Runner) outcome(ctx context.Context) (run results.Run, err error) {
	run = results.Run{
		Variant: r.group.Variant, Settings: r.group.Settings, Seed: r.seed, Status: results.Done,
		Steps: r.agent.Steps(),
		Final: r.row.final(), Tallies: r.tally.Means(r.simulator),
		SawReward: r.simulator.SawReward(), ReachedGoal: r.simulator.SawGoal(),
	}
	if r.diverged != nil {
		run.Status, run.Cause = results.Diverged, r.diverged.Error()
	}
	if run.Yardstick, err = r.yardstick(ctx); err == nil {
		run.Optimal = results.Number(run.Yardstick.Optimal)
	}
	return run, err
}

// ending returns what a run that has ended leaves behind, but for its metrics' checksum.
func (r *Runner) ending(ctx context.Context) (ending *results.Ending, err error) {
	ending = &results.Ending{Files: map[string][]byte{}, PlanLosses: r.plans.points()}
	if ending.Run, err = r.outcome(ctx); err != nil {
		return nil, err
	}
	overflows := func(e float64) bool { return !(math.Abs(e) <= math.MaxFloat32) }
	signed := r.scorer.ValueErrors()
	if len(signed) <= mostValueErrors && !slices.ContainsFunc(signed, overflows) {
		ending.ValueErrors = appendFloat32(nil, signed...)
	}
	if len(r.recorder.snapshots.Steps) > 0 {
		if ending.Files[results.SnapshotsFile], err = r.recorder.snapshots.Encode(); err != nil {
			return nil, err
		}
	}
	if worst := r.scorer.WorstUpdate(); len(worst.ByState) > 0 {
		if ending.Files[results.WorstUpdateFile], err = results.EncodeWorstUpdate(worst); err != nil {
			return nil, err
		}
	}
	ending.Files[results.PolicyFile], err = r.export().Encode()
	return ending, err
}

func (r *Runner) export() policy.File {
	if network, ok := r.agent.(agent.Exporter); ok {
		return network.Export()
	}
	estimates := r.agent.Estimates()
	return policy.Table(r.world.Observations, estimates.Policy, estimates.Values)
}
