package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridtruth/gridtruth/agent/online"
	"github.com/gridtruth/gridtruth/experiments/internal/figure"
	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/optim"
)

const rateKey = "agent.learning_rate"

// stepKey names the setting that sizes the group's steps. Beside a line search or a step size of
// the policy's own, the learning rate trains only a critic.
func (g *group) stepKey() string {
	switch {
	case g.Description["agent.line_search_max_iter"] != "":
		return "agent.target_kl"
	case g.Description["agent.step_size"] != "":
		return "agent.step_size"
	}
	return rateKey
}

func (g *group) stepSize() (optim.Schedule, bool) {
	schedule, err := optim.ParseSchedule(g.Description[g.stepKey()])
	return schedule, err == nil
}

func (g *group) scheduled() bool {
	_, ok := g.stepSize()
	return ok
}

// climbs reports a policy-gradient agent with a network, whose step size is not that of a value estimate.
func (g *group) climbs() bool {
	return g.has(parameterStep) || g.Description["agent.gae_lambda"] != ""
}

func (p *problem) comparesSchedules() bool { return len(p.scheduled) > 0 }

// findSchedules looks for step sizes that differ. If they are all constants of a policy gradient, the
// sensitivity curve tells their story. On a bandit they must be of value estimates, and all that differs.
func (p *problem) findSchedules() {
	groups := filter(p.ranked, (*group).scheduled)
	rivals := (*group).stepKey // a rate and a radius always differ
	if p.groups[0].config.World.Bandit {
		groups = filter(groups, func(g *group) bool { return g.has(valueError) })
		rivals = func(g *group) string {
			ofStep := []string{g.stepKey(), "agent.step_rule", "agent.meta_rate", "agent.average"}
			return g.KeyOf(func(key string) bool { return !slices.Contains(ofStep, key) })
		}
	}
	telling := slices.ContainsFunc(groups, func(g *group) bool {
		schedule, _ := g.stepSize()
		_, constant := schedule.Fixed()
		return !constant || !g.climbs()
	})
	differ := slices.ContainsFunc(partition(groups, rivals), func(alike []*group) bool {
		return len(distinct(alike, (*group).scheduleText)) > 1
	})
	if telling && differ {
		p.scheduled = groups
	}
}

// stepRule names what works on the schedule, if anything does.
func (g *group) stepRule() string {
	if rule := g.Description["agent.step_rule"]; rule != string(online.RuleSchedule) {
		return rule
	}
	return ""
}

func (g *group) averaged() bool { return g.Description["agent.average"] == "true" }

func (g *group) scheduleText() string {
	text := g.Description[g.stepKey()]
	if rule := g.stepRule(); rule != "" {
		text += ", " + rule
	}
	if g.averaged() {
		text += ", averaged"
	}
	return text
}

// robbinsMonro gives the verdict on the schedule's form, and the condition that it fails. The unbiased
// rule multiplies a schedule by a bounded factor of at least 1, which changes neither sum's verdict.
func (g *group) robbinsMonro() string {
	schedule, _ := g.stepSize()
	switch verdict := schedule.RobbinsMonro(); {
	case g.stepKey() != rateKey:
		return "n/a"
	case verdict.Unknown || g.stepRule() == string(online.RuleAutostep):
		return "cannot tell"
	case verdict.Met():
		return "met"
	case verdict.SumDiverges:
		return "fails: Σα²=∞"
	}
	return "fails: Σα<∞"
}

// scheduleSentences draw a lesson only from a verdict.
func (p *problem) scheduleSentences() []string {
	estimators := filter(p.scheduled, func(g *group) bool { return !g.climbs() && g.has(valueError) })
	if len(estimators) < 2 || p.groups[0].config.World.Bandit {
		return nil
	}
	var sentences []string
	leader := estimators[0]
	closest := slices.MinFunc(estimators, func(a, b *group) int {
		return cmp.Compare(a.average(valueError), b.average(valueError))
	})
	if c := compare(leader, closest, p.scored()); c.won(leader) {
		sentences = append(sentences, fmt.Sprintf(
			"The smallest RMS error need not give the best policy: %s has error %s and %s has %s (IQMs), yet %s",
			closest.label, closest.shown(valueError), leader.label, leader.shown(valueError), c.sentence()))
	}
	if met := filter(estimators, func(g *group) bool { return g.robbinsMonro() == "met" }); len(met) > 1 {
		if c := compare(met[0], met[len(met)-1], p.objective); c.Clear() {
			sentences = append(sentences, fmt.Sprintf(
				"The Robbins–Monro conditions promise convergence, not speed: %d of the %d settings meet both, yet %s",
				len(met), len(estimators), c.sentence()))
		}
	}
	return sentences
}

func (a *analysis) scheduleSection() page.Section {
	return a.section("Step-size schedules", (*problem).scheduleBlocks,
		"In a schedule, n counts the updates of one table entry (or of a network), t all environment steps and e "+
			"the episodes begun. Robbins and Monro's conditions, Σα = ∞ and Σα² < ∞, are read from the schedule's "+
			"form. They concern a table trained for ever, and say nothing of a finite run, of "+
			"Adam, or of a KL radius. "+
			"They are about the steps, so a mean of the estimates (average) may converge where they fail, and "+
			"autostep learns its steps, which leaves no form to read.")
}

func (p *problem) scheduleBlocks() []page.Block {
	if !p.comparesSchedules() {
		return nil
	}
	adapts := func(g *group) bool { return g.stepRule() != "" || g.averaged() }
	first, fields := p.scheduled[0], []field{settingField}
	if _, swept := first.settingOf(first.stepKey()); !swept || slices.ContainsFunc(p.scheduled, adapts) {
		fields = append(fields, textField("Schedule", (*group).scheduleText))
	}
	fields = append(fields, textField("Robbins–Monro", (*group).robbinsMonro))
	metrics, panels := []string{valueError, worstError, p.greedy(), errorSlope}, p.errorPanels()
	remark := " The slope is p in error ∝ steps^p over the last nine tenths of a run: −0.5 is the rate of an " +
		"average, and 0 a stall or a noise floor. A steeper slope shows the initial values still being " +
		"forgotten, and does not last."
	switch {
	case first.climbs():
		metrics, panels = []string{p.scored(), p.greedy(), area, valueError, worstError}, nil
		remark = " The errors are the critic's."
	case first.predicts():
		metrics = []string{valueError, worstError, errorSlope}
	}
	if !p.has(valueError) {
		metrics, remark = []string{p.objective, p.greedy(), area}, ""
	}
	groups := leading(p.scheduled, mostDetailed)
	fields = append(fields, metricFields(groups, metrics...)...)
	caption := p.label + ": the " + averageOf(p.metric(valueError), p.drawn...) +
		" of the estimates, on logarithmic axes."
	if len(panels) > 1 {
		fields = append(fields, numberField("Bias²", "squared_bias", func(g *group) float64 { return g.squaredBias }),
			numberField("Variance", "variance", func(g *group) float64 { return g.variance }))
		caption += " Right: the final mean squared error, split into the squared bias and the variance between " +
			"seeds. Steps that shrink too fast leave bias, and steps that stay large leave variance. " +
			"A bias too small to measure is drawn at a thousandth of the variance."
	}
	caption += p.selection(filter(p.drawn, func(g *group) bool { return g.traces[valueError] != nil }))
	table := page.Block{
		Name: p.file("schedules"), Table: tabulate(groups, fields...),
		Caption: p.label + ": whether each schedule meets the conditions, and its final scores." + remark +
			detailNote(p.scheduled),
	}
	return slices.Concat([]page.Block{table}, figureBlock(p.file("error"), caption, panels), p.stepSizeBlock())
}

func (p *problem) errorPanels() []figure.Panel {
	curves, ok := p.curvePanel(valueError)
	if !ok {
		return nil
	}
	curves.X.Log = true
	split := figure.Panel{X: figure.Axis{Label: "Bias²", Log: true}, Y: figure.Axis{Label: "Variance", Log: true}}
	for _, g := range filter(p.drawn, func(g *group) bool { return g.variance > 0 }) {
		split.Series = append(split.Series, figure.Series{
			Color: g.color, Style: figure.Markers,
			X: []float64{max(g.squaredBias, g.variance/1000)}, Y: []float64{g.variance},
		})
	}
	if split.Series == nil {
		return []figure.Panel{curves}
	}
	for i := range curves.Series { // so that the one legend shows both the line and the marker
		curves.Series[i].Keyed = curves.Series[i].Color != figure.Gray
	}
	return []figure.Panel{curves, split}
}

// stepSizeBlock draws the step sizes over training, unless one counts updates or episodes, which steps do not fix.
func (p *problem) stepSizeBlock() []page.Block {
	var shown []*group
	const points = 100
	var panels []figure.Panel
	for _, groups := range partition(filter(p.drawn, (*group).scheduled), (*group).stepKey) {
		axis := figure.Axis{Label: shortKey(groups[0].stepKey()), Include: []float64{0}}
		panel, varies := figure.Panel{X: stepsAxis, Y: axis, Series: p.changeMarks()}, false
		for _, g := range groups {
			schedule, _ := g.stepSize()
			if schedule.UsesN() || schedule.UsesE() || g.ByEpisode() || p.byEpisode() || g.stepRule() != "" {
				return nil
			}
			series := figure.Series{Name: g.legend, Color: g.color}
			for i := range int64(points + 1) {
				t := max(int64(float64(g.config.Steps)*float64(i)/points), 1)
				series.X, series.Y = append(series.X, float64(t)), append(series.Y, schedule.At(t, 1, g.config.Steps))
			}
			panel.Series, varies = append(panel.Series, series), varies || schedule.UsesT()
		}
		if varies {
			panels, shown = append(panels, panel), append(shown, groups...)
		}
	}
	return figureBlock(p.file("step-sizes"), p.label+": the schedules themselves."+p.selection(shown), panels)
}
