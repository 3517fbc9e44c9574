package agent

import (
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/optim"
)

// coefficient reads a schedule whose n is counted for each entry of a table: updates of a
// value for a step size, visits to an observation for ε. With one entry, n is a global count.
type coefficient struct {
	latest   float64 // what use last returned; at first, what it will
	varies   bool
	schedule optim.Schedule
	total    int64   // the run's steps
	counts   []int64 // by entry; nil unless the schedule uses n
}

func newCoefficient(schedule optim.Schedule, entries int, total int64) coefficient {
	_, fixed := schedule.Fixed()
	c := coefficient{latest: schedule.At(1, 1, total), varies: !fixed, schedule: schedule, total: total}
	if schedule.UsesN() {
		c.counts = make([]int64, entries)
	}
	return c
}

// use counts one use of an entry at environment step t, from 1, and returns the value for it.
// It is small enough to be inlined, so a constant costs a loop no call.
func (c *coefficient) use(entry int, t int64) float64 {
	if c.varies {
		c.advance(entry, t)
	}
	return c.latest
}

func (c *coefficient) advance(entry int, t int64) {
	n := int64(1)
	if c.counts != nil {
		c.counts[entry]++
		n = c.counts[entry]
	}
	c.latest = c.schedule.At(t, n, c.total)
}

// peek returns what use would, and counts nothing.
func (c *coefficient) peek(entry int, t int64) float64 {
	n := int64(1)
	if c.counts != nil {
		n += c.counts[entry]
	}
	return c.schedule.At(t, n, c.total)
}

func (c *coefficient) State(archive *state.Archive) {
	state.Value(archive, "latest", &c.latest)
	state.Slice(archive, "counts", c.counts)
}
