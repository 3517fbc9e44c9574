package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/experiments/measure"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

// survey is a study that runs one setting on each of several worlds, and so has nothing to rank.
type survey []*group

// survey returns nil for a study of another kind.
func (a *analysis) survey() survey {
	if len(a.problems) < 2 || a.focused() || a.generalises() {
		return nil
	}
	var s survey
	for _, p := range a.problems {
		g := p.groups[0]
		plain := p.searches() && !p.changing() && !p.Oracle && p.objective == p.scored()
		if !plain || len(p.groups) > 1 || !g.has(solved) || !g.has(p.objective) {
			return nil
		}
		s = append(s, g)
	}
	return s
}

// name tells a group from the others in as few words as will do.
func (s survey) name(g *group) string {
	switch {
	case g.analysis.oneSetting:
		return g.problem.label
	case g.problem.label == g.worldName() && strings.Contains("-"+g.worldName()+"-", "-"+g.label+"-"):
		return g.label // a variant that is named after its world
	}
	return g.problem.label + " with " + g.label
}

func (g *group) median(name string) float64 {
	if !g.has(name) {
		return math.NaN()
	}
	return stats.Quantile(g.sample(name), 0.5)
}

// published is the group's entry in report.published, or NaN.
func (g *group) published() float64 {
	for _, name := range g.aliases() {
		if figure, given := g.rules.Published[name]; given {
			return figure
		}
	}
	return math.NaN()
}

// heldOutMetric is the objective on the levels that the agent never trained on.
func (g *group) heldOutMetric() string {
	if g.objective == trueReturn {
		return testReturn
	}
	return testValue
}

// aliased reports that some agent cannot see the whole state.
func (s survey) aliased() bool {
	return slices.ContainsFunc(s, func(g *group) bool { return g.problem.aliased() })
}

func (s survey) optimumName() string {
	if s.aliased() {
		return "upper bound"
	}
	return "optimum"
}

// boundFinding stands in for the worlds' own findings, where they are too many to print.
func (s survey) boundFinding() []page.Finding {
	if !s.aliased() {
		return nil
	}
	return []page.Finding{{Heading: "The upper bound", Sentences: []string{
		"It is the optimum of an agent that sees the whole state. One that sees less may be unable to reach it.",
	}}}
}

func (s survey) answer() []string {
	byScore := slices.SortedStableFunc(slices.Values(s), func(a, b *group) int {
		return cmp.Compare(b.median(measure.Score), a.median(measure.Score))
	})
	ends := func(g *group) string {
		return fmt.Sprintf("%s (%s %s, %s %s)", s.name(g), g.problem.Objective.Label,
			page.Format(g.median(g.objective)), survey{g}.optimumName(), page.Format(g.optimal()))
	}
	subject := "The median seed"
	if mostRuns(s) == 1 {
		subject = "The one seed"
	}
	best, worst := byScore[0], byScore[len(s)-1]
	levels := fmt.Sprintf("%s scores best on %s and worst on %s.", subject, ends(best), ends(worst))
	if page.Format(best.median(measure.Score)) == page.Format(worst.median(measure.Score)) {
		levels = fmt.Sprintf("%s scores %s on each.", subject, page.Format(best.median(measure.Score)))
	}
	return []string{s.solvedSentence(), levels, s.publishedSentence()}
}

func (s survey) solvedSentence() string {
	unsolved := filter(s, func(g *group) bool { return 2*g.total(solved) <= len(g.sample(solved)) })
	subject, seeds, noun := "The agents", "", s[0].analysis.noun()
	if s[0].analysis.oneSetting {
		subject = s[0].label
	} else if algorithms := distinct(s, func(g *group) string { return g.Algorithm }); len(algorithms) == 1 {
		subject = algorithms[0]
	}
	if mostRuns(s) > 1 {
		seeds = " on most seeds"
	}
	sentence := fmt.Sprintf("%s solved %s of %s%s", subject, whole(len(s)-len(unsolved)), count(len(s), noun), seeds)
	if len(unsolved) > 0 && len(unsolved) < len(s) {
		sentence += ", but not " + list(each(unsolved, s.name), mostNamed)
	}
	return sentence + "."
}

// publishedSentence goes by held-out levels where there are any, as a published figure is of the whole distribution.
func (s survey) publishedSentence() string {
	cited := filter(s, func(g *group) bool { return !math.IsNaN(g.published()) })
	if len(cited) == 0 {
		return ""
	}
	ours := func(g *group) float64 {
		if g.has(g.heldOutMetric()) {
			return g.median(g.heldOutMetric())
		}
		return g.median(g.objective)
	}
	distance := func(g *group) float64 { return math.Abs(ours(g) - g.published()) }
	g := slices.MaxFunc(cited, func(a, b *group) int { return cmp.Compare(distance(a), distance(b)) })
	where := s.name(g)
	if g.has(g.heldOutMetric()) {
		where = "the held-out levels of " + where
	}
	return fmt.Sprintf("It is furthest from a published figure on %s: %s against %s.",
		where, page.Format(ours(g)), page.Format(g.published()))
}

func (s survey) title() string {
	objectives := distinct(s, func(g *group) string { return g.problem.Objective.Label })
	return "Final " + strings.Join(objectives, " or ") + " on each " + s[0].analysis.noun()
}

// table leaves out the columns of numbers that no group has.
func (s survey) table() *page.Table {
	fields := []field{textField("World", s.name)}
	add := func(title, header string, number func(*group) float64) {
		if slices.ContainsFunc(s, func(g *group) bool { return !math.IsNaN(number(g)) }) {
			fields = append(fields, numberField(title, header, number))
		}
	}
	fields = append(fields, textField("Solved", func(g *group) string { return g.shareCell(solved).Text }))
	add("Mean", "mean", func(g *group) float64 { return stats.Mean(g.sample(g.objective)) })
	add("Median", "median", func(g *group) float64 { return g.median(g.objective) })
	add("Held out", "held_out_median", func(g *group) float64 { return g.median(g.heldOutMetric()) })
	add("Published", "published", (*group).published)
	add(capitalised(s.optimumName()), "optimal", (*group).optimal)
	return tabulate(s, fields...)
}

func (s survey) section() page.Section {
	if s == nil {
		return page.Section{}
	}
	caption := s.title() + ", over seeds."
	if slices.ContainsFunc(s, func(g *group) bool { return g.has(g.heldOutMetric()) }) {
		caption += " Held out is the median on levels that the agent never trained on."
	}
	return page.Section{
		Title: "World by world", Blocks: []page.Block{{Name: "worlds", Caption: caption, Table: s.table()}},
	}
}

// publishedWarnings name the entries of report.published that the report has no place for.
func (a *analysis) publishedWarnings() []string {
	shown := slices.Concat(each(a.survey(), (*group).aliases)...)
	names := slices.Sorted(maps.Keys(a.rules().Published))
	unused := filter(names, func(name string) bool { return !slices.Contains(shown, name) })
	if len(unused) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The report leaves out report.published for %s. It shows the figure of a variant "+
		"or world that has finished runs, in a study of one setting on each of several worlds.",
		list(unused, mostNamed))}
}
