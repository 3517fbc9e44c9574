package agent

import "cmp"

// Q-learning (Watkins, 1989; Sutton and Barto, section 6.5):
//
//	Q(s, a) ← Q(s, a) + α (r + γ max Q(s′, ·) − Q(s, a))

// QLearning holds the settings of `q_learning`.
type QLearning struct {
	TableSettings `yaml:",inline"`
}

// NewQLearning returns the defaults.
func NewQLearning() *QLearning { return &QLearning{tableDefaults("0.1")} }

// New implements Settings.
func (s *QLearning) New(setup Setup) (Agent, error) {
	return &qLearning{s.newTableAgent(setup)}, nil
}

type qLearning struct{ tableAgent }

// Advance is act and learn written out, because the compiler inlines neither and their calls
// would be a quarter of a step.
func (a *qLearning) Advance(steps int64) {
	q := &a.q
	for end := a.steps + steps; a.steps < end; {
		a.steps++
		observation := int(a.world.Observation())
		epsilon, draw := a.epsilon.use(observation, a.steps), a.stream.Uint64()
		leader := &q.leaders[observation]
		action := int(leader.action)
		if action == tied || explores(epsilon, draw) {
			action = epsilonGreedyAction(q.row(observation), epsilon, draw)
		}
		entry := q.entry(observation, action)
		rate := a.rate.use(entry, a.steps)
		target := q.greedyTarget(a.world.Step(action), a.gamma)
		if value := toward(q.values[entry], target, rate); action == int(leader.action) && value > leader.rival {
			q.values[entry], leader.value = value, value
		} else {
			q.set(observation, action, value)
		}
	}
}

// EpsilonGreedy holds the settings of `epsilon_greedy` (Sutton and Barto, section 2.4).
// Every pull ends its episode, so Q-learning's update is the bandit's: Q(a) ← Q(a) + α (r − Q(a)).
type EpsilonGreedy struct {
	QLearning `yaml:",inline"`
}

// NewEpsilonGreedy returns the defaults.
func NewEpsilonGreedy() *EpsilonGreedy {
	return &EpsilonGreedy{QLearning{tableDefaults("1/n")}}
}

// Validate implements Settings.
func (s *EpsilonGreedy) Validate(task Task) (Plan, error) {
	return task.tablePlan(tableBytes), cmp.Or(task.needBandit(), s.check(task))
}
