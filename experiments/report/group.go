package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

// group is one setting over its seeds.
type group struct {
	*results.Group
	study  *results.Study
	config *configs.Group
	rules  configs.Report

	label     string            // the family, and the swept settings that are not the task's
	family    string            // the variant, after its folder's name if there are several
	task      map[string]string // the keys of Description that define what is to be learned
	objective string
	runs      []*run // the finished ones

	problem      *problem
	rank         int    // within the problem, from 1
	confirmation *group // the same setting on reserved seeds, or nil

	drawn     bool
	color     int
	legend    string            // the label, without a family that all of the problem share
	traces    map[string]*trace // by metric, if drawn
	updates   []update          // a sample of them, if drawn
	estimates map[string]stats.Estimate

	squaredBias, variance float64 // of the final value estimates; NaN if unknown
}

func newGroup(study *results.Study, saved *results.Group, config *configs.Group, rules configs.Report, folder string) *group {
	g := &group{
		Group: saved, study: study, config: config, rules: rules, task: maps.Clone(saved.Description),
		family: cmp.Or(saved.Variant, saved.Algorithm), estimates: map[string]stats.Estimate{},
	}
	if folder != "" && folder != g.family {
		g.family = folder + ": " + g.family
	}
	maps.DeleteFunc(g.task, func(key, _ string) bool { return !results.DefinesTask(key) })
	g.label = g.labelWithout(results.DefinesTask)
	for _, r := range saved.Runs {
		if r.Status.Finished() {
			g.runs = append(g.runs, &run{Run: r})
		}
	}
	g.objective = saved.Objective(rules.RankBy, config.World.Bandit)
	return g
}

func shortKey(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

func (g *group) settingsWithout(omit func(key string) bool) string {
	var words []string
	for _, setting := range g.Settings {
		if !omit(setting.Key) && (setting.Key != "agent.algo" || g.Variant != "") {
			words = append(words, strings.TrimPrefix(shortKey(setting.Key)+"=", "name=")+setting.Value)
		}
	}
	return strings.Join(words, ", ")
}

// labelWithout brackets the settings, since a schedule's words would run into the sentence around them.
func (g *group) labelWithout(omit func(key string) bool) string {
	if settings := g.settingsWithout(omit); settings != "" {
		return g.family + " (" + settings + ")"
	}
	return g.family
}

// fullLabel tells the group from those of other worlds too.
func (g *group) fullLabel() string { return g.labelWithout(func(string) bool { return false }) }

func (g *group) worldName() string {
	switch {
	case g.task["env.name"] != "":
		return g.task["env.name"]
	case g.task["env.generate.family"] != "":
		return "generated " + g.task["env.generate.family"]
	case g.config.World.Bandit:
		return "custom bandit"
	case g.config.World.Layout != nil:
		return "custom map"
	}
	return "custom MDP"
}

func (g *group) predicts() bool { return stats.Objective(g.Algorithm, false) == valueError }

// has reports whether the group's kind of run has a metric or a measure.
func (g *group) has(name string) bool {
	return slices.ContainsFunc(g.runs, func(r *run) bool {
		_, final := r.Final[name]
		_, measured := r.measures[name]
		return final || measured
	})
}

// sample returns a metric or a measure by seed, with diverged runs at its bad end.
func (g *group) sample(name string) []float64 {
	if !g.has(name) {
		return nil
	}
	return slices.DeleteFunc(each(g.runs, func(r *run) float64 { return r.score(name) }), math.IsNaN)
}

func (g *group) average(name string) float64 { return stats.CenterOf(name).Of(g.sample(name)) }

// estimate returns the average with its interval, which for an IQM is the one in summary.json.
func (g *group) estimate(name string) stats.Estimate {
	if _, known := g.estimates[name]; !known {
		g.estimates[name] = stats.CenterOf(name).Interval(g.sample(name))
	}
	return g.estimates[name]
}

// total adds up a measure that counts something.
func (g *group) total(name string) int {
	sum := 0
	for _, x := range g.sample(name) {
		sum += int(x)
	}
	return sum
}

func (g *group) countRuns(is func(*run) bool) int { return len(filter(g.runs, is)) }

// optimal is the mean optimum, which differs by seed only where a bandit's arms do.
func (g *group) optimal() float64 {
	return stats.Mean(each(g.runs, func(r *run) float64 { return float64(r.Optimal) }))
}

// byScore returns the runs from the worst to the best.
func (g *group) byScore() []*run {
	sign := -math.Copysign(1, stats.Worst(g.objective))
	return slices.SortedStableFunc(slices.Values(g.runs), func(a, b *run) int {
		return cmp.Compare(sign*a.score(g.objective), sign*b.score(g.objective))
	})
}

// paired returns two groups' values on the seeds where both have one.
func paired(a, b *group, name string) (ofA, ofB []float64) {
	if !a.has(name) || !b.has(name) {
		return nil, nil
	}
	bySeed := make(map[uint64]float64, len(b.runs))
	for _, r := range b.runs {
		bySeed[r.Seed] = r.score(name)
	}
	for _, r := range a.runs {
		if other, shared := bySeed[r.Seed]; shared && !math.IsNaN(other) && !math.IsNaN(r.score(name)) {
			ofA, ofB = append(ofA, r.score(name)), append(ofB, other)
		}
	}
	return ofA, ofB
}
