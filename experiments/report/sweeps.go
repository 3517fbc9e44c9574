package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/internal/figure"
	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

func (g *group) settingOf(key string) (string, bool) { return results.Settings(g.Settings).Value(key) }

// sweptKeys returns the swept keys in which the groups differ.
func sweptKeys(groups []*group) []string {
	var keys []string
	for _, g := range groups {
		for _, setting := range g.Settings {
			if !slices.Contains(keys, setting.Key) && !sameSetting(g, groups[0], setting.Key) {
				keys = append(keys, setting.Key)
			}
		}
	}
	return keys
}

// valueOf returns a key's value as the user knows it: a file by its name, and a swept value as it was typed.
func (g *group) valueOf(key string) string {
	if searched := g.rangeOf(key); searched != nil && searched.Choices == nil { // a number, and so no file
		drawn, _ := g.settingOf(key)
		return drawn
	}
	if named := g.Named(key); named != g.Description[key] {
		return named
	}
	swept, _ := g.settingOf(key)
	return cmp.Or(swept, g.Description[key])
}

func sameSetting(a, b *group, key string) bool { return a.valueOf(key) == b.valueOf(key) }

// sweepAxis is numeric if every value is a number, and logarithmic if they span a factor of ten.
func sweepAxis(groups []*group, key string) (axis figure.Axis, place func(*group) float64) {
	names := distinct(groups, func(g *group) string { return g.valueOf(key) })
	numbers := map[string]float64{}
	for _, name := range names {
		if x, err := strconv.ParseFloat(name, 64); err == nil && env.Finite(x) {
			numbers[name] = x
		}
	}
	if len(numbers) < len(names) {
		index := places(names)
		place = func(g *group) float64 { return float64(index[g.valueOf(key)]) }
		byValue := partition(groups, func(g *group) string { return g.valueOf(key) })
		briefs := distinct(byValue, func(alike []*group) string { return alike[0].brief(key, alike[0].valueOf(key)) })
		return groups[0].naming().axis(key, briefs), place
	}
	all := each(names, func(name string) float64 { return numbers[name] })
	axis.Label = groups[0].naming().of(shortKey(key))
	axis.Log = slices.Min(all) > 0 && slices.Max(all) >= 10*slices.Min(all)
	return axis, func(g *group) float64 { return numbers[g.valueOf(key)] }
}

// sweepSeries joins the groups' estimates along an axis, unless it is one of names.
func sweepSeries(
	groups []*group, axis figure.Axis, place func(*group) float64, estimate func(*group) stats.Estimate,
) figure.Series {
	groups = slices.Clone(groups)
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(place(a), place(b)) })
	series := figure.Series{Style: figure.Joined, X: each(groups, place)}
	if axis.Names != nil {
		series.Style = figure.Markers
	}
	return withIntervals(series, each(groups, estimate))
}

func estimateOf(metric string) func(*group) stats.Estimate {
	return func(g *group) stats.Estimate { return g.estimate(metric) }
}

func (a *analysis) sensitivitySection() page.Section {
	section := a.section("Sensitivity", (*problem).sensitivityBlocks)
	section.Blocks = append(a.worldSweepBlock(), section.Blocks...)
	return section
}

func (p *problem) sensitivityBlocks() []page.Block {
	const mostCurves, mostHeatMaps = 9, 4
	var curves, heatMaps []figure.Panel
	references := slices.Clip(p.references(p.objective))
	for color, family := range p.families() {
		keys := sweptKeys(family)
		// No two trials differ in one searched key alone, so those have a figure of their own.
		swept := filter(keys, func(key string) bool { return family[0].rangeOf(key) == nil })
		for _, key := range swept {
			slice := throughBest(family, keys, key)
			axis, place := sweepAxis(slice, key)
			series := sweepSeries(slice, axis, place, estimateOf(p.objective))
			series.Color = color
			curves = append(curves, figure.Panel{
				Title: family[0].family, X: axis, Y: sharedAxis(p.Objective),
				Series: append(references, series),
			})
		}
		if len(swept) > 1 {
			heatMaps = append(heatMaps, heatMap(throughBest(family, keys, swept[0], swept[1]), swept[0], swept[1]))
		}
	}
	subject := p.label + ": " + averageOf(p.Objective, p.groups...)
	caption := subject + " against each swept setting" + withBars(p.groups)
	if heatMaps != nil {
		caption += " Other swept settings are held at the values of that variant's winner."
	}
	caption += infinities(curves)
	mapCaption := subject + " by two swept settings, with any others held at the values of that variant's winner."
	return append(
		figureBlock(p.file("sensitivity"), caption+firstOf(mostCurves, len(curves), "swept key"),
			leading(curves, mostCurves)),
		figureBlock(p.file("heat-map"), mapCaption+firstOf(mostHeatMaps, len(heatMaps), "variant"),
			leading(heatMaps, mostHeatMaps))...)
}

// firstOf says that a figure leaves some things out, if it does.
func firstOf(most, all int, noun string) string {
	if all <= most {
		return ""
	}
	return fmt.Sprintf(" The figure has the first %d of %s.", most, count(all, noun))
}

// throughBest returns the groups that differ from the family's best in the free keys alone.
func throughBest(family []*group, keys []string, free ...string) []*group {
	best := slices.MinFunc(family, byRank)
	return filter(family, func(g *group) bool {
		return !slices.ContainsFunc(keys, func(key string) bool {
			return !slices.Contains(free, key) && !sameSetting(g, best, key)
		})
	})
}

func heatMap(groups []*group, rowKey, columnKey string) figure.Panel {
	valuesOf := func(key string) []string { return distinct(groups, func(g *group) string { return g.valueOf(key) }) }
	columns, rows, objective := valuesOf(columnKey), valuesOf(rowKey), groups[0].objective
	grid := &figure.Grid{Columns: len(columns)}
	grid.Cells = slices.Repeat([]figure.Cell{{Value: math.NaN()}}, len(columns)*len(rows))
	if objective == groups[0].ScoredBy() {
		grid.Unit = groups[0].optimal()
	}
	rowOf, columnOf := places(rows), places(columns)
	for _, g := range groups {
		row, column := rowOf[g.valueOf(rowKey)], columnOf[g.valueOf(columnKey)]
		grid.Cells[row*grid.Columns+column] = figure.Cell{Value: g.average(objective), Text: g.shown(objective)}
	}
	return figure.Panel{
		Title: groups[0].family, Grid: grid,
		X: groups[0].naming().axis(columnKey, columns), Y: groups[0].naming().axis(rowKey, rows),
	}
}

// linesAlong returns the sets of finished groups that differ in one key alone, named without it.
func (a *analysis) linesAlong(key string) (lines [][]*group, name func([]*group) string) {
	label := func(g *group) string { return g.labelWithout(func(other string) bool { return other == key }) }
	groups := filter(inUsersOrder(a.groups), func(g *group) bool { return len(g.runs) > 0 && g.valueOf(key) != "" })
	lines = filter(partition(groups, label), func(line []*group) bool { return len(line) > 1 })
	return lines, func(line []*group) string { return label(line[0]) }
}

// worldSweepBlock follows each setting through a sweep of the world or the discount.
func (a *analysis) worldSweepBlock() []page.Block {
	var panels []figure.Panel
	var averages []string
	most := 0
	for _, key := range filter(sweptKeys(a.groups), results.DefinesTask) {
		lines, name := a.linesAlong(key)
		if len(lines) == 0 || !lines[0][0].OfWorld(key) || key == "env.name" ||
			key == a.levelsKey() && a.generalises() {
			continue
		}
		if len(lines) > figure.Colors && lines[0][0].Trial > 0 { // a search's first few trials stand for nothing
			continue
		}
		metric := lines[0][0].problem.Objective
		most, lines = max(most, len(lines)), leading(lines, figure.Colors)
		axis, place := sweepAxis(slices.Concat(lines...), key)
		panel := figure.Panel{X: axis, Y: metricAxis(metric)}
		for color, line := range lines {
			series := sweepSeries(line, axis, place, estimateOf(metric.Name))
			series.Name, series.Color = name(line), color
			if panel.Series = append(panel.Series, series); metric.Name == line[0].ScoredBy() {
				optimum := func(g *group) stats.Estimate { return stats.Estimate{Value: g.optimal()} }
				best := sweepSeries(line, axis, place, optimum)
				panel.Series = append(panel.Series,
					figure.Series{Name: "optimum", Color: figure.Gray, Style: figure.Dashed, X: best.X, Y: best.Y})
			}
		}
		panels, averages = append(panels, panel), append(averages, averageOf(metric, a.groups...))
	}
	caption := "Each setting's " + list(unique(averages...), len(averages)) + " as the world changes" +
		withBars(a.groups) + " Each point along the axis is another problem, so no verdict compares them."
	return figureBlock("world-sweep", caption+firstOf(figure.Colors, most, "setting"), panels)
}
