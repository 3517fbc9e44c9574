package exact

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/dp"
)

// The bounds of the search for the best policy over observations that hide the state. The problem is
// NP-hard (Littman, 1994), so what it finds is a lower bound.
const (
	searchWork   = 3e8 // multiplications in all
	firstWork    = 1e9 // the same, for the first steps
	firstAscents = 30  // steps that gain nearly all that one start can
	leastAscents = 10  // steps that it takes whatever they cost
	mostAscents  = 300 // from one start
	starts       = 12
	enoughStarts = 4   // after this many, the search counts as settled
	lowestLogit  = -25 // below an observation's highest
)

// known is the best policy that a search has met.
type known struct {
	policy  []float64 // by state
	value   float64
	settled bool
}

type search struct {
	*Truth
	known
	evaluator                  *dp.Evaluator
	byState, values, occupancy []float64
	left                       int // evaluations
}

// allowedAscents returns the steps of a search, given the multiplications in one evaluation of a policy.
func allowedAscents(work float64) int {
	step := 3 * work // values, occupancy and gradient
	return max(int(searchWork/step), min(int(firstWork/step), firstAscents), leastAscents)
}

// bestByObservation climbs the exact policy gradient from several starts, the same ones every time.
func (t *Truth) bestByObservation(ctx context.Context) (known, error) {
	s := &search{
		Truth: t, evaluator: t.model.NewEvaluator(), left: allowedAscents(t.model.Work()),
		known:   known{policy: dp.Uniform(t.world.MDP), value: math.Inf(-1)},
		byState: make([]float64, len(t.Policy)), values: make([]float64, len(t.Values)),
		occupancy: make([]float64, len(t.Values)),
	}
	stream := env.NewStream(0, "best known policy")
	random := rand.New(&stream)
	averaged := t.PolicyByObservation()
	err := s.try(ctx, averaged)
	finished := 0
	for start := 0; start < starts && err == nil && s.left > 0 && !s.reachedBound(); start++ {
		logits := make([]float64, len(averaged))
		for i, p := range averaged {
			switch start {
			case 0:
				logits[i] = math.Log(p + 0.05)
			case 1: // the uniform policy
			default:
				logits[i] = 2 * random.NormFloat64()
			}
		}
		var whole bool
		if whole, err = s.ascend(ctx, logits); whole {
			finished++
		}
	}
	if s.settled = finished >= enoughStarts; s.reachedBound() {
		s.value, s.settled = t.Start, true
	}
	if errors.Is(err, dp.ErrTooSlow) {
		return s.known, nil
	}
	return s.known, err
}

func (s *search) reachedBound() bool {
	return s.value >= s.Start || s.Start-s.value <= rounding*math.Abs(s.value) && env.Finite(s.value)
}

// try evaluates a policy by observation, and keeps it if it is the best so far.
func (s *search) try(ctx context.Context, policy []float64) error {
	s.left--
	ByState(s.world, policy, s.byState)
	if err := s.evaluator.Values(ctx, s.byState, s.values); err != nil {
		return err
	}
	if value := s.evaluator.StartValue(s.values); value > s.value {
		s.value = value
		copy(s.policy, s.byState)
	}
	return nil
}

// ascend is Rprop (Riedmiller and Braun, 1993) on a table of logits. It reads only the signs of the
// gradient, so the rewards' scale and the distance to them do not matter. It reports whether it came to its end.
func (s *search) ascend(ctx context.Context, logits []float64) (whole bool, err error) {
	policy, greedy := make([]float64, len(logits)), make([]float64, len(logits))
	signs, lastSigns := make([]float64, len(logits)), make([]float64, len(logits))
	before, sizes := make([]float64, len(logits)), make([]float64, len(logits))
	steps := slices.Repeat([]float64{0.3}, len(logits))
	for ascent := 0; ascent < mostAscents && s.left > 0 && !whole; ascent++ {
		copy(before, policy)
		s.softmax(logits, policy)
		if err := s.try(ctx, policy); err != nil {
			return false, err
		}
		if finite, err := s.evaluator.Occupancy(ctx, s.occupancy); err != nil || !finite {
			return false, err
		}
		s.gradientSigns(signs, sizes)
		whole = true
		for i, sign := range signs {
			if agreement := sign * lastSigns[i]; agreement > 0 {
				steps[i] = min(steps[i]*1.2, 1)
			} else if agreement < 0 {
				steps[i] /= 2
			}
			logits[i] += sign * steps[i]
			rising := sign > 0 && policy[i] < 1e-6 // from too low for a step to show
			whole = whole && math.Abs(policy[i]-before[i]) < 1e-8 && !rising
		}
		signs, lastSigns = lastSigns, signs
	}
	whole = whole || s.left > 0
	greedyOf(greedy, policy, s.world.Observations.MaxActions)
	return whole, s.try(ctx, greedy)
}

// softmax fills policy, and holds the logits within a range from which any action can come back.
func (s *search) softmax(logits, policy []float64) {
	observations := s.world.Observations
	for observation, actions := range observations.Actions {
		first := observation * observations.MaxActions
		row, chances := logits[first:][:actions], policy[first:][:actions]
		highest, total := slices.Max(row), 0.0
		for a := range row {
			row[a] = max(row[a]-highest, lowestLogit)
			chances[a] = math.Exp(row[a])
			total += chances[a]
		}
		for a := range chances {
			chances[a] /= total
		}
	}
}

// gradientSigns fills signs with those of Σ d(s) A(s, a) over each observation's states, or 0 for mere rounding.
// It works in sizes.
func (s *search) gradientSigns(signs, sizes []float64) {
	mdp, observations := s.world.MDP, s.world.Observations
	clear(sizes)
	clear(signs)
	for _, at := range s.reachable {
		first := int(observations.Of[at]) * observations.MaxActions
		for a := 0; a < mdp.Actions(int(at)) && s.occupancy[at] > 0; a++ {
			q := s.evaluator.ActionValue(s.values, int(at), a)
			signs[first+a] += s.occupancy[at] * (q - s.values[at])
			sizes[first+a] += s.occupancy[at] * (math.Abs(q) + math.Abs(s.values[at]))
		}
	}
	for i, sum := range signs {
		if signs[i] = 0; math.Abs(sum) > 100*rounding*sizes[i] {
			signs[i] = math.Copysign(1, sum)
		}
	}
}
