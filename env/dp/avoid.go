package dp

import (
	"context"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env"
)

// Avoiding returns the MDP with only those actions after which the shunned outcomes can be avoided for
// ever. States keep their numbers, and actions do not. It is nil if a start has no such action.
func Avoiding(mdp *env.MDP, shunned func(env.Outcome) bool) *env.MDP {
	allowed := func(s, a int) bool { return !slices.ContainsFunc(mdp.Row(s, a), shunned) }
	safe := largestClosedSet(mdp, successors(mdp).reversed(), allowed)
	for s, p := range mdp.Start {
		if p > 0 && !safe[s] {
			return nil
		}
	}
	kept := &env.MDP{Start: mdp.Start, MaxActions: mdp.MaxActions, Outcomes: make([]env.Outcome, 0, len(mdp.Outcomes))}
	kept.FirstPair, kept.FirstOutcome = make([]int32, 0, len(mdp.FirstPair)), make([]int32, 0, len(mdp.FirstOutcome))
	add := func(row ...env.Outcome) {
		kept.FirstOutcome = append(kept.FirstOutcome, int32(len(kept.Outcomes)))
		kept.Outcomes = append(kept.Outcomes, row...)
	}
	for s := range safe {
		kept.FirstPair = append(kept.FirstPair, int32(len(kept.FirstOutcome)))
		if !safe[s] {
			add(env.Outcome{Prob: 1, Next: int32(s), Terminated: true})
			continue
		}
		for a := range mdp.Actions(s) {
			if row := mdp.Row(s, a); allowed(s, a) && staysIn(safe, row) {
				add(row...)
			}
		}
	}
	kept.FirstPair = append(kept.FirstPair, int32(len(kept.FirstOutcome)))
	add()
	return kept
}

// largestClosedSet returns the states from which allowed actions alone can be taken for ever, or to an end.
func largestClosedSet(mdp *env.MDP, back *graph, allowed func(state, action int) bool) []bool {
	set := slices.Repeat([]bool{true}, mdp.States())
	holds := func(s int) bool {
		for a := range mdp.Actions(s) {
			if staysIn(set, mdp.Row(s, a)) && allowed(s, a) {
				return true
			}
		}
		return false
	}
	var doubtful []int32
	for root := range int32(len(set)) {
		for doubtful = append(doubtful, root); len(doubtful) > 0; {
			s := doubtful[len(doubtful)-1]
			doubtful = doubtful[:len(doubtful)-1]
			if set[s] && !holds(int(s)) {
				set[s] = false
				doubtful = append(doubtful, back.from(s)...)
			}
		}
	}
	return set
}

// Within returns the start's expected reward over so many steps: a policy's or, given none, the most that can
// be had. It is for γ = 1. Past a billion backups, the steps that remain are charged at the last ones' rate.
func (m *Model) Within(ctx context.Context, policy []float64, steps int) (float64, error) {
	if policy != nil {
		episode, err := m.NewEvaluator().Episode(ctx, policy, steps)
		return episode.Return, err
	}
	const window = 60 // sweeps; a multiple of every short period
	reachable := m.MDP.Reachable()
	backup, values, next := newOperator(m, nil), make([]float64, len(reachable)), make([]float64, len(reachable))
	earlier, rise := make([]float64, len(values)), make([]float64, len(values))
	for taken := 1; taken <= steps && ctx.Err() == nil; taken++ {
		backup.apply(values, next)
		if values, next = next, values; (steps-taken)%window != 0 {
			continue
		}
		// Once every state rises by the same in two windows running, it goes on so.
		steady := taken > 2*window
		for s, v := range values {
			steady = steady && (!reachable[s] || math.Abs(v-earlier[s]-rise[s]) <= Tolerance/1000*math.Abs(rise[s]))
			rise[s], earlier[s] = v-earlier[s], v
		}
		if steady || taken > 2*window && float64(taken)*float64(len(m.MDP.Outcomes)) > 1e9 {
			return m.StartValue(values) + float64((steps-taken)/window)*m.StartValue(rise), nil
		}
	}
	return m.StartValue(values), ctx.Err()
}

// Turnover returns what a policy's value of the start would be if every reward counted as a gain. Rounding is a
// share of this, not of the value itself, in which gains and losses may cancel.
func (m *Model) Turnover(ctx context.Context, policy []float64, value float64) (float64, error) {
	if !m.pays(1) || !m.pays(-1) {
		return math.Abs(value), nil
	}
	e, occupancy, total := m.NewEvaluator(), make([]float64, m.MDP.States()), 0.0
	if err := e.Values(ctx, policy, occupancy); err != nil {
		return 0, err
	}
	if finite, err := e.Occupancy(ctx, occupancy); err != nil || !finite {
		return math.Inf(1), err
	}
	for s, visits := range occupancy {
		for a, chance := range policy[s*m.MDP.MaxActions:][:m.MDP.Actions(s)] {
			for _, o := range m.MDP.Row(s, a) {
				total += visits * chance * o.Prob * math.Abs(o.Reward)
			}
		}
	}
	return total, nil
}
