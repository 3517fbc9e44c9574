package experiments

import (
	"context"
	"fmt"
	"math"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/exact"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// Result is a finished run in memory. Its numbers are those that Train would save.
type Result struct {
	results.Run                    // its status, final metrics, score, outcome and measures
	Curve       *results.Curve     // the rows of metrics.csv
	World       *env.World         // as it was at the end; with the arms that its seed drew, if it is a bandit
	Policy      []float64          // the one that was scored: entry state*MaxActions + action; nil if it diverged
	File        policy.File        // policy.safetensors
	Snapshots   *results.Snapshots // with no frames unless the world has a map
}

// Run trains a study of one setting and one seed in memory. It needs no folder and no working
// directory. For one run of a larger study, see Start.
func Run(ctx context.Context, study *configs.Study) (*Result, error) {
	if runs := len(study.Groups) * len(study.Seeds); runs != 1 {
		return nil, &env.InputError{Cause: fmt.Sprintf(
			"the study has %d runs, and Run takes one: call Start for each group and seed, or Train", runs)}
	}
	runner, err := Start(ctx, study.Groups[0], study.Seeds[0])
	if err != nil {
		return nil, err
	}
	return runner.Finish(ctx, study.Report)
}

// Start returns a run at step 0, which keeps its curve in memory.
func Start(ctx context.Context, group *configs.Group, seed uint64) (*Runner, error) {
	r, err := newRunner(ctx, group, seed, &commons{spacing: results.UsualSpacing})
	if err == nil {
		r.curve = &results.Curve{}
		r.write = r.curve.Append
	}
	return r, err
}

// Finish trains to the end, and judges the run by a study's report section.
func (r *Runner) Finish(ctx context.Context, rules configs.Report) (*Result, error) {
	const most = 1 << 12 // steps between two looks at the context
	for !r.Ended() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if _, err := r.Step(ctx, most); err != nil {
			return nil, err
		}
	}
	run, err := r.outcome(ctx)
	if err != nil {
		return nil, err
	}
	run.Judge(r.curve, r.group.Algorithm.Predicts(), r.group.Episodes > 0, rules)
	result := &Result{Run: run, Curve: r.curve, World: r.World(), File: r.export(), Snapshots: &r.recorder.snapshots}
	if r.diverged == nil {
		for state := range r.world.MDP.States() {
			probabilities, _, _ := r.scorer.AtState(state)
			result.Policy = append(result.Policy, probabilities...)
		}
	}
	return result, nil
}

// Ended reports whether the run has had its last evaluation, or has diverged.
func (r *Runner) Ended() bool { return r.diverged != nil || r.scored.reaches(r.end) }

// Steps returns the environment steps taken so far, and those of the whole run. Under a budget of
// episodes the second is only a bound; see Progress.
func (r *Runner) Steps() (taken, total int64) {
	if r.group.Episodes > 0 {
		return r.agent.Steps(), r.group.Steps
	}
	return r.agent.Steps(), r.end.steps
}

// Curve returns the evaluations so far. Step adds to it.
func (r *Runner) Curve() *results.Curve { return r.curve }

// Latest returns a metric as of the last evaluation, or NaN if the run has no such metric.
func (r *Runner) Latest(metric string) float64 {
	if column := r.curve.Column(metric); len(column) > 0 {
		return column[len(column)-1]
	}
	return math.NaN()
}

// Estimates returns what the agent believes now, valid until the next Step.
func (r *Runner) Estimates() agent.Estimates { return r.agent.Estimates() }

// Scorer holds the optimum, and each state's exact value as of the last evaluation. It is for reading only.
func (r *Runner) Scorer() *exact.Scorer { return r.scorer }
