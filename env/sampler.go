package env

import (
	"math"
	"sort"
)

// sampler turns random numbers into an MDP's outcomes and starts. Simulators share it.
type sampler struct {
	choices []choice // by pair
	// cumulative is, by outcome, the sum of its row's probabilities up to and including it.
	// It is nil unless some row is not plain.
	cumulative      []float64
	starts          []int32
	startCumulative []float64 // by entry of starts; nil if all are equally likely
}

// choice picks an outcome of a plain row without a branch: 32 random bits pass
// one cut for each outcome to skip.
type choice struct {
	first int32 // the row's first outcome, or notPlain
	cuts  [3]uint32
}

// notPlain marks a row that has more than four outcomes, or noise, or an outcome so rare
// that 32 bits would distort its probability.
const notPlain = -1

const rarestPlain = 1e-5

func (m *MDP) sharedSampler() *sampler {
	m.samplerOnce.Do(func() {
		m.sampler = &sampler{choices: make([]choice, len(m.FirstOutcome)-1)}
		for pair := range m.sampler.choices {
			m.sampler.addRow(m, pair)
		}
		m.sampler.addStarts(m.Start)
	})
	return m.sampler
}

func (s *sampler) addRow(m *MDP, pair int) {
	first, end := m.FirstOutcome[pair], m.FirstOutcome[pair+1]
	c := choice{first: first, cuts: [3]uint32{math.MaxUint32, math.MaxUint32, math.MaxUint32}}
	plain := int(end-first) <= len(c.cuts)+1
	for i := first; i < end && plain; i++ {
		plain = m.Outcomes[i].Prob >= rarestPlain && (m.Noise == nil || m.Noise[i] == 0)
	}
	sum := 0.0
	if plain {
		for i, outcome := range m.Outcomes[first : end-1] {
			sum += outcome.Prob
			c.cuts[i] = uint32(sum*0x1p32) - 1
		}
	} else {
		c.first = notPlain
		if s.cumulative == nil {
			s.cumulative = make([]float64, len(m.Outcomes))
		}
		for i := first; i < end; i++ {
			sum += m.Outcomes[i].Prob
			s.cumulative[i] = sum
		}
	}
	s.choices[pair] = c
}

func (s *sampler) addStarts(start []float64) {
	sum, uniform := 0.0, true
	for state, prob := range start {
		if prob > 0 {
			sum += prob
			s.starts = append(s.starts, int32(state))
			s.startCumulative = append(s.startCumulative, sum)
			uniform = uniform && prob == start[s.starts[0]]
		}
	}
	if uniform {
		s.startCumulative = nil
	}
}

func (s *sampler) start(stream *Stream) int32 {
	if s.startCumulative == nil {
		return s.starts[stream.IntN(len(s.starts))]
	}
	return s.starts[invert(s.startCumulative, stream.Float64())]
}

// pick returns the index of the outcome that the random bits choose.
func (c *choice) pick(bits uint32) int {
	// A difference is negative, and so shifts to 1, where the bits pass the cut.
	u := uint64(bits)
	return int(c.first) + int((uint64(c.cuts[0])-u)>>63+(uint64(c.cuts[1])-u)>>63+(uint64(c.cuts[2])-u)>>63)
}

// invert returns the first entry of a cumulative distribution above u. The last takes up any rounding.
func invert(cumulative []float64, u float64) int {
	return sort.Search(len(cumulative)-1, func(i int) bool { return cumulative[i] > u })
}
