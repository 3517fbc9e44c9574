package optim

import "math"

// Schedule is a coefficient as a pure function of two counts, both from 1: t, the environment
// steps, and n, the updates of whatever the coefficient governs. The zero value is the constant 0.
type Schedule struct {
	constant float64
	segments []segment // nil for a constant; read-only, so copies share it
}

type shape uint8

const (
	flat shape = iota
	linear
	cosine
	exponential
	decayByN
	decayByT
)

// segment is one stretch of a schedule. Only the last may have no length.
type segment struct {
	shape          shape
	from, to       float64 // a decay is from / (offset + count)^power; flat has both equal
	offset, power  float64
	powers         *powerTable // of a decay whose power is not 1
	steps, percent float64     // the length; at most one is set
}

// Constant returns the schedule that is always value.
func Constant(value float64) Schedule { return Schedule{constant: value} }

// At returns the value at environment step t and update n of a run of total steps.
// Past its end a schedule holds its final value.
func (s Schedule) At(t, n, total int64) float64 {
	if s.segments == nil {
		return s.constant
	}
	return evaluate(s.segments, t, n, total)
}

func evaluate(segments []segment, t, n, total int64) float64 {
	elapsed, start := float64(t-1), 0.0
	g := &segments[0]
	length := g.length(start, total)
	for i := 1; i < len(segments) && elapsed >= start+length; i++ {
		start += length
		g = &segments[i]
		length = g.length(start, total)
	}
	switch {
	case g.shape == decayByN:
		return g.decay(float64(n))
	case g.shape == decayByT && g.bounded():
		return g.decay(min(float64(t), math.Ceil(start+length)))
	case g.shape == decayByT:
		return g.decay(float64(t))
	case g.shape == flat || elapsed >= start+length:
		return g.to
	}
	return g.ramp(max(0, elapsed-start) / length)
}

func (g *segment) bounded() bool { return g.steps > 0 || g.percent > 0 }

func (g *segment) decays() bool { return g.shape == decayByN || g.shape == decayByT }

// length returns the steps that a segment lasts if it begins after start of them.
func (g *segment) length(start float64, total int64) float64 {
	switch {
	case g.steps > 0:
		return g.steps
	case g.percent > 0:
		return g.percent * float64(total) / 100
	}
	return float64(total) - start
}

func (g *segment) decay(count float64) float64 {
	base := g.offset + count
	switch g.power {
	case 1:
		return g.from / base
	case 2:
		return g.from / (base * base)
	case 0.5:
		return g.from / math.Sqrt(base)
	}
	return g.from * g.powers.of(base)
}

// ramp returns the value at a share of the way, from 0 to 1. Rounding never takes it past an end.
func (g *segment) ramp(share float64) float64 {
	if g.shape == cosine {
		share = (1 - math.Cos(math.Pi*share)) / 2
	}
	value := g.from + share*(g.to-g.from)
	if g.shape == exponential {
		value = g.from * math.Pow(g.to/g.from, share)
	}
	return min(max(value, min(g.from, g.to)), max(g.from, g.to))
}

// Fixed returns the value of a schedule that is a plain number.
func (s Schedule) Fixed() (value float64, ok bool) { return s.constant, s.segments == nil }

// UsesN reports whether the value depends on n.
func (s Schedule) UsesN() bool {
	for i := range s.segments {
		if s.segments[i].shape == decayByN {
			return true
		}
	}
	return false
}

// UsesT reports whether the value depends on t.
func (s Schedule) UsesT() bool {
	return len(s.segments) > 1 || len(s.segments) == 1 && !s.UsesN()
}

// Range bounds the values for t and n from 1 to total. It includes both ends of every
// segment, whether or not a run of that length reaches them.
func (s Schedule) Range(total int64) (low, high float64) {
	if s.segments == nil {
		return s.constant, s.constant
	}
	low, high = math.Inf(1), math.Inf(-1)
	start := 0.0
	for i := range s.segments {
		g := &s.segments[i]
		end := start + g.length(start, total)
		first, last := g.from, g.to
		switch g.shape {
		case decayByN:
			first, last = g.decay(1), g.decay(float64(max(1, total)))
		case decayByT:
			first, last = g.decay(math.Floor(start)+1), g.decay(max(1, math.Ceil(end)))
		default:
		}
		low, high = min(low, first, last), max(high, first, last)
		start = end
	}
	return low, high
}

// Verdict says which of Robbins and Monro's two conditions a step size α meets if the run
// goes on for ever.
type Verdict struct {
	SumDiverges     bool // Σα = ∞: the steps can cover any distance
	SquaresConverge bool // Σα² < ∞: the noise averages out
}

// Met reports whether both conditions hold.
func (v Verdict) Met() bool { return v.SumDiverges && v.SquaresConverge }

// RobbinsMonro works the verdict out from the form of the last segment, which alone decides it.
func (s Schedule) RobbinsMonro() Verdict {
	tail := segment{to: s.constant}
	if s.segments != nil {
		tail = s.segments[len(s.segments)-1]
	}
	if tail.decays() {
		tail.to = tail.from // zero or not, as the value that a bounded decay holds is
	}
	switch {
	case tail.to == 0:
		return Verdict{SquaresConverge: true}
	case !tail.decays() || tail.bounded(): // it ends at a constant
		return Verdict{SumDiverges: true}
	}
	return Verdict{SumDiverges: tail.power <= 1, SquaresConverge: tail.power > 0.5}
}
