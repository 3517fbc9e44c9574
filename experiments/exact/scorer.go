package exact

import (
	"context"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/dp"
	"github.com/gridtruth/gridtruth/env/state"
)

// Scorer scores one run. One goroutine owns it. A score depends on the agent alone, never on
// when it was last scored, but for the metrics that compare two updates.
type Scorer struct {
	truth      *Truth
	evaluator  *dp.Evaluator
	test       *Scorer // of the held-out levels
	perUpdate  bool
	noGradient bool // see FollowUpdates
	last       lastUpdate
	account    *account // nil unless updates are accounted for
	latest     scores

	policy, values     []float64 // by state: the scored policy and its values
	other, otherValues []float64 // its greedy form, and then the policy that explores
	errors             []float64
	learned, target    []float64 // of one state
	worseFirst         float64
}

// NewScorer returns the scorer of a run in a world that World.ForSeed gave. The truth is that of the
// shared world. With perUpdate, Score must be called at the start and once after every update.
func NewScorer(ctx context.Context, world *env.World, truth *Truth, perUpdate bool) (*Scorer, error) {
	if world != truth.world { // the run has arms of its own
		var err error
		if truth, err = Optimum(ctx, world, truth.model.Gamma); err != nil {
			return nil, err
		}
	}
	s := newScorer(truth)
	s.perUpdate, s.other, s.otherValues = perUpdate, make([]float64, len(s.policy)), make([]float64, len(s.values))
	if truth.Test != nil {
		s.test = newScorer(truth.Test)
	}
	return s, nil
}

func newScorer(t *Truth) *Scorer {
	return &Scorer{
		truth: t, evaluator: t.model.NewEvaluator(),
		policy: make([]float64, len(t.Policy)), values: make([]float64, len(t.Values)),
	}
}

// Truth returns the run's own optimum. Under drift it is that of the arms as they are now.
func (s *Scorer) Truth() *Truth {
	if s.truth.world.Drift > 0 {
		s.truth.followArms()
	}
	return s.truth
}

// scores are the metrics of one call, NaN where there is none.
type scores struct {
	value, greedy, behavior float64
	episode, test           dp.Episode
	greedyReturn            float64
	rms, worst              float64
	testValue               float64
	update                  updateScores
	model                   modelErrors

	hasPolicy, hasUpdate, hasModel bool
}

// Score reports the exact/ metrics: for one agent, the same names in the same order at every call,
// with NaN for one that has no value. The estimates are the agent's present ones.
func (s *Scorer) Score(
	ctx context.Context, learner agent.Agent, estimates agent.Estimates, report func(name string, value float64),
) error {
	if err := s.Begin(ctx, learner, estimates); err != nil {
		return err
	}
	return s.Finish(ctx, estimates, report)
}

// Begin is the part of Score that needs the agent.
func (s *Scorer) Begin(ctx context.Context, learner agent.Agent, estimates agent.Estimates) (err error) {
	truth, r, none := s.Truth(), &s.latest, math.NaN()
	policyGradient := s.gradientOf(learner)
	noEpisode := dp.Episode{Return: none, Length: none, Success: none}
	*r = scores{
		value: none, greedy: none, behavior: none, episode: noEpisode, test: noEpisode, greedyReturn: none,
		rms: none, worst: none, testValue: none, update: noUpdate, hasUpdate: policyGradient != nil,
		hasPolicy: !slices.ContainsFunc(estimates.Policy, math.IsNaN) &&
			!slices.ContainsFunc(estimates.Behavior, math.IsNaN),
	}
	s.errors, s.worseFirst = s.errors[:0], none
	if r.hasPolicy && r.hasUpdate {
		if err := s.solve(ctx, estimates); err != nil {
			return err
		}
		r.update, err = s.compare(ctx, policyGradient, r.value)
	}
	if modeler, ok := learner.(agent.Modeler); ok {
		r.model, r.hasModel = truth.modelErrors(modeler.Model()), true
	}
	return err
}

// Finish is the rest of Score, on the same estimates or a copy. It does not touch the agent, which may
// train meanwhile unless that makes a bandit's arms drift.
func (s *Scorer) Finish(
	ctx context.Context, estimates agent.Estimates, report func(name string, value float64),
) error {
	truth, r := s.truth, &s.latest
	if r.hasPolicy {
		if err := s.measure(ctx, estimates); err != nil {
			return err
		}
	}
	report("exact/value", r.value)
	report("exact/gap", gap(truth.Optimal(), truth.judged(r.value, r.episode)))
	report("exact/greedy_value", r.greedy)
	report("exact/behavior_value", r.behavior)
	report("exact/return", r.episode.Return)
	if truth.byReturn() {
		report("exact/greedy_return", r.greedyReturn)
	}
	report("exact/length", r.episode.Length)
	report("exact/success", r.episode.Success)
	report("exact/value_error", r.rms)
	report("exact/value_error_max", r.worst)
	if s.test != nil {
		report("exact/test_value", r.testValue)
		report("exact/test_gap", gap(truth.Test.Optimal(), truth.judged(r.testValue, r.test)))
		report("exact/test_success", r.test.Success)
		if truth.byReturn() {
			report("exact/test_return", r.test.Return)
		}
	}
	if r.hasModel {
		r.model.report(report)
	}
	if r.hasUpdate {
		r.update.report(report)
	}
	if s.account != nil {
		r.update.parts.report(report)
	}
	return nil
}

// gap is never negative: a policy can pass the optimum only by the solver's error.
func gap(optimal, value float64) float64 { return max(optimal-value, 0) }

// solve finds the scored policy's values.
func (s *Scorer) solve(ctx context.Context, estimates agent.Estimates) (err error) {
	if s.last.outdated {
		if err := s.rejudgeLast(ctx); err != nil {
			return err
		}
	}
	ByState(s.truth.world, estimates.Policy, s.policy)
	s.latest.value, err = s.valueOf(ctx, s.policy, s.values)
	return err
}

func (s *Scorer) measure(ctx context.Context, estimates agent.Estimates) (err error) {
	world, r := s.truth.world, &s.latest
	if !r.hasUpdate { // or Begin has solved it
		if err := s.solve(ctx, estimates); err != nil {
			return err
		}
	}
	if r.episode, err = s.evaluator.Episode(ctx, s.policy, world.MaxSteps); err != nil {
		return err
	}
	r.greedy, r.greedyReturn = r.value, r.episode.Return
	if greedyOf(s.other, s.policy, world.MDP.MaxActions) {
		if r.greedy, err = s.valueOf(ctx, s.other, s.otherValues); err != nil {
			return err
		}
		if s.truth.byReturn() {
			episode, err := s.evaluator.Episode(ctx, s.other, world.MaxSteps)
			if err != nil {
				return err
			}
			r.greedyReturn = episode.Return
		}
	}
	if estimates.Behavior != nil {
		ByState(world, estimates.Behavior, s.other)
		if r.behavior, err = s.valueOf(ctx, s.other, s.otherValues); err != nil {
			return err
		}
		s.worseFirst = s.truth.worseFirstAction(s.other)
	} else if !estimates.BehaviorUnknown {
		r.behavior, s.worseFirst = r.value, s.truth.worseFirstAction(s.policy)
	}
	if estimates.Target != agent.NoTarget {
		r.rms, r.worst = s.valueError(estimates)
	}
	if t := s.test; t != nil {
		ByState(t.truth.world, estimates.Policy, t.policy)
		if r.testValue, err = t.valueOf(ctx, t.policy, t.values); err != nil {
			return err
		}
		r.test, err = t.evaluator.Episode(ctx, t.policy, t.truth.world.MaxSteps)
	}
	return err
}

func (s *Scorer) valueOf(ctx context.Context, policy, values []float64) (float64, error) {
	err := s.evaluator.Values(ctx, policy, values)
	return s.evaluator.StartValue(values), err
}

// greedyOf splits each row of greedy evenly among a policy's likeliest actions, and reports
// whether that makes another policy.
func greedyOf(greedy, rows []float64, width int) (differs bool) {
	for first := 0; first < len(rows); first += width {
		policy.Greedy(greedy[first:][:width], rows[first:][:width])
	}
	for entry, p := range rows {
		if p > 0 && greedy[entry] == 0 {
			return true
		}
	}
	return false
}

// valueError fills s.errors and returns their RMS and sup norms.
func (s *Scorer) valueError(estimates agent.Estimates) (rms, worst float64) {
	for _, at := range s.truth.reachable {
		s.learned, s.target = s.Belief(estimates, int(at), s.learned[:0], s.target[:0])
		learned := s.learned
		if estimates.Target != agent.VOfPolicy {
			learned = learned[:s.truth.world.MDP.Actions(int(at))]
		}
		for i := range learned {
			s.errors = append(s.errors, learned[i]-s.target[i])
		}
	}
	for _, e := range s.errors {
		worst = max(worst, math.Abs(e))
	}
	if worst == 0 || !env.Finite(worst) {
		return worst, worst
	}
	for _, e := range s.errors {
		rms += (e / worst) * (e / worst) // a diverging estimate's own square would overflow
	}
	return worst * math.Sqrt(rms/float64(len(s.errors))), worst
}

// ValueErrors returns estimate − target for each entry behind the last exact/value_error,
// in the order of states and actions. It is valid until the next Score.
func (s *Scorer) ValueErrors() []float64 { return s.errors }

// WorseFirstAction returns the chance, as of the last Score, that the policy that explores begins an
// episode with an action that is not optimal. It is NaN if that policy is unknown.
func (s *Scorer) WorseFirstAction() float64 { return s.worseFirst }

func (t *Truth) worseFirstAction(policy []float64) (chance float64) {
	mdp := t.world.MDP
	for at, start := range mdp.Start {
		if start == 0 {
			continue
		}
		row := t.Q[at*mdp.MaxActions:][:mdp.Actions(at)]
		tied := slices.Max(row) - dp.Tolerance*dp.Scale(row)
		for a, q := range row {
			if q < tied {
				chance += start * policy[at*mdp.MaxActions+a]
			}
		}
	}
	return min(chance, 1)
}

// AtState describes one state as of the last Score: the scored policy's row, valid until the next
// Score; its value; and V* − Σ π Q*, which is what its action there loses against the best one.
func (s *Scorer) AtState(at int) (policy []float64, value, actionGap float64) {
	width := s.truth.world.MDP.MaxActions
	policy = s.policy[at*width:][:width]
	for a, p := range policy {
		if q := s.truth.Q[at*width+a]; p > 0 && q != s.truth.Values[at] {
			actionGap += p * gap(s.truth.Values[at], q)
		}
	}
	return policy, s.values[at], actionGap
}

// State saves or restores what the next update will be compared with.
func (s *Scorer) State(archive *state.Archive) {
	if s.perUpdate {
		s.last.state(archive, len(s.values), len(s.policy))
		// A run of format 1 that began without the scores of its updates goes on without their columns.
		s.noGradient = s.noGradient && (!archive.Restoring() || len(s.last.occupancy) > 0)
		if s.account != nil && !s.account.state(archive.Sub("account"), len(s.values)) {
			s.account = nil
		}
	}
}
