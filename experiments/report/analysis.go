package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/experiments/verdict"
)

// A report's size must not grow with the study. Tables of all settings hold what these leave out.
const (
	mostProblems = 6  // with findings and figures of their own
	mostDrawn    = 12 // curves in one panel
)

// analysis is all that the sections are written from.
type analysis struct {
	studies  []*results.Study
	metrics  agent.Metrics
	decision *verdict.Decision
	blames   []verdict.Blame // by group
	groups   []*group        // as the configs order them, without the confirmation's
	problems []*problem
	suites   []*suite // those of several worlds, or of a search
	cautions []string // about the other suites

	oneSetting bool                      // the first groups of all problems have one label
	numbered   map[string]map[string]int // by key: the places of its values, once brief has needed them
}

// problem is the groups that can be compared: they share a world, a discount and an objective.
type problem struct {
	*verdict.Problem
	label     string
	task      map[string]string // the keys of a description that define what is to be learned
	number    int               // from 1, for file names
	objective string            // Objective's name
	groups    []*group          // as the configs or report.order order them; each has a finished run
	ranked    []*group          // best first
	drawn     []*group          // those with curves in the figures, in the order of groups
	mixed     bool              // it has several families
	scheduled []*group          // best first, if the problem compares step sizes
}

func analyse(ctx context.Context, studies []*results.Study) (*analysis, error) {
	a := &analysis{studies: studies, numbered: map[string]map[string]int{}}
	for i, folder := range folderNames(studies) {
		if err := a.add(studies[i], folder); err != nil {
			return nil, err
		}
	}
	judgement := results.Judge(studies...)
	a.metrics, a.decision, a.blames = judgement.Entries.Metrics, judgement.Decision, judgement.Blames
	for i, decided := range a.decision.Problems {
		p := a.newProblem(decided, i+1)
		if i < mostProblems {
			p.chooseDrawn()
			p.findSchedules()
		}
		a.problems = append(a.problems, p)
	}
	a.labelProblems()
	a.oneSetting = len(distinct(a.problems, func(p *problem) string { return p.groups[0].label })) == 1
	a.findSuites()

	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(runtime.GOMAXPROCS(0) + 1) // one more, so that an odd group out does not run alone
	for _, p := range a.featured() {
		for _, g := range p.groups {
			readers.Go(func() error { return g.read(ctx) })
		}
	}
	return a, readers.Wait()
}

// folderNames tells several studies apart by as little of their paths as will do.
func folderNames(studies []*results.Study) []string {
	if len(studies) == 1 {
		return []string{""}
	}
	names := distinct(studies, func(s *results.Study) string { return filepath.Base(s.Dir) })
	if len(names) < len(studies) {
		names = each(studies, func(s *results.Study) string { return filepath.ToSlash(filepath.Clean(s.Dir)) })
	}
	return names
}

func (a *analysis) add(study *results.Study, folder string) error {
	definitions, err := study.Configs()
	if err != nil {
		return err
	}
	config, err := study.Config()
	if err != nil {
		return err
	}
	rules := config.Report
	if len(a.groups) > 0 {
		if rules = a.rules(); rules.Solved != config.Report.Solved || rules.Collapsed != config.Report.Collapsed {
			if err := study.Measure(rules); err != nil { // one yardstick for all folders
				return err
			}
		}
	}
	confirmations := map[string]*results.Group{}
	for _, saved := range study.Confirmation {
		confirmations[saved.Identity()] = saved
	}
	for _, saved := range study.Groups {
		g := a.newGroup(study, saved, definitions[saved], rules, folder)
		if len(confirmations) > 0 { // an identity is slow to spell out
			if again := confirmations[saved.Identity()]; again != nil {
				g.confirmation = a.newGroup(study, again, definitions[saved], rules, folder)
				g.confirmation.reserved = true
			}
		}
		a.groups = append(a.groups, g)
	}
	return nil
}

func (a *analysis) rules() configs.Report { return a.groups[0].rules }

func (a *analysis) featured() []*problem { return a.problems[:min(len(a.problems), mostProblems)] }

// labelProblems names each by its world, and by what sets it apart from others of that name.
func (a *analysis) labelProblems() {
	for _, namesakes := range partition(a.problems, func(p *problem) string { return p.groups[0].worldName() }) {
		values := map[string]map[string]bool{}
		for _, p := range namesakes {
			for key, value := range p.task {
				if values[key] == nil {
					values[key] = map[string]bool{}
				}
				values[key][value] = true
			}
		}
		mixed := len(distinct(namesakes, func(p *problem) string { return p.objective })) > 1
		for _, p := range namesakes {
			words := []string{p.groups[0].worldName()}
			for _, key := range slices.Sorted(maps.Keys(p.task)) {
				if len(values[key]) > 1 {
					words = append(words, p.groups[0].worldWord(key))
				}
			}
			if p.label = strings.Join(words, " "); mixed {
				algorithms := distinct(p.groups, func(g *group) string { return g.Algorithm })
				p.label += " (" + strings.Join(algorithms, ", ") + ")"
			}
			if p.Oracle {
				p.label += " with an oracle"
			}
		}
	}
}

func (a *analysis) newProblem(decided *verdict.Problem, number int) *problem {
	at := func(index int) *group { return a.groups[index] }
	p := &problem{Problem: decided, number: number, objective: decided.Objective.Name}
	p.groups, p.ranked = inUsersOrder(each(decided.Groups, at)), each(decided.Ranking, at)
	p.task = p.groups[0].Task()
	for i, g := range p.ranked {
		p.mixed = p.mixed || g.family != p.ranked[0].family
		for _, stage := range filter([]*group{g, g.confirmation}, func(stage *group) bool { return stage != nil }) {
			stage.problem, stage.objective, stage.rank = p, p.objective, i+1
		}
	}
	return p
}

// metric returns the declaration of a metric or a measure.
func (a *analysis) metric(name string) agent.Metric {
	metric, _ := a.metrics.Lookup(name)
	return metric
}

func (p *problem) metric(name string) agent.Metric { return p.groups[0].metric(name) }

// families returns the groups of each variant.
func (p *problem) families() [][]*group {
	return partition(p.groups, func(g *group) string { return g.Marked(g.variant) })
}

// sweeps returns the groups of each variant, best first.
func (p *problem) sweeps() [][]*group {
	return partition(p.ranked, func(g *group) string { return g.Marked(g.variant) })
}

// contenders returns each variant's best group, best first.
func (p *problem) contenders() []*group {
	return each(p.sweeps(), func(sweep []*group) *group { return sweep[0] })
}

func (p *problem) chooseDrawn() {
	chosen := p.ranked
	contenders := p.contenders()
	if len(chosen) > mostDrawn && len(contenders) > 1 {
		chosen = contenders
	}
	chosen = chosen[:min(len(chosen), mostDrawn)]
	p.drawn = filter(p.groups, func(g *group) bool { return slices.Contains(chosen, g) })
	for i, g := range p.drawn {
		g.drawn, g.color, g.legend = true, i, g.shortLabel()
	}
}

// bestDrawn returns up to limit of the drawn groups in the order of the config. Each variant's
// best is chosen before any one's second.
func (p *problem) bestDrawn(limit int) []*group {
	contenders := p.contenders()
	contends := func(g *group) float64 { return indicator(slices.Contains(contenders, g)) }
	chosen := leading(slices.SortedFunc(slices.Values(p.drawn), func(a, b *group) int {
		return cmp.Or(cmp.Compare(contends(b), contends(a)), byRank(a, b))
	}), limit)
	return filter(p.drawn, func(g *group) bool { return slices.Contains(chosen, g) })
}

// selection says which of the problem's settings a figure shows, unless it shows them all.
func (p *problem) selection(shown []*group) string {
	among := func(groups []*group) bool {
		return !slices.ContainsFunc(shown, func(g *group) bool { return !slices.Contains(groups, g) })
	}
	which := ""
	switch {
	case len(shown) == len(p.groups):
		return ""
	case among(p.ranked[:len(shown)]):
		which = ", from the top of the ranking"
	case among(p.contenders()):
		which = ", each the best of its variant"
	}
	return fmt.Sprintf(" The figure has %d of the %s%s.", len(shown), count(len(p.groups), "setting"), which)
}

func byRank(a, b *group) int { return cmp.Compare(a.rank, b.rank) }

// has reports whether any group has a metric or a measure.
func (p *problem) has(name string) bool {
	return slices.ContainsFunc(p.groups, func(g *group) bool { return g.has(name) })
}

// searches reports whether the runs look for a policy. A bandit's report is about regret instead,
// unless its updates are scored one by one.
func (p *problem) searches() bool {
	return p.has(area) && (!p.groups[0].config.World.Bandit || p.has(improvement))
}

// control reports whether the report speaks of solving and collapsing.
func (p *problem) control() bool { return p.searches() && p.has(solved) }

// file names one of the problem's figures or tables. A study of one world needs no number.
func (p *problem) file(name string) string {
	if p.number == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, p.number)
}
