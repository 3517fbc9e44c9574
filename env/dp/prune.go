package dp

import "math"

// prune drops the actions that cannot become a state's best while no value falls, and none rises by more than
// rise (MacQueen, 1967). Such sweeps then give the same bytes for less work, above all where a fall from a cliff
// has an outcome for each start. It leaves alone the terms that states share, which stay in the cache.
func (op *operator) prune(values []float64, rise float64) {
	users, size := make([]uint8, len(op.terms)), Scale(values)
	for _, span := range op.spans {
		if users[span[0]] == 0 {
			for _, t := range op.terms[span[0]:span[1]] {
				size = max(size, math.Abs(t.reward))
			}
		}
		users[span[0]] = min(users[span[0]]+1, 2)
	}
	margin := rise + 1e-6*size // far more than rounding adds up to
	var actions []backup
	for s, span := range op.spans {
		if users[span[0]] > 1 {
			continue
		}
		actions = appendBackups(actions[:0], op.terms[span[0]:span[1]], values, s)
		best := math.Inf(-1)
		for _, action := range actions {
			best = max(best, action.value)
		}
		end := span[0]
		for _, action := range actions {
			if !(action.value+margin < best) {
				end += int32(copy(op.terms[end:], action.terms))
			}
		}
		op.spans[s][1] = end
	}
}

// backup is one action's terms, and what they come to.
type backup struct {
	terms []term
	value float64
}

func appendBackups(actions []backup, terms []term, values []float64, state int) []backup {
	first, value := 0, 0.0
	for i, t := range terms {
		value += t.reward
		for slot, weight := range t.weight {
			value += weight * values[state+int(t.offset[slot])]
		}
		if !t.more {
			actions = append(actions, backup{terms[first : i+1], value})
			first, value = i+1, 0
		}
	}
	return actions
}
