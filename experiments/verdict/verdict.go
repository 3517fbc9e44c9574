// Package verdict ranks a study's settings and decides which differences between them are real. It is the
// second step of a report: package measure describes each run before it, and package report only words what
// it decides. When nothing differs, fewer than 5% of studies get any verdict, whatever their shape.
package verdict

import (
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

// Study is all that is decided together: one folder, or several side by side.
type Study struct {
	Groups  []Group
	Metrics agent.Metrics // the declarations of its metrics and measures
	Asked   []string      // what its question is about, besides the objective
	EqualKL []float64     // measured KLs of an update at which its variants are compared
}

// Group is one setting over its seeds.
type Group struct {
	Variant      string // the groups of one variant are a sweep
	Task         string // groups are compared only if they share this and the objective
	Objective    string // the metric or measure that ranks it
	Runs         []Run  // the finished ones
	Confirmation []Run  // the same setting on reserved seeds, once all of them have finished
	Baseline     bool   // the others are compared with it, or with the first such group of a problem

	Oracle agent.Oracle // groups that have one never meet those that have none

	// These place it among several worlds.
	World    string // the task, but for its searched keys
	Setting  string // equal for a variant's groups that differ in the world alone
	ScoredBy string // the metric that its score rescales
	Changes  bool   // the world changes or drifts during a run
	Steps    int64  // of a run
}

// Run is a finished run.
type Run struct {
	Seed uint64
	// Value gives a final metric or a measure: NaN if the run has none, and Worst if it diverged.
	Value func(agent.Metric) float64
}

// Problem is the groups that can be compared. Here and below, a group is an index into Study.Groups.
type Problem struct {
	Objective agent.Metric
	Oracle    bool  // its groups see the model
	Groups    []int // in the study's order
	Ranking   []int // best first; no verdict on the objective contradicts it
	// Confirmed says that the variants' winners are compared on reserved seeds. Overturned says that those
	// gave a verdict against the order of the averages, so that the winners lead the ranking in their new order.
	Confirmed, Overturned bool

	Focus Focus // set by Decide
}

// Comparison sets two groups of a problem against each other in one metric or measure.
type Comparison struct {
	Metric            agent.Metric
	Better, Worse     int  // by these runs' averages, whether or not the difference is clear
	Confirmation      bool // it is of the runs on reserved seeds
	Shared            int  // seeds
	OfBetter, OfWorse float64
	Difference        stats.Estimate // OfBetter − OfWorse; the intervals of a study hold together
}

// Clear reports whether the comparison is a verdict.
func (c Comparison) Clear() bool { return c.Difference.ExcludesZero() }

// Decision is the ranking of each problem, and every comparison that was made.
type Decision struct {
	Problems    []*Problem
	Suites      []*Suite
	Comparisons []Comparison

	index map[question]int // into Comparisons
	wins  map[win]bool
}

type win struct {
	metric       string
	group        int
	confirmation bool
}

type question struct {
	metric        string
	first, second int // in ascending order
	confirmation  bool
}

// Verdicts returns the comparisons that are clear. Nothing else may be declared.
func (d *Decision) Verdicts() []Comparison {
	return slices.DeleteFunc(slices.Clone(d.Comparisons), func(c Comparison) bool { return !c.Clear() })
}

// Between returns the comparison of two groups, given in either order, if it was made.
func (d *Decision) Between(a, b int, metric string, confirmation bool) (Comparison, bool) {
	at, made := d.index[question{metric, min(a, b), max(a, b), confirmation}]
	if !made {
		return Comparison{}, false
	}
	return d.Comparisons[at], true
}

// Wins reports whether a group is clearly better than at least one other in a metric.
func (d *Decision) Wins(group int, metric string, confirmation bool) bool {
	return d.wins[win{metric, group, confirmation}]
}

// Decide ranks the groups of each problem, and makes all of the study's comparisons as one family.
func (s Study) Decide() *Decision {
	d := &Decision{Problems: s.Problems(), Suites: s.Suites(), index: map[question]int{}, wins: map[win]bool{}}
	var contests []contest
	for _, p := range d.Problems {
		p.Focus = s.focus(p)
		contests = append(contests, s.contests(p)...)
	}
	for _, suite := range d.Suites {
		contests = append(contests, suite.contests()...)
	}
	family := make([]stats.Contest, len(contests))
	for i, c := range contests {
		family[i] = c.Contest
	}
	for i, comparisons := range stats.Compare(family) {
		first := len(d.Comparisons)
		for _, compared := range comparisons {
			if c, alike := contests[i].comparison(compared); alike {
				asked := question{c.Metric.Name, min(c.Better, c.Worse), max(c.Better, c.Worse), c.Confirmation}
				d.index[asked], d.Comparisons = len(d.Comparisons), append(d.Comparisons, c)
			}
		}
		if contests[i].confirmation && contests[i].problem != nil {
			d.reconcile(contests[i], d.Comparisons[first:])
		}
	}
	for _, c := range d.Verdicts() {
		d.wins[win{c.Metric.Name, c.Better, c.Confirmation}] = true
	}
	return d
}

// reconcile keeps one order where the reserved seeds contradict those that chose the winners. The reserved
// seeds prevail, and an earlier verdict against the new order is withdrawn.
func (d *Decision) reconcile(reserved contest, comparisons []Comparison) {
	p := reserved.problem
	contradicts := func(c Comparison) bool {
		return c.Clear() && c.Metric == p.Objective &&
			slices.Index(p.Ranking, c.Better) > slices.Index(p.Ranking, c.Worse)
	}
	if p.Overturned = slices.ContainsFunc(comparisons, contradicts); !p.Overturned {
		return
	}
	var leaders []int
	for _, entrant := range reserved.Ranking {
		leaders = append(leaders, reserved.groups[entrant])
	}
	others := slices.DeleteFunc(p.Ranking, func(group int) bool { return slices.Contains(leaders, group) })
	p.Ranking = slices.Concat(leaders, others)
	for i := range d.Comparisons {
		if c := &d.Comparisons[i]; contradicts(*c) {
			c.Difference.Low, c.Difference.High = min(c.Difference.Low, 0), max(c.Difference.High, 0)
		}
	}
}

// CenterOf returns the average that a metric is ranked, compared and shown by.
func CenterOf(metric agent.Metric) stats.Center {
	if metric.ByMean() {
		return stats.ByMean
	}
	return stats.ByIQM
}

// Worst returns a metric's bad end, which is what a diverged run scores. Without a direction, lower ranks first.
func Worst(metric agent.Metric) float64 {
	switch share, higher := metric.Average == agent.Share, metric.Better == agent.Higher; {
	case share && higher:
		return 0
	case share:
		return 1
	case higher:
		return math.Inf(-1)
	}
	return math.Inf(1)
}

// Sample returns the values of the runs that have one.
func Sample(runs []Run, metric agent.Metric) []float64 {
	sample := make([]float64, 0, len(runs))
	for _, run := range runs {
		if value := run.Value(metric); !math.IsNaN(value) {
			sample = append(sample, value)
		}
	}
	return sample
}

func (s Study) metric(name string) agent.Metric {
	metric, _ := s.Metrics.Lookup(name)
	return metric
}
