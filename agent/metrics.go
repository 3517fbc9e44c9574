package agent

import (
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env/state"
)

// metrics holds the last update's train/ metrics.
type metrics struct {
	names  []string
	values []float64
}

func newMetrics(names []string) metrics {
	return metrics{names, slices.Repeat([]float64{math.NaN()}, len(names))}
}

func (m *metrics) set(name string, value float64) { m.values[slices.Index(m.names, name)] = value }

// add keeps a count over the whole run.
func (m *metrics) add(name string, amount float64) {
	count := &m.values[slices.Index(m.names, name)]
	if math.IsNaN(*count) {
		*count = 0
	}
	*count += amount
}

func (m *metrics) State(archive *state.Archive) {
	for i, name := range m.names {
		state.Value(archive, name, &m.values[i])
	}
}

// mean is a running mean, NaN while it is empty.
type mean struct{ sum, count float64 }

func (m *mean) add(value float64) { m.sum, m.count = m.sum+value, m.count+1 }
func (m *mean) value() float64    { return m.sum / m.count }
