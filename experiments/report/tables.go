package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/experiments/measure"
)

// field is a column of a table that has a row for each group.
type field struct {
	page.Column
	cell func(*group) page.Cell
}

func tabulate(groups []*group, fields ...field) *page.Table {
	return &page.Table{
		Columns: each(fields, func(f field) page.Column { return f.Column }),
		Rows: each(groups, func(g *group) []page.Cell {
			return each(fields, func(f field) page.Cell { return f.cell(g) })
		}),
	}
}

// mostDetailed is how many settings the tables beyond the ranking have. summary.json has every run's measures.
const mostDetailed = 1000

// detailNote ends the caption of such a table.
func detailNote(groups []*group) string {
	if len(groups) <= mostDetailed {
		return ""
	}
	return fmt.Sprintf(" The table has the best %s of %s.", whole(mostDetailed), count(len(groups), "setting"))
}

func textField(title string, text func(*group) string) field {
	return field{page.Column{Title: title}, func(g *group) page.Cell { return page.Text(text(g)) }}
}

func numberField(title, header string, number func(*group) float64) field {
	return field{page.Column{Title: title, Fields: []string{header}},
		func(g *group) page.Cell { return page.Number(number(g)) }}
}

func countCell(n int) page.Cell { return page.Cell{Text: whole(n), Numbers: []float64{float64(n)}} }

func intervalColumn(title, header string) page.Column {
	return page.Column{Title: title, Fields: []string{header, header + "_low", header + "_high"}}
}

// settingField names a group, and links to its median run.
var settingField = field{page.Column{Title: "Setting"}, func(g *group) page.Cell {
	if g.reserved {
		return page.Text(g.label)
	}
	return page.Cell{Text: g.label, Run: g.runKey(g.medianRun())}
}}

// metricFields returns a column of averages with intervals for each of the names that some group has.
// A measure of changes between evaluations has a column for each spacing, so that like stands beside like.
func metricFields(groups []*group, names ...string) []field {
	const mostSpacings = 4
	var fields []field
	for _, name := range unique(names...) {
		holds := func(g *group) bool { return g.has(name) }
		if !slices.ContainsFunc(groups, holds) {
			continue
		}
		title := capitalised(name)
		if metric := groups[0].metric(name); !isOutcome(metric) { // an outcome is counted, not resampled
			title = capitalised(averageOf(metric, groups...))
			estimateAll(groups, name)
		}
		var spacings []string
		if measure.PerEvaluation(name) {
			spacings = distinct(filter(groups, holds), (*group).spacing)
			spacings = filter(spacings, func(s string) bool { return s != "" })
		}
		if len(spacings) < 2 {
			fields = append(fields,
				field{intervalColumn(title, name), func(g *group) page.Cell { return g.cell(name) }})
			continue
		}
		for _, spacing := range leading(spacings, mostSpacings) {
			column := intervalColumn(title+", every "+spacing+" steps", name+"_every_"+spacing)
			fields = append(fields, field{column, func(g *group) page.Cell {
				if g.spacing() != spacing {
					return page.Number(math.NaN())
				}
				return g.cell(name)
			}})
		}
	}
	return fields
}

// spacing is the steps between the group's evaluations, or nothing if all its runs diverged.
func (g *group) spacing() string {
	if !g.has(measure.EvalSteps) {
		return ""
	}
	return fmt.Sprintf("%.0f", g.average(measure.EvalSteps))
}

var seedsColumn = page.Column{Title: "Seeds", Fields: []string{"seeds", "diverged", "infinite", "missing"}}

var seedsField = field{seedsColumn, func(g *group) page.Cell {
	cell := countCell(len(g.runs))
	var remarks []string
	for i, n := range []int{g.countRuns((*run).diverged), g.countRuns((*run).endless), len(g.Runs) - len(g.runs)} {
		if cell.Numbers = append(cell.Numbers, float64(n)); n > 0 {
			remarks = append(remarks, whole(n)+[]string{" diverged", " at −∞", " missing"}[i])
		}
	}
	if remarks != nil {
		cell.Detail = "(" + strings.Join(remarks, ", ") + ")"
	}
	return cell
}}
