package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/internal/figure"
	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// oracles are in the order in which each removes one more cause.
var oracles = []agent.Oracle{agent.OracleCritic, agent.OracleAdvantage, agent.OracleGradient}

// sampledProblems returns those whose agents learn from samples, unless there are none.
func (a *analysis) sampledProblems() []*problem {
	if sampled := filter(a.problems, func(p *problem) bool { return !p.Oracle }); len(sampled) > 0 {
		return sampled
	}
	return a.problems
}

// only returns the analysis with just some of its problems.
func (a *analysis) only(problems []*problem) *analysis {
	part := *a
	part.problems = problems
	return &part
}

// sampledFindings leaves a contest among oracles to the tables, and opens with the account if the study asks why.
func (a *analysis) sampledFindings() []page.Finding {
	sampled := a.sampledProblems()
	if !a.asksWhy() {
		told := func(p *problem) bool { return len(p.groups) == 1 || slices.Contains(sampled, p) }
		return a.only(filter(a.problems, told)).findings()
	}
	findings := a.only(sampled).findings()
	sentences := each(leading(a.problems[0].groups, mostNamed), (*group).accountSentence)
	return slices.Insert(findings, 0, page.Finding{Heading: accountTitle, Sentences: sentences})
}

// counterpart returns the same task's problem with oracles, or for one with oracles that without. It may be nil.
func (p *problem) counterpart() *problem {
	for _, other := range p.groups[0].analysis.problems {
		if other.Oracle != p.Oracle && other.objective == p.objective &&
			maps.Equal(other.task, p.task) {
			return other
		}
	}
	return nil
}

func (p *problem) sampledAccount() bool {
	sampled := p.counterpart()
	return sampled != nil && len(sampled.subjects()) > 0
}

func (p *problem) oracleGroups() []*group {
	if helped := p.counterpart(); helped != nil && !p.Oracle {
		return helped.groups
	}
	return nil
}

// twinKey is equal for groups that differ only by an oracle.
func (g *group) twinKey() string {
	return g.KeyOf(func(key string) bool { return key != results.OracleKey })
}

// twins returns the groups that differ from this one only by an oracle, in the oracles' order.
func (g *group) twins() (twins []*group) {
	own := g.twinKey()
	alike := filter(g.problem.oracleGroups(), func(other *group) bool { return other.twinKey() == own })
	for _, oracle := range oracles {
		if at := slices.IndexFunc(alike, func(other *group) bool { return other.Oracle == oracle }); at >= 0 {
			twins = append(twins, alike[at])
		}
	}
	return twins
}

// twinned returns the subjects that have a twin.
func (p *problem) twinned() []*group {
	helped := map[string]bool{}
	for _, g := range p.oracleGroups() {
		helped[g.twinKey()] = true
	}
	return filter(p.subjects(), func(g *group) bool { return helped[g.twinKey()] })
}

// asksWhy reports whether the study is about the causes: every agent of its one world has a twin with an oracle.
func (a *analysis) asksWhy() bool {
	problems := a.sampledProblems()
	return len(problems) == 1 && len(problems[0].twinned()) == len(problems[0].groups)
}

// oracleAnswer is the answer of a study that has agents both with and without an oracle.
func (a *analysis) oracleAnswer() []string {
	plain := a.only(a.sampledProblems())
	if p := plain.problems[0]; a.asksWhy() {
		twinned := leading(p.groups, mostNamed)
		return leading(spoken([]string{
			a.missingSentence(), p.causeSentence(),
			withAndWithout(twinned, shareWorse, "The share of updates that made the policy worse"),
			withAndWithout(twinned, p.objective, "The final "+averageOf(p.Objective, twinned...)),
		}), longestAnswer)
	}
	return append(leading(plain.answer(), longestAnswer-1),
		"Runs with an oracle see the world's model, so they are ranked apart.")
}

// withAndWithout gives one measure of each group, and then of its twins.
func withAndWithout(groups []*group, name, subject string) string {
	groups = filter(groups, func(g *group) bool { return g.has(name) })
	if len(groups) == 0 {
		return ""
	}
	clauses := each(groups, func(g *group) string {
		twins := g.twins()
		numbers := each(twins, func(twin *group) string { return twin.shown(name) })
		kinds := each(twins, func(twin *group) string { return string(twin.Oracle) })
		return fmt.Sprintf("%s for %s (%s with the %s %s)", g.shown(name), g.label, list(numbers, len(oracles)),
			list(kinds, len(oracles)), plural(len(twins), "oracle"))
	})
	return subject + " is " + strings.Join(clauses, ", and ") + "."
}

// oracleBlock draws each agent beside its twins.
func (p *problem) oracleBlock() []page.Block {
	const mostPanels = 4
	var panels []figure.Panel
	metric := p.curveMetrics()[0]
	for _, g := range leading(p.twinned(), mostPanels) {
		panel := figure.Panel{
			Title: g.label, X: p.timeAxis(), Y: sharedAxis(p.metric(metric)), Series: p.references(metric),
		}
		curves := filter(append([]*group{g}, g.twins()...), func(g *group) bool { return g.traces[metric] != nil })
		for _, drawn := range curves {
			series := drawn.curve(metric)
			series.Name, series.Color = "samples alone", 1+slices.Index(oracles, drawn.Oracle)
			if drawn.Oracle != "" {
				series.Name = string(drawn.Oracle) + " oracle"
			}
			panel.Series = append(panel.Series, series)
		}
		if len(curves) > 1 {
			panels = append(panels, panel)
		}
	}
	return figureBlock(p.file("oracles"), p.label+": the "+averageOf(p.metric(metric), p.groups...)+" during "+
		"training, as each oracle removes one more cause"+withBars(p.groups)+" The critic oracle gives true values, "+
		"the advantage oracle also removes the luck of returns, and under the gradient oracle nothing is sampled.",
		panels)
}
