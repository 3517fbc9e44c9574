package results

import (
	"sync"

	"github.com/gridtruth/gridtruth/experiments/stats"
	"github.com/gridtruth/gridtruth/experiments/verdict"
)

// Judgement is all that package verdict makes of some studies. Its readers share it, and must not change it.
type Judgement struct {
	Entries  verdict.Study
	Decision *verdict.Decision
	Blames   []verdict.Blame // by group
}

// Judge ranks and compares the studies' groups. A lone study keeps the result, so that its summary
// and its report rest on one decision. Calls may run in parallel.
func Judge(studies ...*Study) *Judgement {
	judge := func() *Judgement {
		entries := Entries(studies...)
		return &Judgement{entries, entries.Decide(), entries.Blames()}
	}
	if len(studies) > 1 {
		return judge()
	}
	kept := &studies[0].kept
	kept.judged.Do(func() { kept.judgement = judge() })
	return kept.judgement
}

// conclusions are what a study has worked out from its runs. They go when those are measured or described anew.
type conclusions struct {
	judged    sync.Once
	judgement *Judgement

	mutex     sync.Mutex
	estimates map[Quantity]stats.Estimate
}

func (c *conclusions) estimate(q Quantity) (estimate stats.Estimate, known bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	estimate, known = c.estimates[q]
	return estimate, known
}

func (c *conclusions) keep(q Quantity, estimate stats.Estimate) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.estimates == nil {
		c.estimates = map[Quantity]stats.Estimate{}
	}
	c.estimates[q] = estimate
}
