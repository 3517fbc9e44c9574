package agent

import "github.com/gridtruth/gridtruth/env/state"

// SARSA and Expected SARSA (Sutton and Barto, sections 6.4 and 6.6) learn the values of the
// ε-greedy policy π that they follow:
//
//	Q(s, a) ← Q(s, a) + α (r + γ Q(s′, a′) − Q(s, a))                 a′ is the next action
//	Q(s, a) ← Q(s, a) + α (r + γ Σ π(a′ | s′) Q(s′, a′) − Q(s, a))

// Sarsa holds the settings of `sarsa`.
type Sarsa struct {
	TableSettings `yaml:",inline"`
}

// NewSarsa returns the defaults.
func NewSarsa() *Sarsa { return &Sarsa{tableDefaults("0.1")} }

// New implements Settings.
func (s *Sarsa) New(setup Setup) (Agent, error) {
	a := &sarsa{tableAgent: s.newTableAgent(setup), chosen: undecided}
	a.target = QOfBehavior
	return a, nil
}

const undecided = -1

type sarsa struct {
	tableAgent
	chosen int32 // the a′ of the last update, which the next step must take; undecided at an episode's start
}

func (a *sarsa) Advance(steps int64) {
	for range steps {
		a.steps++
		observation, action := int(a.world.Observation()), int(a.chosen)
		if action == undecided {
			action = a.q.choose(observation, a.epsilon.use(observation, a.steps), a.stream.Uint64())
		}
		step := a.world.Step(action)
		next, target := int(step.Next), step.Reward
		a.chosen = undecided
		switch {
		case step.Terminated:
		case step.Truncated: // a′ is drawn for its value, but never taken, so it counts as no visit
			target += a.gamma * a.q.row(next)[a.q.choose(next, a.epsilon.peek(next, a.steps+1), a.stream.Uint64())]
		default:
			a.chosen = int32(a.q.choose(next, a.epsilon.use(next, a.steps+1), a.stream.Uint64()))
			target += a.gamma * a.q.row(next)[a.chosen]
		}
		a.learn(observation, action, target)
	}
}

func (a *sarsa) State(archive *state.Archive) {
	a.tableAgent.State(archive)
	state.Value(archive, "chosen", &a.chosen)
	archive.Require("chosen", a.chosen >= undecided && int(a.chosen) < a.q.width)
}

// ExpectedSarsa holds the settings of `expected_sarsa`.
type ExpectedSarsa struct {
	TableSettings `yaml:",inline"`
}

// NewExpectedSarsa returns the defaults.
func NewExpectedSarsa() *ExpectedSarsa { return &ExpectedSarsa{tableDefaults("0.1")} }

// New implements Settings.
func (s *ExpectedSarsa) New(setup Setup) (Agent, error) {
	a := &expectedSarsa{s.newTableAgent(setup)}
	a.target = QOfBehavior
	return a, nil
}

type expectedSarsa struct{ tableAgent }

func (a *expectedSarsa) Advance(steps int64) {
	for range steps {
		observation, action, step := a.act()
		target := step.Reward
		if next := int(step.Next); !step.Terminated {
			target += a.gamma * a.q.expected(next, a.epsilon.peek(next, a.steps+1))
		}
		a.learn(observation, action, target)
	}
}
