package experiments

import (
	"context"
	"errors"
	"math"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/env"
)

// sample is what a row takes from the agent and the simulator. It waits here for the row's exact scores.
type sample struct {
	estimates agent.Estimates
	visits    []int64
	names     []string // of the columns that follow the scorer's
	values    []float64
	previous  moment // of the row before
	diverged  bool
}

func (s *sample) add(name string, value float64) {
	s.names, s.values = append(s.names, name), append(s.values, value)
}

// evaluate makes a row, or hands it to an idle core until settle. That of a run which has diverged has no exact scores.
func (r *Runner) evaluate(ctx context.Context) error {
	estimates := r.finiteEstimates()
	if err := r.settle(); err != nil {
		return err
	}
	s := &r.sample
	s.estimates, s.visits, s.previous, s.diverged = estimates, r.simulator.Visits(), r.scored, r.diverged != nil
	r.scored, r.row.filled = r.now(), 0
	r.scoreAt(r.scored.steps)
	if err := r.scorer.Begin(ctx, r.agent, estimates); err != nil {
		return err
	}
	r.sampleMetrics()
	if r.scoreAside(ctx) {
		if _, plans := r.agent.(agent.Modeler); plans && r.opensSlot(s.previous, mostFrames) {
			return r.settle() // notePlan needs the agent's model as it is now
		}
		return nil
	}
	if err := r.scorer.Finish(ctx, estimates, r.row.add); err != nil {
		return err
	}
	return r.closeRow()
}

// finiteEstimates returns the agent's, or a policy of NaN if the run has diverged or they show that it has.
func (r *Runner) finiteEstimates() agent.Estimates {
	if r.diverged == nil {
		e := r.agent.Estimates()
		if env.AllFinite(e.Policy) && env.AllFinite(e.Behavior) && env.AllFinite(e.Values) {
			return e
		}
		r.diverged = errors.New("its outputs overflowed: the step size or the rewards are probably too large")
	}
	return agent.Estimates{Policy: []float64{math.NaN()}}
}

func (r *Runner) sampleMetrics() {
	s := &r.sample
	s.names, s.values = s.names[:0], s.values[:0]
	if r.world.Bandit {
		pulls, best := r.simulator.Episodes(), r.simulator.BestPulls()
		s.add("exact/regret", r.simulator.Regret())
		s.add("exact/best_arm", float64(best-r.bestPulls)/float64(pulls-r.pulls)) // NaN at step 0
		r.pulls, r.bestPulls = pulls, best
	}
	reward, length := r.simulator.EpisodeMeans()
	s.add("rollout/ep_rew_mean", reward)
	s.add("rollout/ep_len_mean", length)
	s.add("rollout/episodes", float64(r.simulator.Episodes()))
	if len(r.group.World.Changes) > 0 {
		s.add("rollout/total_reward", r.simulator.TotalReward())
	}
	r.agent.Metrics(s.add)
}

// closeRow joins the sample to its exact scores, and writes the row. The run may have trained on since the sample.
func (r *Runner) closeRow() error {
	s := &r.sample
	for i, name := range s.names {
		r.row.add(name, s.values[i])
	}
	r.tally.Evaluation(r.scored.episodes, r.scorer.WorseFirstAction())
	if !s.diverged {
		if r.opensSlot(s.previous, r.recorder.frames) {
			r.recorder.observe(r.scored.steps, r.scorer, s.estimates, s.visits)
		}
		if r.opensSlot(s.previous, mostFrames) {
			r.notePlan(s.estimates)
		}
	}
	if err := r.row.finish(); err != nil {
		return err
	}
	r.write(r.scored.steps, r.row.names, r.row.values)
	return nil
}
