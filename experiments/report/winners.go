package report

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

const (
	winnersDir  = "winners"
	mostWinners = 200 // of a suite
)

// winner is a variant's best setting: on one world, or for all of a suite's.
type winner struct {
	variant *variant
	where   string
	groups  []*group
	file    string // its config, or empty if this program cannot write one
}

func (g *group) rangeOf(key string) *configs.Range {
	at := slices.IndexFunc(g.Settings, func(setting results.Setting) bool { return setting.Key == key })
	if at < 0 {
		return nil
	}
	return g.Settings[at].Range
}

// winnerBeside returns the first of the variant in the ranking of a group's world.
func (v *variant) winnerBeside(g *group) *group {
	return g.problem.ranked[slices.IndexFunc(g.problem.ranked, func(other *group) bool {
		return other.variant == g.variant
	})]
}

func (u *suite) findWinners(taken map[string]bool) {
	add := func(v *variant, where string, groups ...*group) {
		w, stem := winner{variant: v, where: where, groups: groups}, results.Slug(v.first.variant)
		if len(groups) == 1 && len(u.analysis.problems) > 1 {
			stem = results.Slug(v.first.variant + " " + where)
		}
		if !slices.ContainsFunc(groups, func(g *group) bool { return g.config.Agent == nil }) {
			w.file = winnersDir + "/" + stem + ".yaml"
			for n := 2; taken[w.file]; n++ {
				w.file = fmt.Sprintf("%s/%s-%d.yaml", winnersDir, stem, n)
			}
		}
		taken[w.file], u.winners = true, append(u.winners, w)
	}
	tuned := filter(u.ranked, func(v *variant) bool { return len(v.settings) > 1 })
	for _, v := range tuned {
		if u.Worlds > 1 && len(u.winners) < mostWinners {
			add(v, "all worlds", u.groupsOf(v.Shared)...)
		}
	}
	worlds := u.worldNames()
	for _, v := range tuned {
		for world, g := range leading(u.groupsOf(v.PerWorld), mostWinners-len(u.winners)) {
			add(v, worlds[world], v.winnerBeside(g))
		}
	}
}

// edges describes each searched key whose winning value is the furthest tried, or in the last tenth of its range.
func (w winner) edges() (edges []string) {
	const margin, fewest = 0.1, 3
	g, v := w.groups[0], w.variant
	if stats.Same(slices.Min(v.means), slices.Max(v.means)) { // the winner is only the first
		return nil
	}
	for _, setting := range filter(g.Settings, func(s results.Setting) bool { return s.Range != nil }) {
		var tried []float64
		for _, text := range distinct(v.leaders(), func(g *group) string { return g.valueOf(setting.Key) }) {
			if x, err := strconv.ParseFloat(text, 64); err == nil {
				tried = append(tried, x)
			}
		}
		x, err := strconv.ParseFloat(setting.Value, 64)
		if err != nil || len(tried) < fewest {
			continue
		}
		position := 0.5
		if setting.Range.Choices == nil {
			position = setting.Range.Position(x)
		}
		word := g.naming().word(setting.Key, setting.Value)
		if x == slices.Min(tried) || position < margin {
			edges = append(edges, fmt.Sprintf("%s is at the low end of %s", word, setting.Range))
		} else if x == slices.Max(tried) || position > 1-margin {
			edges = append(edges, fmt.Sprintf("%s is at the high end of %s", word, setting.Range))
		}
	}
	return edges
}

func (u *suite) warnings() (warnings []string) {
	const advice = "If the key allows, a wider range may hold a better setting."
	perWorld := 0
	for _, w := range u.winners {
		switch edges := w.edges(); {
		case edges == nil:
		case len(w.groups) == u.Worlds && len(warnings) < mostCalled:
			warnings = append(warnings, fmt.Sprintf("The winner for %s on %s lies at the edge of a range: %s. %s",
				w.groups[0].family, w.where, list(edges, mostNamed), advice))
		default:
			perWorld++
		}
	}
	if perWorld > 0 {
		warnings = append(warnings,
			fmt.Sprintf("Of the winners on single worlds, the table has %s at the edge of a range.", whole(perWorld)))
	}
	return append(warnings, u.budgetWarning()...)
}

func (u *suite) budgetWarning() []string {
	if len(distinct(u.variants, func(v *variant) string { return whole(len(v.Settings)) })) < 2 {
		return nil
	}
	budgets := each(u.variants, func(v *variant) string {
		return count(len(v.Settings), "setting") + " for " + v.first.family
	})
	return []string{fmt.Sprintf("The variants had unequal tuning budgets on %s: %s. More tries favour a variant.",
		u.label, list(budgets, mostCalled))}
}

func (u *suite) winnerBlock() []page.Block {
	table := &page.Table{Columns: []page.Column{
		{Title: "Variant"}, {Title: "World"}, {Title: "Setting"}, {Title: "At an edge"}, {Title: "Config"},
	}}
	for _, w := range u.winners {
		g := w.groups[0]
		table.Rows = append(table.Rows, each([]string{
			g.family, w.where, g.settingsInFull(g.OfWorld), list(w.edges(), mostNamed), w.file,
		}, page.Text))
	}
	caption := "Each variant's winner. On one world it is the first in that world's ranking. " +
		"Any config named here lies beside the report, and “gridtruth train” runs it."
	return []page.Block{{Name: u.file("winners"), Caption: caption, Table: table}}
}

// winnerFiles returns the winners' configs, for a report in a folder. In the study's own they move with it.
// A winner loses its file if this program cannot load the latest config, or one config cannot hold all its worlds.
func (a *analysis) winnerFiles(dir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	home, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for _, u := range a.featuredSuites() {
		for i, w := range u.winners {
			if w.file == "" {
				continue
			}
			study, err := w.groups[0].study.Config()
			if err != nil {
				return nil, err
			}
			var text []byte
			if len(study.Seeds) > 0 {
				text = study.ConfigAcross(each(w.groups, func(g *group) *configs.Group { return g.config }))
			}
			if text == nil {
				u.winners[i].file = ""
				continue
			}
			files[w.file] = bytes.ReplaceAll(text, []byte(filepath.Join(home, "inputs")), []byte("../inputs"))
		}
	}
	return files, nil
}
