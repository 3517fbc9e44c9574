// Package cores lends a run the cores that no other run is using. Where a job runs never changes
// what it computes, so results do not depend on how many there are.
package cores

import (
	"sync/atomic"
	"time"
)

// Idle counts the cores that may be borrowed. A nil one has none.
type Idle struct{ count atomic.Int64 }

// Add makes more cores available.
func (i *Idle) Add(cores int) { i.count.Add(int64(cores)) }

// Go starts a job on an idle core, and reports false if there is none.
func (i *Idle) Go(job func()) bool {
	for i.Any() {
		if count := i.count.Load(); count > 0 && i.count.CompareAndSwap(count, count-1) {
			go func() {
				defer i.Add(1)
				job()
			}()
			return true
		}
	}
	return false
}

// Any reports whether Go is likely to find a core.
func (i *Idle) Any() bool { return i != nil && i.count.Load() > 0 }

const (
	// patience is how long either side polls for the other. Waking a thread takes about as long as
	// a small network's pass, so sleeping between passes would lose the gain.
	patience = 200 * time.Microsecond
	// Once polling and waking have wasted mostWaste more than they gained, as they do when other
	// programs have the cores, a run works alone for restTime.
	mostWaste = 10 * patience
	restTime  = 100 * time.Millisecond
	// mostCredit is how much gain is remembered, so that one stall of a shared core does not start a rest.
	mostCredit = restTime / 4
)

// Partner runs pairs of jobs side by side while there is an idle core. One goroutine owns it.
// It holds the core only for as long as jobs keep coming, so it needs no closing.
type Partner struct {
	idle             *Idle
	job              func()
	offered, serving atomic.Bool
	done             chan outcome

	waste     time.Duration
	restUntil time.Time
}

type outcome struct {
	took     time.Duration
	panicked any
}

// NewPartner returns one that borrows from idle, which may be nil.
func NewPartner(idle *Idle) *Partner { return &Partner{idle: idle, done: make(chan outcome, 1)} }

// Available reports whether Both is likely to get a second core.
func (p *Partner) Available() bool {
	return (p.serving.Load() || p.idle.Any()) && time.Now().After(p.restUntil)
}

// Both runs two jobs that write to nothing in common, and returns when both have ended.
// A panic in either is the caller's.
func (p *Partner) Both(own, other func()) {
	p.job = other
	p.offered.Store(true)
	if p.serving.CompareAndSwap(false, true) {
		if !p.idle.Go(p.serve) {
			p.serving.Store(false)
		}
		p.waste += patience
	}
	own()
	if p.offered.CompareAndSwap(true, false) { // nobody has begun it
		other()
	} else {
		p.wait()
	}
	if p.waste > mostWaste {
		p.waste, p.restUntil = 0, time.Now().Add(restTime)
	}
}

func (p *Partner) wait() {
	for began := time.Now(); len(p.done) == 0; {
		if time.Since(began) > patience {
			p.waste += patience
			break
		}
	}
	ended := <-p.done
	if ended.panicked != nil {
		panic(ended.panicked)
	}
	p.waste = max(p.waste-ended.took/4, -mostCredit)
}

// serve takes jobs until none has come for a while. It looks at least once, however long its thread was stalled.
func (p *Partner) serve() {
	defer p.serving.Store(false)
	for last := time.Now(); ; {
		if p.offered.Load() && p.offered.CompareAndSwap(true, false) {
			p.work()
			last = time.Now()
		} else if time.Since(last) >= patience {
			return
		}
	}
}

func (p *Partner) work() {
	began := time.Now()
	defer func() { p.done <- outcome{time.Since(began), recover()} }()
	p.job()
}
