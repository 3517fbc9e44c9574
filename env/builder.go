package env

import (
	"fmt"
	"math"
	"slices"
)

// sumTolerance is how far from 1 probabilities may sum. It admits float32's rounding, not 3 × 0.333.
const sumTolerance = 1e-6

// Builder makes an MDP row by row: AddState, then for each of its actions AddAction and
// that action's outcomes. The zero value is ready to use.
type Builder struct {
	firstPair    []int32
	firstOutcome []int32
	outcomes     []Outcome
	noise        []float64 // by outcome, as far as the last noisy one
}

// RowError is a fault in one state of a table. It wraps an InputError.
type RowError struct {
	State  int
	Action int // −1 if the fault is in no one action
	Cause  string
}

func (e *RowError) Error() string {
	if e.Action < 0 {
		return fmt.Sprintf("state %d: %s", e.State, e.Cause)
	}
	return fmt.Sprintf("state %d, action %d: %s", e.State, e.Action, e.Cause)
}

func (e *RowError) Unwrap() error { return Invalid("", e.Error()) }

// Grow makes room for that many more states, state–action pairs and outcomes.
func (b *Builder) Grow(states, pairs, outcomes int) {
	b.firstPair = slices.Grow(b.firstPair, states+1)
	b.firstOutcome = slices.Grow(b.firstOutcome, pairs+1)
	b.outcomes = slices.Grow(b.outcomes, outcomes)
}

// AddState begins the next state.
func (b *Builder) AddState() { b.firstPair = append(b.firstPair, int32(len(b.firstOutcome))) }

// AddAction begins the next action of the last state.
func (b *Builder) AddAction() {
	if len(b.firstPair) == 0 {
		panic("env: AddAction before AddState")
	}
	b.firstOutcome = append(b.firstOutcome, int32(len(b.outcomes)))
}

// Add gives the last action an outcome. One with probability 0 is left out.
func (b *Builder) Add(outcome Outcome) {
	if len(b.firstOutcome) == 0 || int(b.firstPair[len(b.firstPair)-1]) == len(b.firstOutcome) {
		panic("env: Add before AddAction")
	}
	if outcome.Prob != 0 {
		b.outcomes = append(b.outcomes, outcome)
	}
}

// AddNoisy adds an outcome whose reward has Gaussian noise of the given standard deviation.
func (b *Builder) AddNoisy(outcome Outcome, deviation float64) {
	b.Add(outcome)
	if outcome.Prob != 0 && deviation != 0 {
		b.padNoise()
		b.noise[len(b.noise)-1] = deviation
	}
}

func (b *Builder) padNoise() {
	b.noise = append(b.noise, make([]float64, len(b.outcomes)-len(b.noise))...)
}

// Build checks the table and returns it, leaving the builder empty. The MDP keeps start, the
// probability of beginning in each state. Probabilities that sum to within 1e-6 of 1 are scaled
// to sum to 1. The error is a *RowError, or an *InputError whose key is "start" or empty.
func (b *Builder) Build(start []float64) (*MDP, error) {
	if b.noise != nil {
		b.padNoise()
	}
	states := len(b.firstPair)
	m := &MDP{
		Start:        start,
		FirstPair:    append(b.firstPair, int32(len(b.firstOutcome))),
		FirstOutcome: append(b.firstOutcome, int32(len(b.outcomes))),
		Outcomes:     b.outcomes,
		Noise:        b.noise,
	}
	*b = Builder{}
	for state := range states {
		m.MaxActions = max(m.MaxActions, m.Actions(state))
	}
	if err := CheckSize(states, m.MaxActions, len(m.Outcomes)); err != nil {
		return nil, err
	}
	for state := range states {
		if m.Actions(state) == 0 {
			return nil, &RowError{State: state, Action: -1, Cause: "it has no actions"}
		}
		for action := range m.Actions(state) {
			if cause := m.checkRow(int(m.FirstPair[state])+action, states); cause != "" {
				return nil, &RowError{State: state, Action: action, Cause: cause}
			}
		}
	}
	if cause := checkStart(start, states); cause != "" {
		return nil, Invalid("start", cause)
	}
	return m, nil
}

// CheckSize refuses a table that is empty or past the limits. Actions is the most in any state.
func CheckSize(states, actions, outcomes int) error {
	switch {
	case states == 0:
		return Invalid("", "the world has no states")
	case states > MaxStates:
		return Invalid("", fmt.Sprintf("the world has %d states; the limit is %d", states, MaxStates))
	case actions > MaxPairs/states:
		return Invalid("", fmt.Sprintf("the world has %d states of up to %d actions; the limit on their product is %d",
			states, actions, MaxPairs))
	case outcomes > MaxOutcomes:
		return Invalid("", fmt.Sprintf("the world has %d transitions; the limit is %d", outcomes, MaxOutcomes))
	}
	return nil
}

// checkRow normalises a pair's outcomes and notes its goals, or returns what is wrong with it.
func (m *MDP) checkRow(pair, states int) (cause string) {
	first := int(m.FirstOutcome[pair])
	row := m.Outcomes[first:m.FirstOutcome[pair+1]]
	sum := 0.0
	for i := range row {
		switch outcome := &row[i]; {
		case !(outcome.Prob > 0):
			return fmt.Sprintf("%v is not a probability", outcome.Prob)
		case uint(outcome.Next) >= uint(states):
			return fmt.Sprintf("the successor %d is out of range: states are 0 to %d", outcome.Next, states-1)
		case !(math.Abs(outcome.Reward) <= MaxReward):
			return fmt.Sprintf("the reward %v is not within ±%g", outcome.Reward, MaxReward)
		case m.Noise != nil && !(m.Noise[first+i] >= 0 && m.Noise[first+i] <= MaxReward):
			return fmt.Sprintf("the noise %v is not from 0 to %g", m.Noise[first+i], MaxReward)
		}
		sum += row[i].Prob
		m.HasGoals = m.HasGoals || row[i].Goal
	}
	if !(math.Abs(sum-1) <= sumTolerance) {
		return fmt.Sprintf("the probabilities sum to %.9g, not 1", sum)
	}
	if sum != 1 {
		for i := range row {
			row[i].Prob /= sum
		}
	}
	return ""
}

// checkStart normalises a start distribution, or returns what is wrong with it.
func checkStart(start []float64, states int) (cause string) {
	if len(start) != states {
		return fmt.Sprintf("%d probabilities for %d states", len(start), states)
	}
	sum := 0.0
	for state, prob := range start {
		if !(prob >= 0) {
			return fmt.Sprintf("state %d has the probability %v", state, prob)
		}
		sum += prob
	}
	if !(math.Abs(sum-1) <= sumTolerance) {
		return fmt.Sprintf("the probabilities sum to %.9g, not 1", sum)
	}
	for state := range start {
		start[state] /= sum
	}
	return ""
}
