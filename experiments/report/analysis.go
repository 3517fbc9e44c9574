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

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

// A report's size must not grow with the study. Tables of all settings hold what these leave out.
const (
	mostProblems = 6  // with findings and figures of their own
	mostDrawn    = 12 // curves in one panel
)

// analysis is all that the sections are written from.
type analysis struct {
	studies  []*results.Study
	groups   []*group // as the configs order them, without the confirmation's
	problems []*problem
}

// problem is the groups that can be compared: they share a world, a discount and an objective.
type problem struct {
	label     string
	number    int // from 1, for file names
	objective string
	groups    []*group // as the configs order them; each has a finished run
	ranked    []*group // best first
	drawn     []*group // those with curves in the figures, in the order of groups
	scheduled []*group // best first, if the problem compares step sizes
}

func analyse(ctx context.Context, studies []*results.Study) (*analysis, error) {
	a := &analysis{studies: studies}
	for i, folder := range folderNames(studies) {
		if err := a.add(studies[i], folder); err != nil {
			return nil, err
		}
	}
	finished := filter(a.groups, func(g *group) bool { return len(g.runs) > 0 })
	for i, groups := range partition(finished, func(g *group) string { return fmt.Sprintf("%q %q", g.objective, g.task) }) {
		p := &problem{number: i + 1, objective: groups[0].objective, groups: groups}
		p.rank()
		if i < mostProblems {
			p.chooseDrawn()
			p.findSchedules()
		}
		a.problems = append(a.problems, p)
	}
	a.labelProblems()

	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(runtime.GOMAXPROCS(0) + 1) // one more, so that an odd group out does not run alone
	for _, g := range finished {
		readers.Go(func() error { return g.read(ctx) })
		if g.confirmed() {
			readers.Go(func() error { return g.confirmation.read(ctx) })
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
		rules = a.rules() // one yardstick for all folders
	}
	confirmations := map[string]*results.Group{}
	for _, saved := range study.Confirmation {
		confirmations[saved.Identity()] = saved
	}
	for _, saved := range study.Groups {
		g := newGroup(study, saved, definitions[saved], rules, folder)
		if again := confirmations[saved.Identity()]; again != nil {
			g.confirmation = newGroup(study, again, definitions[saved], rules, folder)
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
			for key, value := range p.groups[0].task {
				if values[key] == nil {
					values[key] = map[string]bool{}
				}
				values[key][value] = true
			}
		}
		mixed := len(distinct(namesakes, func(p *problem) string { return p.objective })) > 1
		for _, p := range namesakes {
			words := []string{p.groups[0].worldName()}
			for _, key := range slices.Sorted(maps.Keys(p.groups[0].task)) {
				if len(values[key]) > 1 {
					words = append(words, shortKey(key)+"="+p.groups[0].task[key])
				}
			}
			if p.label = strings.Join(words, " "); mixed {
				p.label += " (" + strings.Join(distinct(p.groups, func(g *group) string { return g.Algorithm }), ", ") + ")"
			}
		}
	}
}

func (p *problem) rank() {
	for _, i := range stats.Rank(each(p.groups, func(g *group) []stats.Final { return g.Finals() }), p.objective) {
		p.groups[i].problem, p.groups[i].rank = p, len(p.ranked)+1
		p.ranked = append(p.ranked, p.groups[i])
	}
}

// families returns the groups of each variant.
func (p *problem) families() [][]*group {
	return partition(p.groups, func(g *group) string { return g.family })
}

// contenders returns each variant's best group, best first.
func (p *problem) contenders() []*group {
	return each(partition(p.ranked, func(g *group) string { return g.family }), func(family []*group) *group { return family[0] })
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
		if g.drawn, g.color, g.legend = true, i, g.label; len(contenders) == 1 {
			g.legend = cmp.Or(g.settingsWithout(results.DefinesTask), g.label)
		}
	}
}

// bestDrawn returns up to limit of the drawn groups in the order of the config. Each variant's
// best is chosen before any one's second.
func (p *problem) bestDrawn(limit int) []*group {
	contenders := p.contenders()
	chosen := slices.SortedFunc(slices.Values(p.drawn), func(a, b *group) int {
		return cmp.Or(cmp.Compare(indicator(slices.Contains(contenders, b)), indicator(slices.Contains(contenders, a))), byRank(a, b))
	})[:min(len(p.drawn), limit)]
	return filter(p.drawn, func(g *group) bool { return slices.Contains(chosen, g) })
}

func byRank(a, b *group) int { return cmp.Compare(a.rank, b.rank) }

// has reports whether any group has a metric or a measure.
func (p *problem) has(name string) bool {
	return slices.ContainsFunc(p.groups, func(g *group) bool { return g.has(name) })
}

// control reports whether the runs look for a policy in a world with a fixed optimum, so that
// solving and collapsing mean something.
func (p *problem) control() bool { return p.has(solved) }

// file names one of the problem's figures or tables. A study of one world needs no number.
func (p *problem) file(name string) string {
	if p.number == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, p.number)
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// partition gathers items with equal keys, in the order that they first appear.
func partition[T any](items []T, key func(T) string) [][]T {
	var parts [][]T
	index := map[string]int{}
	for _, item := range items {
		name := key(item)
		if _, known := index[name]; !known {
			index[name], parts = len(parts), append(parts, nil)
		}
		parts[index[name]] = append(parts[index[name]], item)
	}
	return parts
}

func distinct[T any](items []T, key func(T) string) []string {
	return each(partition(items, key), func(part []T) string { return key(part[0]) })
}
