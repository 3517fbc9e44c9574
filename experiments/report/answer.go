package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/experiments/measure"
	"github.com/gridtruth/gridtruth/experiments/stats"
	"github.com/gridtruth/gridtruth/experiments/verdict"
)

const (
	longestAnswer = 3 // sentences
	mostNamed     = 3 // settings or worlds in one of them
)

// answer says what the study found, in a few plain sentences without intervals.
func (a *analysis) answer() []string {
	var sentences []string
	switch {
	case len(a.problems) == 0:
	case a.focused():
		sentences = a.focusAnswer()
	case len(a.sampledProblems()) < len(a.problems):
		return a.oracleAnswer()
	case a.generalises():
		sentences = a.generalisationAnswer()
	case a.survey() != nil:
		sentences = a.survey().answer()
	case len(a.problems) > 1:
		if sentences = spoken(a.acrossAnswer()); len(sentences) == 0 {
			sentences = a.worldsAnswer()
		}
	case len(a.problems[0].groups) == 1:
		sentences = a.problems[0].soloAnswer()
	default:
		sentences = a.problems[0].contestAnswer()
	}
	return leading(spoken(append([]string{a.missingSentence()}, sentences...)), longestAnswer)
}

// soloAnswer speaks of a single setting.
func (p *problem) soloAnswer() []string {
	g := p.groups[0]
	if g.countRuns((*run).diverged) == len(g.runs) {
		return []string{
			fmt.Sprintf("%s diverged on %s%s.", g.label, p.label, g.onSeeds(len(g.runs))),
			"Its numbers grew until they were no longer finite, so it has no usable result.",
		}
	}
	if !p.searches() {
		sentences := []string{fmt.Sprintf("On %s, %s ends with %s %s.",
			p.label, g.label, averageOf(p.Objective, g), g.shown(p.objective))}
		sentences = spoken(append(sentences, p.convergenceSentence()))
		for _, name := range filter(unique(append(p.asked(), bestArm, worstError)...), g.has) {
			sentences = append(sentences, fmt.Sprintf("Its %s is %s.", averageOf(g.metric(name), g), g.shown(name)))
		}
		return append(leading(sentences, longestAnswer-1), g.spreadSentence())
	}
	best := "the best possible is " + page.Format(g.optimal())
	if p.limited() {
		best = "the best known for what it sees is " + page.Format(p.bestKnown())
	} else if p.scored() == trueReturn && p.aliased() {
		best = "the upper bound is " + page.Format(g.optimal())
	}
	level := fmt.Sprintf("Its %s ends at %s, where %s.",
		averageOf(g.metric(p.scored()), g), g.shown(p.scored()), best)
	if p.changing() {
		return []string{g.solvedSentence(), level, g.recoverySentence()}
	}
	return []string{g.solvedSentence(), level, successSentence(p.groups)}
}

func (g *group) onSeeds(n int) string {
	if len(g.runs) == 1 {
		return ""
	}
	return " on " + whole(n) + " of " + count(len(g.runs), "seed")
}

func (g *group) solvedSentence() string {
	world := g.problem.label
	if g.changeSteps() != nil {
		world = "the last stage of " + world
	}
	switch {
	case !g.has(solved):
		return fmt.Sprintf("No claim can be made that %s solved %s, or that it failed to.", g.label, world)
	case len(g.runs) > 1 || g.total(solved) == 1:
		return fmt.Sprintf("%s solved %s%s.", g.label, world, g.onSeeds(g.total(solved)))
	}
	return fmt.Sprintf("%s did not solve %s: %s.", g.label, world, map[measure.Outcome]string{
		measure.Collapsed: "it ended far below its own best",
		measure.Stalled:   "it ended little or no better than doing nothing useful",
		measure.Partial:   "it came only part of the way",
	}[g.runs[0].Outcome])
}

func (g *group) spreadSentence() string {
	sample, format := g.sample(g.objective), formatOf(g.problem.Objective)
	if len(sample) < 2 {
		return "That is one seed, and another may end elsewhere."
	}
	return fmt.Sprintf("Over its %s, the %s runs from %s to %s.",
		count(len(sample), "seed"), g.problem.Objective.Label, format(slices.Min(sample)), format(slices.Max(sample)))
}

// field returns what the problem sets against each other: its variants at their best, or else its one sweep.
func (p *problem) field() []*group {
	switch contenders := p.contenders(); {
	case p.Confirmed:
		return each(filter(contenders, (*group).confirmed), func(g *group) *group { return g.confirmation })
	case len(contenders) > 1:
		return contenders
	}
	return p.ranked
}

// contestAnswer speaks of several settings on one world.
func (p *problem) contestAnswer() []string {
	field := p.field()
	opening := "On " + p.label + ", "
	switch {
	case len(p.contenders()) == 1:
		opening = "For " + field[0].family + " on " + p.label + ", "
	case p.Confirmed:
		opening = "On " + p.label + ", with each variant's best setting run again on fresh seeds, "
	case len(field) < len(p.groups):
		opening = "On " + p.label + ", with each variant at its best setting, "
	}
	main := newStanding(field, p.Objective)
	sentences := spoken([]string{opening + main.clause() + ".", p.convergenceSentence()})
	if !main.judged() {
		sentences = append(sentences,
			fmt.Sprintf("A verdict takes at least %d seeds that the settings share.", stats.LeastSeeds))
		return append(sentences, p.solvedCounts(field))
	}
	for _, name := range p.asked() {
		if asked := newStanding(field, p.metric(name)); asked.judged() {
			sentences = append(sentences, asked.sentence())
		}
	}
	for _, name := range p.alsoCompared() {
		// The counts below speak of solving, and the area adds little to a verdict on the objective.
		telling := name != solved && (name != area || len(main.beaten) == 0)
		if other := newStanding(field, p.metric(name)); telling && len(sentences) == 1 && len(other.beaten) > 0 {
			sentences = append(sentences, other.sentence())
		}
	}
	if sentences = spoken(append(sentences, p.solvedCounts(field))); len(main.beaten) == 0 {
		return append(sentences,
			"No clear difference does not mean that they are equal: more seeds might tell them apart.")
	}
	if len(sentences) == 1 {
		c := compare(main.leader, main.beaten[0], p.objective)
		sentences = append(sentences,
			fmt.Sprintf("One of its runs beats a run of %s %s of the time, with ties as half.",
				c.worse.shortLabel(), percent(c.chance())))
	}
	return sentences
}

func (p *problem) solvedCounts(field []*group) string {
	field = filter(leading(field, mostNamed), func(g *group) bool { return g.has(solved) })
	if !p.control() || len(field) == 0 {
		return ""
	}
	counts := each(field, func(g *group) string { return g.shortLabel() + " on " + g.shareCell(solved).Text })
	first := field[0]
	counts[0] = fmt.Sprintf("%s solved it on %s %s", first.shortLabel(), first.shareCell(solved).Text,
		plural(len(first.runs), "seed"))
	return list(counts, len(counts)) + "."
}

// worldsAnswer says, over several worlds, where one setting is clearly ahead of all its rivals.
func (a *analysis) worldsAnswer() []string {
	objectives := distinct(a.problems, func(p *problem) string { return p.groups[0].subject(p.Objective) })
	opening := fmt.Sprintf("The study has %s, each judged apart by its %s.",
		count(len(a.problems), a.noun()), strings.Join(objectives, " or "))
	if !a.hasContest() {
		scores := each(a.problems, func(p *problem) string {
			g := p.groups[0]
			return fmt.Sprintf("%s on %s", g.shown(p.objective), p.label)
		})
		first := a.problems[0]
		if len(objectives) > 1 {
			return []string{opening, "They end at " + list(scores, mostProblems) + ".", a.solvedOverWorlds()}
		}
		return append(a.solvedAlone(),
			fmt.Sprintf("The final %s is %s.", averageOf(first.Objective, first.groups[0]), list(scores, mostProblems)))
	}
	return []string{a.worldByWorld(), a.solvedOverWorlds(), opening}
}

// hasContest reports whether some world has two settings.
func (a *analysis) hasContest() bool {
	return slices.ContainsFunc(a.problems, func(p *problem) bool { return len(p.groups) > 1 })
}

// solvedAlone counts the solved runs of worlds that have one setting each, and names the hardest.
func (a *analysis) solvedAlone() []string {
	groups := each(filter(a.problems, (*problem).control), func(p *problem) *group { return p.groups[0] })
	if groups = filter(groups, func(g *group) bool { return len(g.sample(solved)) > 0 }); len(groups) < 2 {
		return nil
	}
	won, judged := 0, 0
	for _, g := range groups {
		won, judged = won+g.total(solved), judged+len(g.sample(solved))
	}
	sentences := []string{fmt.Sprintf("Of %s on %s, %s solved theirs.",
		count(judged, "run"), count(len(groups), a.noun()), whole(won))}
	share := func(g *group) float64 { return float64(g.total(solved)) / float64(len(g.sample(solved))) }
	hardest := slices.MinFunc(groups, func(g, h *group) int { return cmp.Compare(share(g), share(h)) })
	if len(filter(groups, func(g *group) bool { return share(g) == share(hardest) })) > 1 {
		return sentences
	}
	return append(sentences,
		fmt.Sprintf("The fewest did on %s: %s.", hardest.problem.label, hardest.shareCell(solved).Text))
}

func (a *analysis) noun() string {
	world := func(p *problem) string {
		keys := maps.Clone(p.task)
		maps.DeleteFunc(keys, func(key, _ string) bool { return strings.HasPrefix(key, "agent.") })
		return fmt.Sprint(keys)
	}
	if len(distinct(a.problems, world)) < len(a.problems) {
		return "problem" // as predicting and controlling on one world are
	}
	return "world"
}

// worldByWorld says who is ahead on each world, judged apart.
func (a *analysis) worldByWorld() string {
	results, noun := map[*problem]string{}, a.noun()
	for _, p := range a.problems {
		results[p] = p.result()
	}
	clauses := each(partition(a.problems, func(p *problem) string { return results[p] }),
		func(alike []*problem) string {
			worlds := list(each(alike, func(p *problem) string { return p.label }), mostNamed)
			if len(alike) == len(a.problems) && len(alike) > mostNamed {
				worlds = "every " + noun
			} else if len(alike) > mostNamed {
				worlds = count(len(alike), noun)
			}
			return "on " + worlds + ", " + results[alike[0]]
		})
	if len(clauses) > mostProblems {
		clauses = append(clauses[:mostProblems], "on the others, see the table of verdicts")
	}
	return "O" + strings.Join(clauses, "; ")[1:] + "."
}

// result says in a few words who is ahead.
func (p *problem) result() string {
	field := p.field()
	s := newStanding(field, p.Objective)
	leader := s.leader.family
	if len(p.contenders()) == 1 {
		leader = s.leader.label
	}
	switch {
	case len(field) == 1:
		return "there is only one setting"
	case !s.judged():
		return "there are too few seeds for a verdict"
	case len(s.beaten) == 0:
		return "the leader is not clearly ahead of any rival"
	case len(s.beaten) < len(field)-1:
		return fmt.Sprintf("%s is clearly ahead of %d of its %d rivals", leader, len(s.beaten), len(field)-1)
	}
	return leader + " is clearly ahead"
}

// solvedOverWorlds counts the solved runs of each variant's best setting on each world.
func (a *analysis) solvedOverWorlds() string {
	var winners []*group
	opening := "Over all " + a.noun() + "s, "
	for _, p := range filter(a.problems, (*problem).control) {
		contenders := p.contenders()
		if winners = append(winners, contenders...); len(contenders) < len(p.groups) {
			opening = "At its best setting on each world, "
		}
	}
	type tally struct {
		family      string
		won, judged int
	}
	tallies := each(partition(winners, func(g *group) string { return g.family }), func(family []*group) tally {
		t := tally{family: family[0].family}
		for _, g := range family {
			t.won, t.judged = t.won+g.total(solved), t.judged+len(g.sample(solved))
		}
		return t
	})
	if len(tallies) == 0 {
		return ""
	}
	slices.SortStableFunc(tallies, func(a, b tally) int { return b.won*max(a.judged, 1) - a.won*max(b.judged, 1) })
	first := tallies[0]
	counts := each(tallies, func(t tally) string {
		return fmt.Sprintf("%s %s of %s", t.family, whole(t.won), whole(t.judged))
	})
	counts[0] = fmt.Sprintf("%s solved %s of %s", first.family, whole(first.won), count(first.judged, "run"))
	return opening + list(counts, verdict.Finalists) + "."
}
