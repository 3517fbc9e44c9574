package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// setupSection records what was run, and the scores of the worlds that have no section of their own.
func (a *analysis) setupSection() page.Section {
	const mostColumns, mostValues = 6, 6
	section := page.Section{Title: "Setup"}
	if len(a.problems) > 1 {
		var all []*group
		for _, p := range a.problems {
			all = append(all, p.ranked...)
		}
		objectives := each(a.problems, func(p *problem) string { return p.objective })
		fields := slices.Concat(
			[]field{textField("World", func(g *group) string { return g.problem.label }), settingField, seedsField},
			metricFields(all, append(objectives, value, success)...),
			[]field{numberField("Optimum", "optimal", (*group).optimal)})
		section.Blocks = append(section.Blocks, page.Block{
			Name: "all-settings", Caption: "Final scores of every setting on every world.",
			Table: tabulate(all, fields...),
		})
	}
	section.Blocks = append(section.Blocks, a.longValuesBlock()...)
	families := partition(a.groups, func(g *group) string { return g.family })
	table := &page.Table{Columns: []page.Column{{Title: "Key"}}}
	caption := "The settings of each variant; config.yaml has them in full."
	if len(families) > mostColumns {
		families = families[:mostColumns]
		caption = fmt.Sprintf("The settings of the first %d variants; config.yaml has them all.", mostColumns)
	}
	keys := map[string]string{}
	for _, family := range families {
		table.Columns = append(table.Columns, page.Column{Title: family[0].family})
		for _, g := range family {
			maps.Copy(keys, g.Description)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		cells := each(families, func(family []*group) page.Cell {
			values := distinct(family, func(g *group) string { return g.Named(key) })
			return page.Text(list(filter(values, func(text string) bool { return text != "" }), mostValues))
		})
		if slices.ContainsFunc(cells, func(cell page.Cell) bool { return cell.Text != "" && cell.Text != "null" }) {
			table.Rows = append(table.Rows, append([]page.Cell{page.Text(key)}, cells...))
		}
	}
	section.Blocks = append(section.Blocks, page.Block{Name: "settings", Caption: caption, Table: table})
	return section
}

// worldWord names the group's value of a key of the world.
func (g *group) worldWord(key string) string { return g.naming().word(key, g.brief(key, g.Named(key))) }

// brief returns the text of the group's value or, if that is too long for a label, its place in the study.
func (g *group) brief(key, text string) string {
	if !g.tooLongToName(key) {
		return text
	}
	a := g.analysis
	if a.numbered[key] == nil {
		a.numbered[key] = places(distinct(a.groups, func(other *group) string { return other.Named(key) }))
	}
	return "#" + whole(1+a.numbered[key][g.Named(key)])
}

func (g *group) tooLongToName(key string) bool {
	const longest = 40
	names, value := g.naming(), g.Named(key)
	renamed := names.word(key, value) != names.of(shortKey(key))+"="+value
	return len(value) > longest && results.DefinesTask(key) && !strings.HasSuffix(key, "_file") && !renamed
}

// longValuesBlock spells out the values that the worlds' labels only number.
func (a *analysis) longValuesBlock() []page.Block {
	table, seen := &page.Table{Columns: []page.Column{{Title: "Name"}, {Title: "Value"}}}, map[string]bool{}
	for _, p := range a.problems {
		g := p.groups[0]
		for _, key := range filter(slices.Sorted(maps.Keys(p.task)), g.tooLongToName) {
			if word := g.worldWord(key); !seen[word] && strings.Contains(p.label, word) {
				seen[word], table.Rows = true, append(table.Rows, []page.Cell{page.Text(word), page.Text(g.Named(key))})
			}
		}
	}
	if table.Rows == nil {
		return nil
	}
	const caption = "What the numbers in the worlds' names stand for."
	return []page.Block{{Name: "numbered-values", Caption: caption, Table: table}}
}
