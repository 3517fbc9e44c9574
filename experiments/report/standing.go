package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/agent"
)

// standing is how the best of some groups in a metric fared against those that it was compared with.
type standing struct {
	metric                agent.Metric
	leader                *group
	beaten, level, untold []*group // clearly worse; not clearly so; with too few shared seeds
}

// newStanding is that of the best average. If that group is clearly ahead of none, as when one of its seeds went
// astray, it is that of the first group that is: else the words would deny a verdict.
func newStanding(field []*group, metric agent.Metric) standing {
	best := field[0]
	for _, g := range field[1:] {
		if c := compare(best, g, metric.Name); c.better == g && c.Difference.Value != 0 {
			best = g
		}
	}
	for _, g := range append([]*group{best}, field...) {
		if !g.analysis.decision.Wins(g.index, metric.Name, g.reserved) { // spares a pass over the field
			continue
		}
		if s := standingOf(g, field, metric); len(s.beaten) > 0 {
			return s
		}
	}
	return standingOf(best, field, metric)
}

func standingOf(leader *group, field []*group, metric agent.Metric) standing {
	s := standing{metric: metric, leader: leader}
	for _, g := range field {
		switch c := compare(s.leader, g, metric.Name); {
		case c.won(s.leader):
			s.beaten = append(s.beaten, g)
		case c.judged() && !c.Clear():
			s.level = append(s.level, g)
		case c.made() && !c.judged():
			s.untold = append(s.untold, g)
		}
	}
	return s
}

func (s standing) judged() bool { return len(s.beaten)+len(s.level) > 0 }

// clause words the standing, to be put into a sentence.
func (s standing) clause() string {
	leader, subject := s.leader.shortLabel(), s.leader.subject(s.metric)
	switch {
	case !s.judged() && len(s.untold) > 0:
		return fmt.Sprintf("there are too few seeds to tell %s from %s in %s: %s",
			leader, names(s.untold), subject, s.numbers(s.untold))
	case !s.judged():
		return fmt.Sprintf("the settings cannot be compared in %s", subject)
	case len(s.beaten) == 0:
		return fmt.Sprintf("there is no clear difference in %s between %s and %s%s: %s",
			subject, leader, names(s.level), compare(s.leader, s.level[0], s.metric.Name).onFewSeeds(),
			s.numbers(s.level))
	}
	clause := fmt.Sprintf("%s %s than %s: %s", leader, s.leader.deed(s.metric), names(s.beaten), s.numbers(s.beaten))
	c := compare(s.leader, s.beaten[0], s.metric.Name)
	if format := formatOf(s.metric); len(s.beaten) == 1 && format(c.OfBetter) == format(c.OfWorse) {
		clause += ", a difference of " + c.cell().Text
	}
	if len(s.level) > 0 {
		clause += "; it is not clearly apart from " + names(s.level) + ", at " + s.averagesOf(s.level)
	}
	return clause
}

// sentence is the clause alone. A setting's name keeps its own case.
func (s standing) sentence() string {
	if len(s.beaten) == 0 {
		return "T" + s.clause()[1:] + "."
	}
	return s.clause() + "."
}

func names(groups []*group) string {
	if len(groups) > mostNamed {
		return count(len(groups), "other setting")
	}
	return list(each(groups, (*group).shortLabel), mostNamed)
}

// averagesOf lists some groups' averages, or gives their range.
func (s standing) averagesOf(groups []*group) string {
	format := formatOf(s.metric)
	values := each(groups, func(g *group) float64 { return g.average(s.metric.Name) })
	if len(groups) > mostNamed {
		return strings.Join(unique(format(slices.Min(values)), format(slices.Max(values))), " to ")
	}
	return list(each(values, format), mostNamed)
}

// numbers sets the leader's average against the others'.
func (s standing) numbers(others []*group) string {
	text, optimal := s.averagesOf(others), s.leader.optimality(s.metric.Name)
	if optimal != "" {
		optimal += ","
	}
	if mostRuns(append([]*group{s.leader}, others...)) > 1 {
		text += averages(s.metric)
	}
	return s.leader.shown(s.metric.Name) + optimal + " against " + text
}
