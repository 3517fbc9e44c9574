package experiments

import (
	"errors"
	"math"
	"strings"

	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// row is a run's latest evaluation. The first one fixes the columns.
type row struct {
	names   []string
	values  []float64
	seen    []bool // by column: it has had a value
	filled  int    // columns, of the row in the making
	fixed   bool
	strayed bool // a name came out of turn
}

// add gives the next column its value.
func (r *row) add(name string, value float64) {
	if !r.fixed {
		r.names, r.values, r.seen = append(r.names, name), append(r.values, 0), append(r.seen, false)
	}
	if r.filled >= len(r.names) || r.names[r.filled] != name {
		r.strayed = true
		return
	}
	r.values[r.filled] = value
	r.seen[r.filled] = r.seen[r.filled] || !math.IsNaN(value)
	r.filled++
}

// finish refuses a row whose numbers would stand under the wrong names.
func (r *row) finish() error {
	if r.fixed = true; r.strayed || r.filled != len(r.names) {
		return errors.New("the agent's Metrics must report the same names in the same order at every call")
	}
	return nil
}

func (r *row) final() results.Metrics {
	final := results.Metrics{}
	for i, name := range r.names {
		if r.seen[i] {
			final[name] = r.values[i]
		}
	}
	return final
}

func (r *row) state(archive *state.Archive) {
	names := []byte(strings.Join(r.names, "\n"))
	state.Growing(archive, "names", &names)
	if archive.Restoring() {
		r.names, r.fixed = strings.Split(string(names), "\n"), true
		r.values, r.seen = make([]float64, len(r.names)), make([]bool, len(r.names))
	}
	state.Slice(archive, "seen", r.seen)
}
