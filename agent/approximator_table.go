package agent

import (
	"errors"

	"gonum.org/v1/gonum/floats"

	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// entries are a table with a row for each observation. Its step size counts n by row.
type entries struct {
	updateCount
	rows      []float64
	estimates []float64 // what all returns
	rate      coefficient
}

func newEntries(setup Setup, rate optim.Schedule, width int) entries {
	count := setup.Observations.Count()
	return entries{rows: make([]float64, count*width), estimates: make([]float64, count*width), rate: newCoefficient(rate, count, setup.Steps)}
}

func (e *entries) layers() []policy.Layer { return nil }

func (e *entries) check() error {
	if !env.AllFinite(e.rows) {
		return errors.New("a table's entries overflowed; lower learning_rate")
	}
	return nil
}

func (e *entries) State(archive *state.Archive) {
	e.updateCount.State(archive)
	state.Slice(archive, "rows", e.rows)
	e.rate.State(archive.Sub("rate"))
}

// valueTable holds a value for each observation.
type valueTable struct {
	entries
	rewardScale float64
}

func (v *valueTable) at(observation int32) []float64 { return v.rows[observation : observation+1] }

func (v *valueTable) all() []float64 { return floats.ScaleTo(v.estimates, 1/v.rewardScale, v.rows) }

// learn takes the samples in turn, so that a step size of 1/n gives their running mean.
func (v *valueTable) learn(samples []sample, t int64) {
	for _, s := range samples {
		v.lastRate = v.rate.use(int(s.observation), t)
		v.rows[s.observation] += v.lastRate * s.weight * (s.target - v.rows[s.observation])
	}
	v.updates++
}

// policyTable holds a row of logits for each observation, and keeps their softmax in estimates.
type policyTable struct {
	entries
	observations *env.Observations
	gradient     []float64 // of the last update; 0 outside touched
	touched      *nets.Distinct
}

func newPolicyTable(setup Setup, rate optim.Schedule) *policyTable {
	p := &policyTable{
		entries: newEntries(setup, rate, setup.Observations.MaxActions), observations: setup.Observations,
		touched: nets.NewDistinct(setup.Observations.Count(), longestEpisode),
	}
	p.gradient = make([]float64, len(p.rows))
	p.refreshAll()
	return p
}

func (p *policyTable) row(table []float64, observation int32) []float64 {
	return table[int(observation)*p.observations.MaxActions:][:p.observations.Actions[observation]]
}

func (p *policyTable) refreshAll() {
	for observation := range int32(p.observations.Count()) {
		policy.Softmax(p.at(observation), p.row(p.rows, observation))
	}
}

func (p *policyTable) at(observation int32) []float64 { return p.row(p.estimates, observation) }

func (p *policyTable) all() []float64 { return p.estimates }

// learn uses ∂ log π(a) / ∂ logit(b) = [a = b] − π(b).
func (p *policyTable) learn(samples []sample, t int64) {
	for _, observation := range p.touched.Observations() {
		clear(p.row(p.gradient, observation))
	}
	p.touched.Reset()
	for _, s := range samples {
		p.touched.Row(s.observation)
		gradient := p.row(p.gradient, s.observation)
		floats.AddScaled(gradient, -s.weight, p.at(s.observation))
		gradient[s.action] += s.weight
	}
	for _, observation := range p.touched.Observations() {
		p.lastRate = p.rate.use(int(observation), t)
		logits := p.row(p.rows, observation)
		floats.AddScaled(logits, p.lastRate, p.row(p.gradient, observation))
		policy.Softmax(p.at(observation), logits)
	}
	p.updates++
}

// PullBack implements PolicyGradient. The logits are the parameters, so J is the identity.
func (p *policyTable) PullBack(u []float64) []float64 { return append([]float64(nil), u...) }

// LastGradient implements PolicyGradient.
func (p *policyTable) LastGradient() []float64 { return p.gradient }

func (p *policyTable) State(archive *state.Archive) {
	p.entries.State(archive)
	if archive.Restoring() {
		p.refreshAll()
	}
}
