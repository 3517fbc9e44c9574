package exact

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/dp"
)

// rounding is about the error of a value that elimination gave, as a share of the rewards that add up to it.
const rounding = 1e-14

// Yardstick is the two values of the start between which a world's runs are scored.
type Yardstick struct {
	// Floor is the value of doing nothing useful: the better of the uniform policy and the best policy
	// that avoids every goal, among those below Best. It is NaN where there is nothing to gain.
	Floor float64
	// Best is the most that a policy over the world's observations is known to earn. It is below
	// Optimal only where states look alike.
	Best, Optimal float64
	Success       float64 // the chance that the best policy reaches a goal in time; NaN without goals

	Unsettled bool // the search for Best was cut short, so a policy may well earn more
	Drifts    bool // the arms drift, and this holds only for the end of the run
	// ByReturn says that these are returns, as they are where the reward decays. Then there is no search
	// for Best: it is Optimal, an upper bound.
	ByReturn bool

	Faint *Faint // nil unless the goal is too far off to show in a value

	Before []Former // of a run whose world changed: those of its earlier worlds, in order
}

// Faint is what scores a run where the floor and the best differ by less than a value's error.
type Faint struct {
	Error  float64 `json:"error"`  // of a value
	Length float64 `json:"length"` // of the best policy's episodes
	Gamma  float64 `json:"gamma"`
}

// Metric names what the yardstick measures.
func (y Yardstick) Metric() string {
	if y.ByReturn {
		return "exact/return"
	}
	return "exact/value"
}

// HasGain reports whether there is anything to gain, and so a score.
func (y Yardstick) HasGain() bool { return y.Floor < y.Best || y.Faint != nil }

// Score places a value between the floor, 0, and the best, 1. It is NaN if there is nothing to gain.
// The policy's success and episode length matter only for a faint goal.
func (y Yardstick) Score(value, success, length float64) float64 {
	if y.Faint != nil {
		return y.faintScore(value, success, length)
	}
	gain := y.Best - y.Floor
	slack := dp.Tolerance*gain + rounding*math.Abs(y.Best) // what the solver cannot tell apart
	switch {
	case !y.HasGain() || math.IsNaN(value):
		return math.NaN()
	case value >= y.Best:
		return 1
	case math.IsInf(gain, 1) || value <= y.Floor+slack:
		return 0
	case value >= y.Best-slack:
		return 1
	}
	return (value - y.Floor) / gain
}

// faintScore takes the share of the goal's discounted worth that a policy earns: each step more than the best
// policy's costs a factor of γ. That is exact for a certain path with one reward on every step, and otherwise an
// estimate. Fewer steps count as more, since they lead to a lesser end.
func (y Yardstick) faintScore(value, success, length float64) float64 {
	if value < y.Floor-y.Faint.Error {
		return 0
	}
	score := success / y.Success * math.Pow(y.Faint.Gamma, math.Abs(length-y.Faint.Length))
	switch slack := dp.Tolerance * y.Faint.Length; {
	case score <= dp.Tolerance:
		return 0
	case score >= 1-slack:
		return 1
	}
	return score
}

// Yardstick returns the world's. It is found once, unless the world drifts.
func (t *Truth) Yardstick(ctx context.Context) (*Yardstick, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.yardstick != nil && !t.yardstick.Drifts {
		return t.yardstick, nil
	}
	if t.byReturn() {
		return t.returnYardstick(ctx)
	}
	y := &Yardstick{Best: t.Start, Optimal: t.Start, Drifts: t.world.Drift > 0}
	best := t.model.BreakTies(t.Solution)
	if t.world.Aliased() {
		found, err := t.bestByObservation(ctx)
		if err != nil {
			return nil, err
		}
		best, y.Best, y.Unsettled = found.policy, found.value, !found.settled
	}
	var err error
	if y.Success, err = t.model.NewEvaluator().Success(ctx, best, t.world.MaxSteps); err != nil {
		return nil, err
	}
	floor, blur, err := t.floor(ctx, y.Best, best)
	if err != nil && !errors.Is(err, dp.ErrTooSlow) {
		return nil, err
	}
	switch y.Floor = floor; {
	case blur > 0 && y.Success > 0:
		episode, err := t.model.NewEvaluator().Episode(ctx, best, t.world.MaxSteps)
		if err != nil {
			return nil, err
		}
		y.Success, y.Faint = episode.Success, &Faint{Error: blur, Length: episode.Length, Gamma: t.model.Gamma}
	case blur > 0:
		y.Floor = math.NaN()
	}
	t.yardstick = y
	return y, nil
}

// returnYardstick has the uniform policy for its floor, since one that avoids every goal earns nothing.
func (t *Truth) returnYardstick(ctx context.Context) (*Yardstick, error) {
	uniform, err := t.model.NewEvaluator().Episode(ctx, dp.Uniform(t.world.MDP), t.world.MaxSteps)
	if err != nil {
		return nil, err
	}
	best := t.soonest
	t.yardstick = &Yardstick{
		Floor: uniform.Return, Best: best.Return, Optimal: best.Return, Success: best.Success, ByReturn: true,
	}
	if !t.yardstick.HasGain() {
		t.yardstick.Floor = math.NaN()
	}
	return t.yardstick, nil
}

// Yardstick returns that of the run's own world, as it is now.
func (s *Scorer) Yardstick(ctx context.Context) (*Yardstick, error) { return s.Truth().Yardstick(ctx) }

// idler is a way of doing nothing useful.
type idler struct {
	model *dp.Model
	*dp.Solution
	given []float64 // its policy; nil if it does the best that its model allows
}

// floor returns NaN if there is none. Where the values' error hides what the best policy gains on it, that is blur.
func (t *Truth) floor(ctx context.Context, best float64, bestPolicy []float64) (floor, blur float64, err error) {
	none := math.NaN()
	if !(best > math.Inf(-1)) {
		return none, 0, nil
	}
	idlers, err := t.idlers(ctx)
	if err != nil {
		return none, 0, err
	}
	bestError, err := startError(ctx, t.model, bestPolicy, best, t.Values)
	if err != nil {
		return none, 0, err
	}
	if t.model.Iterates() {
		bestError += dp.Tolerance / 10 * dp.Scale(t.Values)
	}
	// A time limit shorter than the best policy's episode can charge less than that pays. Then it is doubled.
	for limit, charged := t.world.MaxSteps, true; charged && limit > 0; limit *= 2 {
		floor, charged = math.Inf(-1), false
		for _, idle := range idlers {
			value := idle.Start
			margin, err := startError(ctx, idle.model, idle.Policy, value, idle.Values)
			if math.IsInf(value, -1) && err == nil {
				value, err = idle.model.Within(ctx, idle.given, limit)
				charged = true
			}
			if err != nil {
				return none, 0, err
			}
			solverError := bestError
			if idle.given == nil && idle.model.Iterates() {
				solverError = max(bestError, idle.Bound) // its values may be far larger than the optimum's
			}
			const sure = 100 // times the error, so that a score has about two true digits
			switch blur = sure * (margin + solverError + rounding*math.Abs(value)); {
			case best-value > blur:
				floor = max(floor, value)
			case idle.given == nil && best == t.Start && t.gainsOn(idle):
				// The goal is too far off to show in the start's value. Measured from any lower
				// floor, a policy that never gets there would pass for the best.
				return min(value, best), max(blur, math.SmallestNonzeroFloat64), nil
			}
		}
		if env.Finite(floor) {
			return floor, 0, nil
		}
	}
	return none, 0, nil
}

// idlers returns the uniform policy and, if there is one, the best that avoids every goal.
func (t *Truth) idlers(ctx context.Context) ([]idler, error) {
	mdp := t.model.MDP
	uniform, err := t.model.Evaluate(ctx, dp.Uniform(mdp))
	if err != nil {
		return nil, err
	}
	uniform.Q = nil // only an idler that chooses is asked for it
	idlers := []idler{{t.model, uniform, uniform.Policy}}
	without := dp.Avoiding(mdp, func(o env.Outcome) bool { return o.Goal || !mdp.HasGoals && o.Terminated })
	if without == nil || slices.Equal(without.Outcomes, mdp.Outcomes) {
		return idlers, nil
	}
	model, err := dp.NewModel(ctx, without, t.model.Gamma)
	if err != nil {
		return nil, err
	}
	avoiding, err := model.QuickOptimal(ctx)
	return append(idlers, idler{model, avoiding, nil}), err
}

// startError estimates the error in a policy's value of the start, given values of about its own.
func startError(ctx context.Context, m *dp.Model, policy []float64, start float64, values []float64) (float64, error) {
	size, err := m.Turnover(ctx, policy, start)
	if !env.Finite(size) {
		size = dp.Scale(values)
	}
	return rounding * size, err
}

// gainsOn reports whether the optimum is above an idler's value at some state that the idler can get
// to at no loss. Then it is above it at the start too, however little.
func (t *Truth) gainsOn(idle idler) bool {
	mdp, unclear := idle.model.MDP, 0.0
	if idle.model.Iterates() { // then actions that tie differ by the values' error
		unclear = 2 * idle.Bound
	}
	below := func(a, b float64) bool { return b-a > max(dp.Tolerance*math.Abs(b), unclear) }
	seen := make([]bool, mdp.States())
	var queue []int
	for s, p := range mdp.Start {
		if seen[s] = p > 0; seen[s] {
			queue = append(queue, s)
		}
	}
	margin := max(dp.Tolerance*dp.Scale(t.Values), unclear)
	for head := 0; head < len(queue) && t.model.Gamma > 0 && env.Finite(idle.Start); head++ {
		s := queue[head]
		if t.Values[s]-idle.Values[s] > margin {
			return true
		}
		for a := range mdp.Actions(s) {
			if below(idle.Q[s*mdp.MaxActions+a], idle.Values[s]) {
				continue
			}
			for _, o := range mdp.Row(s, a) {
				if !o.Terminated && !seen[o.Next] {
					seen[o.Next], queue = true, append(queue, int(o.Next))
				}
			}
		}
	}
	return false
}
