package approx

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/agent/neural"
	"github.com/gridtruth/gridtruth/agent/online"
	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// chunkSamples is how many samples of an episode go through a loss at once.
const chunkSamples = 96

// learner is a network with its loss and optimiser. Its step size counts n by update.
type learner struct {
	online.UpdateCount
	settings neural.Settings
	task     agent.Task
	clock    agent.Clock
	rate     optim.Schedule
	network  *nets.MLP
	descent  *neural.Descent
	trained  int // the leading parameters that learn: all, or a linear function's but for its bias

	loss                  *nets.Loss
	weight, target        nets.Column
	observations, actions []int32   // of a chunk
	sum                   []float32 // the gradient of the chunks before it
	row, estimates        []float64
}

// newLearner takes up to chunk samples at once. It leaves the weights at 0, and the loss to be compiled.
func newLearner(s neural.Settings, setup agent.Setup, rate optim.Schedule, outputs, chunk int) *learner {
	shape := s.Shape(setup.Observations, outputs)
	networks, params, grad := neural.NewNetworks(neural.Inputs(setup.Observations), chunk, shape)
	count := setup.Observations.Count()
	l := &learner{
		settings: s, task: setup.Task, clock: setup.Clock(), rate: rate,
		network: networks[0], descent: s.NewDescent(params, grad), trained: len(params),
		loss: nets.NewLoss(chunk, count, outputs), observations: make([]int32, chunk), actions: make([]int32, chunk),
		row: make([]float64, outputs), estimates: make([]float64, count*outputs),
	}
	if chunk > 1 {
		l.sum = simd.Alloc(len(grad))
	}
	l.weight, l.target = l.loss.Column(), l.loss.Column()
	return l
}

// initialise draws a network's weights from the stream of this name. A linear function starts from scale × initial.
func (l *learner) initialise(setup agent.Setup, name string, initial []float64, scale float64) {
	if len(l.settings.Hidden) > 0 {
		stream := env.NewStream(setup.Seed, name+" initialisation")
		l.settings.Initialize(l.network, 0.01, rand.New(&stream)) // outputs start near 0, as a table's do
		return
	}
	layer := l.network.Layers(l.network.Params)[0]
	for i, weight := range initial {
		layer.Weight[i%layer.In*layer.Out+i/layer.In] = float32(scale * weight)
	}
	if !needsBias(setup.Observations) {
		l.trained = len(layer.Weight)
	}
}

func (l *learner) outputs(observation int32) []float64 {
	l.observations[0] = observation
	for i, output := range l.network.Forward(l.observations[:1]) {
		l.row[i] = float64(output)
	}
	return l.row
}

func (l *learner) learn(samples []sample, t int64) {
	grad := l.network.Grad
	for from := 0; from < len(samples); from += len(l.observations) {
		chunk := samples[from:min(from+len(l.observations), len(samples))]
		for i, s := range chunk {
			l.observations[i], l.actions[i] = s.observation, s.action
			l.weight.Data[i] = float32(s.weight * float64(len(chunk))) // a loss is a mean, and we want the sum
			l.target.Data[i] = float32(s.target)
		}
		if from > 0 {
			copy(l.sum, grad)
		}
		l.loss.Forward(l.observations[:len(chunk)], l.actions[:len(chunk)])
		l.loss.Backward()
		if from > 0 {
			simd.AddScaled(grad, grad, l.sum, 1)
		}
	}
	clear(grad[l.trained:])
	l.Updates++
	l.LastRate = l.clock.Read(&l.rate, t, l.Updates)
	l.descent.Restart()
	l.descent.Step(l.LastRate, l.clock.Read(l.settings.MaxGradNorm, t, l.Updates))
}

func (l *learner) layers() []policy.Layer { return neural.Export(l.network) }

func (l *learner) check() error { return l.descent.Check() }

func (l *learner) Metrics(report func(name string, value float64)) {
	l.UpdateCount.Metrics(report)
	report("train/grad_norm", l.descent.GradNorm())
	report("train/grad_clip_fraction", l.descent.ClipFraction())
}

func (l *learner) State(archive *state.Archive) {
	l.UpdateCount.State(archive)
	l.descent.State(archive.Sub("descent"))
}

// valueNetwork estimates a state's value. It learns from one sample at a time.
type valueNetwork struct{ *learner }

func newValueNetwork(s neural.Settings, setup agent.Setup, rate optim.Schedule, initial []float64) valueNetwork {
	l := newLearner(s, setup, rate, 1, 1)
	l.initialise(setup, "critic", initial, s.RewardScale)
	l.loss.Compile(l.loss.Output(l.network).Gather().Sub(l.target.Expr).Square().Mul(l.weight.Expr).Scale(0.5))
	return valueNetwork{l}
}

func (v valueNetwork) load(start *neural.Start) { start.LoadCritic(v.network, v.settings.RewardScale) }

func (v valueNetwork) at(observation int32) []float64 { return v.outputs(observation) }

func (v valueNetwork) all() []float64 {
	neural.Outputs(v.estimates, v.network, v.settings.RewardScale)
	return v.estimates
}

// policyNetwork gives the logits of a policy.
type policyNetwork struct {
	*learner
	before   []float32 // the weights before an update; nil without Setup.KeepGradient, to spare each step the copy
	stepNorm float64
}

func newPolicyNetwork(s neural.Settings, setup agent.Setup, rate optim.Schedule, initial []float64) *policyNetwork {
	l := newLearner(s, setup, rate, setup.Observations.MaxActions, chunkSamples)
	l.initialise(setup, "actor", initial, 1)
	l.loss.Compile(l.loss.Output(l.network).LogSoftmax().Gather().Mul(l.weight.Expr).Neg())
	p := &policyNetwork{learner: l, stepNorm: math.NaN()}
	if setup.KeepGradient {
		p.before = simd.Alloc(len(l.network.Params))
	}
	return p
}

func (p *policyNetwork) load(start *neural.Start) { start.LoadActor(p.network) }

func (p *policyNetwork) at(observation int32) []float64 {
	row := p.outputs(observation)[:p.task.Observations.Actions[observation]]
	policy.Softmax(row, row)
	return row
}

func (p *policyNetwork) all() []float64 {
	neural.Softmax(p.estimates, p.network, p.task.Observations)
	return p.estimates
}

func (p *policyNetwork) learn(samples []sample, t int64) {
	copy(p.before, p.network.Params)
	p.learner.learn(samples, t)
	if p.before != nil {
		simd.AddScaled(p.before, p.network.Params, p.before, -1)
		p.stepNorm = optim.Norm(p.before)
	}
}

// PullBack implements agent.PolicyGradient.
func (p *policyNetwork) PullBack(u []float64) []float64 {
	last := slices.Clone(p.network.Grad)
	pulled := neural.PullBack(p.network, u)
	clear(pulled[p.trained:])
	copy(p.network.Grad, last)
	return pulled
}

// LastGradient implements agent.PolicyGradient.
func (p *policyNetwork) LastGradient() []float64 {
	ascent := make([]float64, len(p.network.Grad))
	neural.AddWidened(ascent, p.network.Grad, -1)
	return ascent
}

func (p *policyNetwork) Metrics(report func(name string, value float64)) {
	p.learner.Metrics(report)
	report("train/step_norm", p.stepNorm)
}

func (p *policyNetwork) State(archive *state.Archive) {
	p.learner.State(archive)
	state.Value(archive, "step_norm", &p.stepNorm)
}
