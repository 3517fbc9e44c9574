package dp

import "math"

// fate is a set of the kinds of closed class that a state can fall into.
type fate uint8

const (
	rests fate = 1 << iota // pays nothing
	gains
	loses
)

// fairness is the share of the values' scale below which a round of mixed rewards counts as even.
const fairness = 1e-12

// endless handles what γ = 1 adds: closed classes, which a chain never leaves and never ends in.
type endless struct {
	classes classes
	fates   []fate // by class
}

// cut finds the closed classes and makes them end, so that the chain's equations have a solution.
// A class that both gains and loses is cut only at its first state, to see what a round pays.
func (e *endless) cut(c *chain) {
	e.classes.find(&c.graph)
	e.fates = sized(e.fates, e.classes.states())
	for class := range e.fates {
		members := e.classes.from(int32(class))
		e.fates[class] = e.pays(c, members)
		switch e.fates[class] {
		case 0:
			continue
		case gains | loses:
			members = members[:1]
		}
		for _, s := range members {
			c.cut(s)
		}
	}
}

// pays returns the signs of a closed class's rewards, and 0 for a class that can be left.
func (e *endless) pays(c *chain, members []int32) fate {
	var signs fate
	for _, s := range members {
		if c.end[s] > 0 {
			return 0
		}
		for _, next := range c.from(s) {
			if e.classes.of[next] != e.classes.of[s] {
				return 0
			}
		}
		if c.reward[s] > 0 {
			signs |= gains
		} else if c.reward[s] < 0 {
			signs |= loses
		}
	}
	return max(signs, rests)
}

// mark turns the values of the cut chain into those of the whole one.
func (e *endless) mark(m *Model, c *chain, policy, values []float64) {
	for class, f := range e.fates {
		members := e.classes.from(int32(class))
		if f == gains|loses {
			f = roundPays(m, members, policy, values)
		}
		for _, s := range members {
			for _, next := range c.from(s) {
				if other := e.classes.of[next]; int(other) != class {
					f |= e.fates[other]
				}
			}
		}
		e.fates[class] = f
		if f&^rests == 0 {
			continue
		}
		value := [...]float64{gains: math.Inf(1), loses: math.Inf(-1), gains | loses: math.NaN()}[f&^rests]
		for _, s := range members {
			values[s] = value
		}
	}
}

// roundPays returns the sign of the reward from a class's first state back to it, which is
// the sign of its average reward. An even round has both signs: its total never settles.
func roundPays(m *Model, members []int32, policy, values []float64) fate {
	first := int(members[0])
	round, scale := 0.0, 0.0
	for a, p := range policy[first*m.MDP.MaxActions:][:m.MDP.Actions(first)] {
		if p > 0 {
			round += p * m.ActionValue(values, first, a)
		}
	}
	for _, s := range members {
		scale = max(scale, math.Abs(values[s]))
	}
	switch {
	case round > fairness*scale || math.IsInf(round, 1):
		return gains
	case round < -fairness*scale || math.IsInf(round, -1):
		return loses
	}
	return gains | loses
}

// reachedFrom reports whether an episode from this distribution may never end.
func (e *endless) reachedFrom(start []float64) bool {
	for s, p := range start {
		if p > 0 && e.fates[e.classes.of[s]] != 0 {
			return true
		}
	}
	return false
}

// Trapped lists, in order, the states of a policy's closed classes: once there, it never finishes.
func (m *Model) Trapped(policy []float64) []int {
	var c chain
	var e endless
	c.build(m.MDP, 1, policy, false)
	e.cut(&c)
	var states []int
	for s, class := range e.classes.of {
		if e.fates[class] != 0 {
			states = append(states, s)
		}
	}
	return states
}
