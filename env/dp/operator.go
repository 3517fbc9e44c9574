package dp

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env"
)

// term is three of an action's outcomes. Successors are offsets from the state, so all the
// cells of a grid that have like surroundings share their terms, and a sweep stays in the cache.
type term struct {
	reward float64
	weight [3]float64 // γ × probability; 0 pads
	offset [3]int32
	more   bool // the next term belongs to the same action
}

// operator is a Bellman operator, laid out for many sweeps.
type operator struct {
	terms []term
	spans [][2]int32 // by state: its range of terms
}

// newOperator returns the operator of a policy or, given none, the optimality operator.
func newOperator(m *Model, policy []float64) *operator {
	const (
		maxShared   = 1 << 16 // beyond this the states are evidently all different
		longestKept = 16      // terms; a state with more lands on a list of cells, at offsets of its own
	)
	mdp := m.MDP
	op, shared := &operator{spans: make([][2]int32, mdp.States())}, map[string][2]int32{}
	var own, last []term
	var key []byte
	for s := range op.spans {
		own, last = last[:0], own
		used, sum, size := 0, 0.0, 0.0
		for a := range mdp.Actions(s) {
			chance := 1.0
			if policy != nil {
				chance = policy[s*mdp.MaxActions+a]
			}
			if policy == nil || a == 0 {
				own, used = append(own, term{}), 0
			}
			for _, o := range mdp.Row(s, a) {
				own[len(own)-1].reward += chance * o.Prob * o.Reward
				sum, size = sum+chance*o.Prob*o.Reward, size+chance*o.Prob*math.Abs(o.Reward)
				if o.Terminated || chance == 0 {
					continue
				}
				t := &own[len(own)-1]
				slot := slices.Index(t.offset[:used], o.Next-int32(s))
				if slot < 0 {
					if used == len(t.offset) {
						t.more = true
						own, used = append(own, term{}), 0
						t = &own[len(own)-1]
					}
					slot, used = used, used+1
				}
				t.weight[slot] += m.Gamma * chance * o.Prob
				t.offset[slot] = o.Next - int32(s)
			}
		}
		if policy != nil {
			if reward, redone := policyReward(mdp, s, policy[s*mdp.MaxActions:], sum, size); redone {
				for i := range own {
					own[i].reward = 0
				}
				own[0].reward = reward
			}
		}
		if !slices.ContainsFunc(own, func(t term) bool { return t != own[0] }) {
			own = own[:1] // every action does the same, as in a wall
		}
		if s > 0 && slices.Equal(own, last) {
			op.spans[s] = op.spans[s-1]
			continue
		}
		key = appendKey(key[:0], own)
		span, found := shared[string(key)]
		if !found {
			span = [2]int32{int32(len(op.terms)), int32(len(op.terms) + len(own))}
			op.terms = append(op.terms, own...)
			if len(shared) < maxShared && len(own) <= longestKept {
				shared[string(key)] = span
			}
		}
		op.spans[s] = span
	}
	return op
}

func appendKey(key []byte, terms []term) []byte {
	for _, t := range terms {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(t.reward))
		for i, w := range t.weight {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(w))
			key = binary.LittleEndian.AppendUint32(key, uint32(t.offset[i]))
		}
		if key = append(key, 0); t.more {
			key[len(key)-1] = 1
		}
	}
	return key
}

// sweep backs up states from, from + step, ... short of to, and returns the largest change.
// A value that is not finite stays as it is, and an action that may lead to one is never best.
func (op *operator) sweep(in, out []float64, from, to, step int) float64 {
	change, worst := 0.0, math.Inf(-1)
	for s := from; s != to; s += step {
		old := in[s]
		if !env.Finite(old) {
			out[s] = old
			continue
		}
		best, q := worst, 0.0
		terms := op.terms[op.spans[s][0]:op.spans[s][1]]
		for i := range terms {
			t := &terms[i]
			q += t.reward + t.weight[0]*in[s+int(t.offset[0])] +
				(t.weight[1]*in[s+int(t.offset[1])] + t.weight[2]*in[s+int(t.offset[2])])
			if t.more {
				continue
			}
			if q > best {
				best = q
			}
			q = 0
		}
		if math.Abs(best) < tiny {
			best = 0
		}
		if moved := math.Abs(best - old); moved > change {
			change = moved
		}
		out[s] = best
	}
	return change
}

// apply is one synchronous sweep.
func (op *operator) apply(in, out []float64) float64 { return op.sweep(in, out, 0, len(in), 1) }

// sweepRun is sweep over the states [low, high), which share their terms, for values that are all finite.
// It gives the same bytes in tighter loops.
func (op *operator) sweepRun(in, out []float64, low, high int, backwards bool) (change float64) {
	terms := op.terms[op.spans[low][0]:op.spans[low][1]]
	tight := high-low >= shortestRun && !slices.ContainsFunc(terms, func(t term) bool { return t.more })
	switch {
	case tight && len(terms) == env.Directions:
		return sweepCompass((*[env.Directions]term)(terms), in, out[low:high], low, backwards)
	case backwards:
		return op.sweep(in, out, high-1, low-1, -1)
	case !tight || &in[0] == &out[0]:
		return op.sweep(in, out, low, high, 1)
	}
	best := out[low:high]
	for i := range terms {
		terms[i].raise(best, in, low, i == 0)
	}
	for i, old := range in[low:][:len(best)] {
		if math.Abs(best[i]) < tiny {
			best[i] = 0
		}
		if moved := math.Abs(best[i] - old); moved > change {
			change = moved
		}
	}
	return change
}

// sweepCompass is sweepRun unrolled for a map's four actions. out starts at the given state.
func sweepCompass(shared *[env.Directions]term, in, out []float64, state int, backwards bool) (change float64) {
	t, n := *shared, len(out)
	read := func(action, slot int) []float64 { return in[state+int(t[action].offset[slot]):][:n] }
	a0, b0, c0 := read(0, 0), read(0, 1), read(0, 2)
	a1, b1, c1 := read(1, 0), read(1, 1), read(1, 2)
	a2, b2, c2 := read(2, 0), read(2, 1), read(2, 2)
	a3, b3, c3 := read(3, 0), read(3, 1), read(3, 2)
	old, i, step := in[state:][:n], 0, 1
	if backwards {
		i, step = n-1, -1
	}
	for ; uint(i) < uint(n); i += step {
		best := t[0].reward + t[0].weight[0]*a0[i] + (t[0].weight[1]*b0[i] + t[0].weight[2]*c0[i])
		if q := t[1].reward + t[1].weight[0]*a1[i] + (t[1].weight[1]*b1[i] + t[1].weight[2]*c1[i]); q > best {
			best = q
		}
		if q := t[2].reward + t[2].weight[0]*a2[i] + (t[2].weight[1]*b2[i] + t[2].weight[2]*c2[i]); q > best {
			best = q
		}
		if q := t[3].reward + t[3].weight[0]*a3[i] + (t[3].weight[1]*b3[i] + t[3].weight[2]*c3[i]); q > best {
			best = q
		}
		if -tiny < best && best < tiny {
			best = 0
		}
		if moved := best - old[i]; moved > change {
			change = moved
		} else if -moved > change {
			change = -moved
		}
		out[i] = best
	}
	return change
}

// raise lifts best, which starts at a state, to the term's values. The first term sets it.
func (t *term) raise(best, in []float64, state int, first bool) {
	a := in[state+int(t.offset[0]):][:len(best)]
	b := in[state+int(t.offset[1]):][:len(best)]
	c := in[state+int(t.offset[2]):][:len(best)]
	reward, wa, wb, wc := t.reward, t.weight[0], t.weight[1], t.weight[2]
	for i := range best {
		if q := reward + wa*a[i] + (wb*b[i] + wc*c[i]); first || q > best[i] {
			best[i] = q
		}
	}
}
