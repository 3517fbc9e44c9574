package agent

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// Limits on an agent's networks.
const (
	MaxParameters  = 50_000_000
	maxActivations = 1 << 30 // float32s that one batch keeps for the backward pass
)

// Exporter is an agent that saves more than the table of its Estimates.
type Exporter interface {
	Export() policy.File
}

// NetworkSettings are what all neural agents share.
type NetworkSettings struct {
	Hidden       []int           `yaml:"hidden" doc:"Widths of the hidden layers; [] is linear."`
	Activation   nets.Activation `yaml:"activation" enum:"tanh,relu" doc:"tanh or relu."`
	Optimizer    optim.Method    `yaml:"optimizer" enum:"adam,sgd,rmsprop" doc:"adam, sgd or rmsprop."`
	OptimizerEps float64         `yaml:"optimizer_eps" doc:"The ε in Adam's or RMSprop's denominator."`
	MaxGradNorm  *optim.Schedule `yaml:"max_grad_norm" doc:"Longer gradients are scaled down to this norm; null for no clipping."`
	RewardScale  float64         `yaml:"reward_scale" doc:"Multiplies the rewards that the agent learns from. Results stay in the world's units."`
}

// networkDefaults are those of SB3's actor–critic MlpPolicy.
func networkDefaults() NetworkSettings {
	return NetworkSettings{Hidden: []int{64, 64}, Activation: nets.Tanh, Optimizer: optim.Adam, OptimizerEps: 1e-5, RewardScale: 1}
}

// validate checks the settings for one network per entry of outputs, on batches of up to
// `batch` samples, and returns the memory that they need.
func (s NetworkSettings) validate(task Task, batch int, outputs ...int) (bytes int64, err error) {
	if err := cmp.Or(
		among("activation", s.Activation, nets.Tanh, nets.ReLU),
		among("optimizer", s.Optimizer, optim.Adam, optim.SGD, optim.RMSprop),
		within("optimizer_eps", s.OptimizerEps, 1e-20, 1),
		task.scheduleUpTo("max_grad_norm", s.MaxGradNorm, unbounded),
		positive("reward_scale", s.RewardScale),
	); err != nil {
		return 0, err
	}
	if len(s.Hidden) > policy.MaxHiddenLayers {
		return 0, env.Invalid("hidden", fmt.Sprintf("has %d layers, and the limit is %d", len(s.Hidden), policy.MaxHiddenLayers))
	}
	var parameters, activations int64
	rows := int64(batchRows(task.Observations, batch))
	for _, last := range outputs {
		in := task.Observations.Width
		if task.Observations.Features != nil {
			activations += rows * int64(in)
		}
		for _, out := range append(s.Hidden[:len(s.Hidden):len(s.Hidden)], last) {
			if err := within("hidden", out, 1, MaxParameters); err != nil {
				return 0, err
			}
			parameters, activations, in = parameters+int64(in+1)*int64(out), activations+rows*int64(out), out
		}
	}
	switch {
	case parameters > MaxParameters:
		return 0, env.Invalid("hidden", fmt.Sprintf("%v on %d inputs makes %d parameters, and the limit is %d; narrow the layers, or use `coords` or `view` on a large map",
			s.Hidden, task.Observations.Width, parameters, MaxParameters))
	case activations > maxActivations:
		return 0, env.Invalid("hidden", fmt.Sprintf("%v on batches of %d observations holds %d activations, and the limit is %d", s.Hidden, rows, activations, maxActivations))
	}
	estimates := int64(task.Observations.Count()) * int64(8*task.Observations.MaxActions+24)
	return 48*parameters + 8*activations + estimates, nil
}

// batchRows is the capacity of a network for batches of this many samples. It is never so
// small that running on every observation would be slow.
func batchRows(observations *env.Observations, batch int) int {
	return min(max(batch, 96), observations.Count())
}

func (s NetworkSettings) shape(observations *env.Observations, outputs int) nets.Shape {
	return nets.Shape{Inputs: observations.Width, Hidden: s.Hidden, Outputs: outputs, Activation: s.Activation}
}

// newNetworks returns one network per entry of outputs, for batches of up to `batch` samples.
// Their weights, all 0, lie side by side in params, and their gradients in grad.
func (s NetworkSettings) newNetworks(observations *env.Observations, batch int, outputs ...int) (networks []*nets.MLP, params, grad []float32) {
	size := 0
	for _, n := range outputs {
		size += s.shape(observations, n).Size()
	}
	params, grad = simd.Alloc(size), simd.Alloc(size)
	from := 0
	for _, n := range outputs {
		shape := s.shape(observations, n)
		to := from + shape.Size()
		inputs := nets.Inputs{Features: observations.Features, Actions: observations.Actions} // one output is never masked
		networks = append(networks, nets.NewMLP(shape, inputs, params[from:to:to], grad[from:to:to], batchRows(observations, batch)))
		from = to
	}
	return networks, params, grad
}

// descent takes an optimiser's steps on a flat vector, and keeps count of the gradients' norms.
type descent struct {
	params, grad []float32
	optimizer    *optim.Optimizer

	steps, clipped, normSum float64 // since restart
}

func (s NetworkSettings) newDescent(params, grad []float32) *descent {
	return &descent{params: params, grad: grad, optimizer: optim.NewOptimizer(s.Optimizer, len(params), s.OptimizerEps)}
}

// step descends grad, clipped to maxNorm, which may be +Inf.
func (d *descent) step(rate, maxNorm float64) {
	norm := d.optimizer.Step(d.params, d.grad, rate, maxNorm)
	d.steps++
	d.normSum += norm
	if norm > maxNorm {
		d.clipped++
	}
}

func (d *descent) restart() { d.steps, d.clipped, d.normSum = 0, 0, 0 }

// gradNorm is train/grad_norm: the mean norm before clipping, or NaN before a step.
func (d *descent) gradNorm() float64 { return d.normSum / d.steps }

// clipFraction is train/grad_clip_fraction.
func (d *descent) clipFraction() float64 { return d.clipped / d.steps }

// check is Agent.Check for these weights. An infinite second moment would freeze them in silence.
func (d *descent) check() error {
	if !env.AllFinite(d.params) || !env.AllFinite(d.optimizer.Square) {
		return errors.New("a network's weights or gradients overflowed; lower learning_rate or reward_scale, or set max_grad_norm")
	}
	return nil
}

func (d *descent) State(archive *state.Archive) {
	state.Slice(archive, "params", d.params)
	state.Slice(archive, "mean", d.optimizer.Mean)
	state.Slice(archive, "square", d.optimizer.Square)
	state.Value(archive, "optimizer_steps", &d.optimizer.Steps)
	state.Value(archive, "steps", &d.steps)
	state.Value(archive, "clipped", &d.clipped)
	state.Value(archive, "norm_sum", &d.normSum)
}

// limitAt reads the schedule of a limit that may be off, and is +Inf if it is.
func limitAt(limit *optim.Schedule, t, n, total int64) float64 {
	if limit == nil {
		return math.Inf(1)
	}
	return limit.At(t, n, total)
}

// outputsOf sets dst to a network's outputs on every observation, divided by scale, with 0 for
// actions that do not exist.
func outputsOf(dst []float64, network *nets.MLP, scale float64) {
	network.ForwardAll(len(dst)/network.Outputs, func(first int, outputs []float32) {
		rows := dst[first*network.Outputs:]
		for i, output := range outputs {
			rows[i] = float64(output) / scale
			if output == nets.Masked {
				rows[i] = 0
			}
		}
	})
}

// softmaxOf sets dst to the policy whose logits a network gives, on every observation.
func softmaxOf(dst []float64, actor *nets.MLP, observations *env.Observations) {
	outputsOf(dst, actor, 1)
	for observation, actions := range observations.Actions {
		row := dst[observation*actor.Outputs:][:actions]
		policy.Softmax(row, row)
	}
}

// pullBack is PolicyGradient.PullBack for a network. It overwrites the network's Grad.
func pullBack(actor *nets.MLP, u []float64) []float64 {
	largest := 0.0
	for _, value := range u {
		largest = max(largest, math.Abs(value))
	}
	sum := make([]float64, len(actor.Grad))
	if largest == 0 {
		return sum
	}
	actor.ForwardAll(len(u)/actor.Outputs, func(first int, seed []float32) {
		for i := range seed { // the outputs are linear, so Backward does not read them
			seed[i] = float32(u[first*actor.Outputs+i] / largest) // scaled into float32's range
		}
		actor.Backward(seed)
		addWidened(sum, actor.Grad, largest)
	})
	return sum
}

func addWidened(sum []float64, x []float32, factor float64) {
	for i, value := range x {
		sum[i] += factor * float64(value)
	}
}

// exportLayers returns a network's layers as PyTorch holds them.
func exportLayers(shape nets.Shape, params []float32) (layers []policy.Layer) {
	for _, layer := range shape.Layers(params) {
		weight := make([]float32, len(layer.Weight))
		simd.Transpose(weight, layer.Weight, layer.In, layer.Out)
		layers = append(layers, policy.Layer{Weight: weight, Bias: layer.Bias})
	}
	return layers
}
