package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/experiments/stats"
	"github.com/gridtruth/gridtruth/experiments/verdict"
)

// group is one setting over its seeds.
type group struct {
	*results.Group
	analysis *analysis
	index    int  // among the analysis's groups; a confirmation has that of the group it repeats
	reserved bool // it is a confirmation
	study    *results.Study
	config   *configs.Group
	rules    configs.Report

	label     string // the family, and the swept settings that are not the task's
	variant   string // its name, after its folder's if there are several
	family    string // that, or what report.names calls it
	objective string
	runs      []*run // the finished ones

	problem      *problem
	rank         int    // within the problem, from 1
	confirmation *group // the same setting on reserved seeds, or nil

	drawn   bool
	color   int
	legend  string            // the label, without a family that all of the problem share
	traces  map[string]*trace // by metric, if drawn
	updates []update          // a sample of them, if drawn

	squaredBias, variance float64 // of the final value estimates; NaN if unknown
}

func (a *analysis) newGroup(
	study *results.Study, saved *results.Group, config *configs.Group, rules configs.Report, folder string,
) *group {
	g := &group{
		Group: saved, analysis: a, index: len(a.groups), study: study, config: config, rules: rules,
		variant: cmp.Or(saved.Variant, saved.Algorithm),
	}
	if g.family = g.naming().of(g.variant); folder != "" && folder != g.variant {
		g.variant = folder + ": " + g.variant
		g.family = cmp.Or(g.naming()[g.variant], folder+": "+g.family)
	}
	g.family = g.Marked(g.family)
	g.label = g.labelWithout(results.DefinesTask)
	for _, r := range saved.Runs {
		if r.Status.Finished() {
			g.runs = append(g.runs, &run{r, a})
		}
	}
	return g
}

func (g *group) metric(name string) agent.Metric { return g.analysis.metric(name) }

func (g *group) center(name string) stats.Center { return verdict.CenterOf(g.metric(name)) }

// confirmed reports whether the group has been run again on reserved seeds, to the end.
func (g *group) confirmed() bool {
	return g.confirmation != nil && len(g.confirmation.runs) > 0 && len(g.confirmation.runs) == len(g.confirmation.Runs)
}

func shortKey(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

// settingsWithout calls a trial of many keys by its number, which the ranking explains.
func (g *group) settingsWithout(omit func(key string) bool) string {
	if !g.numbered() {
		return g.settingsInFull(omit)
	}
	swept := g.settingsAs(g.naming(), func(key string) bool { return omit(key) || g.rangeOf(key) != nil })
	return cmp.Or(g.ownName(omit), strings.TrimPrefix(swept+", trial "+whole(g.Trial), ", "))
}

func (g *group) numbered() bool {
	const mostSpelled = 2
	return countOf(g.Settings, func(s results.Setting) bool { return s.Range != nil }) > mostSpelled
}

func (g *group) settingsInFull(omit func(key string) bool) string {
	return cmp.Or(g.ownName(omit), g.naming()[g.settingsAs(nil, omit)], g.settingsAs(g.naming(), omit))
}

// ownName is what report.names calls the whole setting, if anything.
func (g *group) ownName(omit func(key string) bool) string {
	if len(g.naming()) == 0 {
		return ""
	}
	return g.naming()[g.variant+" ("+g.settingsAs(nil, omit)+")"]
}

func (g *group) settingsAs(names naming, omit func(key string) bool) string {
	var words []string
	for _, setting := range g.Settings {
		inFamily := setting.Key == "agent.algo" && g.Variant == "" || setting.Key == results.OracleKey
		if !omit(setting.Key) && !inFamily {
			words = append(words, names.word(setting.Key, g.valueOf(setting.Key)))
		}
	}
	return strings.Join(words, ", ")
}

// labelWithout brackets the settings, since a schedule's words would run into the sentence around them.
func (g *group) labelWithout(omit func(key string) bool) string {
	if settings := g.settingsWithout(omit); settings != "" {
		return g.Marked(cmp.Or(g.ownName(omit), g.family+" ("+settings+")"))
	}
	return g.family
}

// fullLabel tells the group from those of other worlds too.
func (g *group) fullLabel() string { return g.labelWithout(func(string) bool { return false }) }

func (g *group) worldName() string {
	switch {
	case g.Description["env.name"] != "":
		return g.naming().of(g.Description["env.name"])
	case g.Description["env.generate.family"] != "":
		return "generated " + g.Description["env.generate.family"]
	case g.config.World.Bandit:
		return "custom bandit"
	case g.config.World.Layout != nil:
		return "custom map"
	}
	return "custom MDP"
}

func (g *group) predicts() bool { return g.Declared().Predicts() }

// has reports whether the group's kind of run has a metric or a measure.
func (g *group) has(name string) bool {
	return slices.ContainsFunc(g.runs, func(r *run) bool { return !math.IsNaN(r.Value(name)) }) || g.logs(name)
}

// logs reports whether a name is a column of the group's curves, rather than a measure of whole runs.
func (g *group) logs(name string) bool {
	return slices.ContainsFunc(g.runs, func(r *run) bool { _, final := r.Final[name]; return final })
}

func (g *group) quantity(name string) results.Quantity {
	return results.Quantity{Group: g.Group, Metric: g.metric(name)}
}

// sample returns a metric or a measure by seed, with diverged runs at its bad end.
func (g *group) sample(name string) []float64 { return g.quantity(name).Sample() }

func (g *group) average(name string) float64 { return g.center(name).Of(g.sample(name)) }

// estimate returns the average with its interval, as summary.json has it.
func (g *group) estimate(name string) stats.Estimate { return g.study.Estimates(g.quantity(name))[0] }

// estimateAll readies many groups' estimates at once, which lets them share their resamples.
func estimateAll(groups []*group, name string) {
	resampled := filter(groups, func(g *group) bool { return len(g.runs) >= stats.LeastSeeds })
	for _, ofStudy := range partition(resampled, func(g *group) string { return g.study.Dir }) {
		ofStudy[0].study.Estimates(each(ofStudy, func(g *group) results.Quantity { return g.quantity(name) })...)
	}
}

// total adds up a measure that counts something.
func (g *group) total(name string) int {
	sum := 0
	for _, x := range g.sample(name) {
		sum += int(x)
	}
	return sum
}

func (g *group) countRuns(is func(*run) bool) int { return countOf(g.runs, is) }

// optimal is the mean optimum, which differs by seed only where a bandit's arms do.
func (g *group) optimal() float64 {
	return stats.Mean(each(g.runs, func(r *run) float64 { return float64(r.Optimal) }))
}

// bestKnown is the value of the best policy known for the group's observations.
func (g *group) bestKnown() float64 {
	return stats.Mean(each(g.runs, func(r *run) float64 { return float64(r.BestKnown) }))
}

// byScore returns the runs from the worst to the best.
func (g *group) byScore() []*run {
	sign := -1.0
	if g.problem.Objective.Better == agent.Higher {
		sign = 1
	}
	type scored struct {
		run   *run
		score float64
	}
	runs := each(g.runs, func(r *run) scored { return scored{r, sign * r.score(g.objective)} })
	slices.SortStableFunc(runs, func(a, b scored) int { return cmp.Compare(a.score, b.score) })
	return each(runs, func(s scored) *run { return s.run })
}

// shortLabel leaves out the variant's name where the problem has no other.
func (g *group) shortLabel() string {
	if g.problem.mixed {
		return g.label
	}
	return g.Marked(cmp.Or(g.settingsWithout(results.DefinesTask), g.label))
}
