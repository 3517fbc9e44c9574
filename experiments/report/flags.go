package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

// flag is something about a run that a reader must know before trusting an average.
type flag struct {
	name, consequence string
	applies           func(g *group, r *run) bool
}

// hopeless is the chance of success below which a policy is said never to reach a goal.
const hopeless = 0.01

var flags = []flag{
	{"did not finish", "Such runs are missing from every statistic; the same train command completes them.",
		func(_ *group, r *run) bool { return r.Status == results.Unfinished && !r.Earlier }},
	{"of an earlier command can no longer be read",
		"Such runs are missing from every statistic; a train command that asks for them runs them again.",
		func(_ *group, r *run) bool { return r.Status == results.Unfinished && r.Earlier }},
	{"failed", "Such runs are missing from every statistic; the same train command tries them again.",
		func(_ *group, r *run) bool { return r.Status == results.Failed }},
	{"diverged", "Such runs rank last in every statistic.",
		func(_ *group, r *run) bool { return r.diverged() }},
	{"ended with a policy worth −∞", "At γ = 1 that is a policy that may never finish. Such runs rank last in value.",
		func(_ *group, r *run) bool { return r.endless() }},
	{"never saw a reward", "With nothing to learn from, such runs say little about their settings.",
		func(g *group, r *run) bool {
			return r.Status == results.Done && !r.SawReward && !g.predicts()
		}},
	{"never reached a goal in training", "A curve that rises there shows only what was avoided.",
		func(g *group, r *run) bool {
			return r.Status == results.Done && r.SawReward && !r.ReachedGoal && g.config.World.MDP.HasGoals
		}},
	{"ended with a policy that almost never reaches a goal",
		"Such a policy succeeds in under 1% of episodes, whatever its value suggests.",
		func(g *group, r *run) bool {
			return r.Status == results.Done && r.ReachedGoal && !g.predicts() && r.score(success) < hopeless
		}},
}

// stages returns every group and every confirmation.
func (a *analysis) stages() []*group {
	groups := slices.Clone(a.groups)
	for _, g := range a.groups {
		if g.confirmation != nil {
			groups = append(groups, g.confirmation)
		}
	}
	return groups
}

func (g *group) flagged(f flag) []*results.Run {
	return filter(g.Runs, func(r *results.Run) bool { return f.applies(g, &run{r, g.analysis}) })
}

// flagLabel names a group wherever it stands, even with no finished run.
func (g *group) flagLabel() string {
	if g.reserved {
		return "the confirmation of " + g.fullLabel()
	}
	return g.fullLabel()
}

func (a *analysis) missingSentence() string {
	finished, all := 0, 0
	for _, g := range a.stages() {
		finished, all = finished+len(g.runs), all+len(g.Runs)
	}
	if finished == all {
		return ""
	}
	sentence := fmt.Sprintf("This study is partial, with %s of %s missing.", whole(all-finished), count(all, "run"))
	if finished == 0 {
		return sentence + " No run has finished, so there is nothing to find yet."
	}
	return sentence + " What follows rests on the other " + whole(finished) + " and may change."
}

// flagWarning counts the runs that have a flag, if any do, and names the first few.
func (a *analysis) flagWarning(f flag) []string {
	const mostNamed, mostSeedsNamed = 4, 6
	var places []string
	total, settings, cause := 0, 0, ""
	for _, g := range a.stages() {
		runs := g.flagged(f)
		if len(runs) == 0 {
			continue
		}
		if total, settings = total+len(runs), settings+1; settings <= mostNamed {
			seeds := each(runs, func(r *results.Run) string { return strconv.FormatUint(r.Seed, 10) })
			places = append(places, g.flagLabel()+" on "+plural(len(runs), "seed")+" "+list(seeds, mostSeedsNamed))
		}
		if at := slices.IndexFunc(runs, func(r *results.Run) bool { return r.Cause != "" }); at >= 0 && cause == "" {
			cause = " The first cause given: " + runs[at].Cause + "."
		}
	}
	if total == 0 {
		return nil
	}
	if settings > mostNamed {
		places = append(places, "and "+count(settings-mostNamed, "more setting"))
	}
	where := strings.Join(places, "; ")
	return []string{fmt.Sprintf("%s %s: %s. %s%s", count(total, "run"), f.name, where, f.consequence, cause)}
}

func (a *analysis) warnings() []string {
	var warnings []string
	for _, f := range flags {
		warnings = append(warnings, a.flagWarning(f)...)
	}
	for _, p := range a.featured() {
		warnings = append(warnings, p.warnings()...)
	}
	for _, u := range a.featuredSuites() {
		warnings = append(warnings, u.warnings()...)
	}
	warnings = append(warnings, a.rareRunWarning()...)
	warnings = append(warnings, leading(a.cautions, mostProblems)...)
	if rest := len(a.problems) - mostProblems; rest > 0 {
		warnings = append(warnings, fmt.Sprintf("Rankings and curves cover the first %d of %d worlds. "+
			"The tables of verdicts and of all settings have the others.", mostProblems, len(a.problems)))
	}
	return unique(warnings...)
}

// rareRunWarning limits what the rankings' intervals claim for a mean that is no chance or share, such as regret.
// From a few seeds, no interval of useful width can allow for a run that they did not show.
func (a *analysis) rareRunWarning() []string {
	const manySeeds = 100
	var means []string
	seeds := manySeeds
	for _, p := range a.featured() {
		for _, name := range append([]string{p.objective}, p.beside()...) {
			if a.metric(name).Average != agent.Mean {
				continue
			}
			for _, g := range p.groups {
				if n := len(g.sample(name)); n >= stats.LeastSeeds && n < manySeeds {
					means, seeds = append(means, "mean "+a.metric(name).Label), min(seeds, n)
				}
			}
		}
	}
	if means == nil {
		return nil
	}
	// (1 − 1/n)ⁿ is between 0.32 and 0.37 from five seeds up.
	return []string{fmt.Sprintf("With %d seeds, the intervals of %s are too narrow if rare runs "+
		"lie far from the rest. About a third of such studies never see a run that comes 1 time in %[1]d, "+
		"and their intervals leave out what it costs. More seeds catch rarer runs.",
		seeds, list(unique(means...), mostNamed))}
}

func (p *problem) warnings() []string {
	const mostListed = 4
	first := p.groups[0]
	warnings := each(first.config.World.Warnings, func(warning string) string {
		return first.worldName() + ": " + warning
	})
	warn := func(format string, arguments ...any) {
		warnings = append(warnings, p.label+": "+fmt.Sprintf(format, arguments...))
	}
	if first.rules.RankBy != "" && first.rules.RankBy != p.objective {
		warn("its runs have no metric %s, so they are ranked by %s.", first.rules.RankBy, p.objective)
	}
	if slices.ContainsFunc(first.runs, func(r *run) bool { return r.Yardstick.Faint != nil }) && p.control() {
		warn("at this γ the goal is too far off to show in a value, so a run is scored by how often and how soon " +
			"it gets there. A γ nearer 1 would let the values tell.")
	}
	if p.Objective.Better == agent.Neither {
		warn("%s is not declared to be better high or low, so lower ranks first.", p.objective)
	}
	for _, name := range filter(first.rules.Compare, func(name string) bool { return !p.has(name) }) {
		warn("its runs have no metric %s, so they are not compared by it.", name)
	}
	unit, length := "numbers of steps", func(g *group) string { return whole(int(g.config.Steps)) }
	if slices.ContainsFunc(p.groups, (*group).ByEpisode) {
		unit, length = "lengths", (*group).budget
	}
	if lengths := distinct(p.groups, length); len(lengths) > 1 {
		warn("the settings trained for different %s (%s), so their final scores had unequal budgets.",
			unit, list(lengths, mostListed))
	}
	seeds := func(g *group) string { return fmt.Sprint(each(g.runs, func(r *run) uint64 { return r.Seed })) }
	if len(distinct(p.groups, seeds)) > 1 {
		warn("the settings did not all run on the same seeds. Each is ranked by all of its own, " +
			"so part of the order may be the luck of the seeds.")
	}
	return warnings
}

func (a *analysis) flagSection() page.Section {
	table := &page.Table{Columns: []page.Column{
		{Title: "Setting"}, {Title: "Seed"}, {Title: "Flag"}, {Title: "Steps", Fields: []string{"steps"}},
		{Title: "Cause"},
	}}
	for _, f := range flags {
		for _, g := range a.stages() {
			for _, r := range g.flagged(f) {
				name := page.Text(g.flagLabel())
				if r.Status.Finished() && !g.reserved {
					name.Run = g.runKey(&run{r, a})
				}
				table.Rows = append(table.Rows, []page.Cell{
					name, page.Text(strconv.FormatUint(r.Seed, 10)), page.Text(f.name),
					countCell(int(r.Steps)), page.Text(r.Cause),
				})
			}
		}
	}
	if table.Rows == nil {
		return page.Section{}
	}
	block := page.Block{Name: "flagged-runs", Caption: "Every run that the warnings count.", Table: table}
	return page.Section{Title: "Flagged runs", Blocks: []page.Block{block}}
}
