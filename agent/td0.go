package agent

// TD0 is one-step temporal-difference prediction (Sutton and Barto, 2018, sections 6.1, 9.3 and 11.1):
//
//	w ← w + α·ρ·(r + γ·V(s′) − V(s))·∇V(s)
//
// ρ is policy(a|s) / behavior(a|s), and 1 without a behavior. V(s′) is 0 after an end, but not
// after a time limit. The default α is 1/n^0.6 for a table, linear 0.05 to 0 for a linear
// function, and linear 1e-3 to 0 for a network, which takes a step of Adam on every sample.
type TD0 struct {
	PredictionSettings `yaml:",inline"`
}

// NewTD0 returns the defaults: a table for the uniform policy.
func NewTD0() *TD0 { return &TD0{predictionDefaults()} }

// New implements Settings.
func (s *TD0) New(setup Setup) (Agent, error) {
	p, err := s.newPredictor(setup, defaultRates{"1/n^0.6", "linear 0.05 to 0", "linear 1e-3 to 0"})
	if err != nil {
		return nil, err
	}
	return &td0{p}, nil
}

type td0 struct{ predictor }

func (a *td0) Advance(steps int64) {
	for range steps {
		t := a.step()
		a.move(t.observation, t.Reward+a.gamma*t.valueAfter(a.values), a.ratio(t.observation, t.action))
	}
}
