package onpolicy

import (
	"iter"
	"slices"

	"github.com/gridtruth/gridtruth/agent/neural"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// Objective returns, for each sample of a batch, what the policy should maximise: the negative of
// its loss. It is called once, to build the expression that gorgonia differentiates.
type Objective func(b *Batch) nets.Expr

// Batch is a loss on some of the rollout's samples, with the terms that losses are written in.
// Those that the loss does not read cost nothing.
type Batch struct {
	*nets.Loss

	LogProbs nets.Expr // log π(· | s), with a column for each action
	Entropy  nets.Expr // of π(· | s)

	LogProb, OldLogProb nets.Expr // of the action taken: under π, and under the policy that took it
	Ratio, LogRatio     nets.Expr // π / π_old, of that action
	Advantage           nets.Expr // standardised over the batch if normalize_advantage is set
	OldValue, Return    nets.Expr // V(s) as it was in the rollout, and the critic's target

	loop                  *Loop
	inputs                []input
	advantages            []float32
	observations, actions []int32 // as gathered
	kept                  []nets.Expr
	averages              []average
	schedules             []loggedSchedule
}

// mostGathered is how many samples of small minibatches are read from the rollout at once. Reading one
// alone would fetch a cache line for nearly every number.
const mostGathered = 2048

// input is a column of the loss, and the rollout's column that fills it.
type input struct {
	nets.Column
	source   *[]float32
	gathered []float32
}

type average struct {
	name string
	term nets.Expr
	mean neural.Mean
}

type loggedSchedule struct {
	name     string
	schedule *optim.Schedule
}

// NewBatch starts a loss on up to size samples.
func (l *Loop) NewBatch(size int) *Batch {
	size = l.settings.capacity(l.task, size)
	b := &Batch{Loss: l.newLoss(size), loop: l}
	b.observations, b.actions = make([]int32, max(size, mostGathered)), make([]int32, max(size, mostGathered))
	b.OldLogProb = b.input(&l.Rollout.LogProbs).Expr
	advantage := b.input(&l.Rollout.Advantages)
	b.Advantage, b.advantages = advantage.Expr, advantage.Data
	b.OldValue = b.input(&l.Rollout.Values).Expr
	b.Return = b.input(&l.Rollout.Returns).Expr

	// Gradients are summed in the order in which their terms are made, so this order fixes a run's bytes.
	b.LogProbs = b.Output(l.Actor.Network).LogSoftmax()
	b.LogProb = b.LogProbs.Gather()
	b.Entropy = b.LogProbs.Exp().Mul(b.LogProbs).RowSums().Neg().Gather()
	b.LogRatio = b.LogProb.Sub(b.OldLogProb)
	b.Ratio = b.LogRatio.Exp()
	return b
}

func (b *Batch) input(source *[]float32) nets.Column {
	column := b.Column()
	b.inputs = append(b.inputs, input{column, source, make([]float32, len(b.actions))})
	return column
}

// Actor returns the policy's network. b.Output(b.Actor().MLP.Frozen()) has the logits of the run's first policy.
func (b *Batch) Actor() *Actor { return b.loop.Actor }

// Value is the critic's V(s).
func (b *Batch) Value() nets.Expr { return b.Output(b.loop.Critic).Gather() }

// OldLogProbs is log π_old(· | s), with a column for each action.
func (b *Batch) OldLogProbs() nets.Expr {
	c, actions := b.loop.collector, b.loop.Actor.Network.Width()
	if c.byObservation == nil {
		c.byObservation = make([]float32, b.loop.task.Observations.Count()*actions)
	}
	return b.Table(c.byObservation, actions)
}

// KL is KL(π_old ‖ π) at the sample's state, over all its actions.
func (b *Batch) KL() nets.Expr { return divergence(b.OldLogProbs(), b.LogProbs) }

// ReverseKL is KL(π ‖ π_old) at the sample's state, over all its actions.
func (b *Batch) ReverseKL() nets.Expr { return divergence(b.LogProbs, b.OldLogProbs()) }

func divergence(logP, logQ nets.Expr) nets.Expr {
	return logP.Exp().Mul(logP.Sub(logQ)).RowSums().Gather()
}

// Schedule is a coefficient that follows a schedule, as Loop.At reads it.
func (b *Batch) Schedule(schedule *optim.Schedule) nets.Expr {
	return nets.Scalar(func() float64 { return b.loop.At(schedule) })
}

// LogSchedule makes a metric of a schedule's value. It is empty for a nil schedule.
func (b *Batch) LogSchedule(name string, schedule *optim.Schedule) {
	b.loop.Declare(name)
	if schedule != nil {
		b.schedules = append(b.schedules, loggedSchedule{name, schedule})
	}
}

// Keep has a term computed that the loss may not read, so that Values and Mean can. It returns the term.
func (b *Batch) Keep(term nets.Expr) nets.Expr {
	b.kept = append(b.kept, term)
	return term
}

// Average makes a metric of a term's mean over the samples and over an update's minibatches.
func (b *Batch) Average(name string, term nets.Expr) {
	b.loop.Declare(name)
	b.averages = append(b.averages, average{name: name, term: b.Keep(term)})
}

// Compile has gorgonia differentiate the loss. Mean can then read its parts, and those that are also listed.
func (b *Batch) Compile(loss nets.Expr, also ...nets.Expr) {
	b.Loss.Compile(loss, slices.Concat(also, b.kept)...)
	if pair := b.loop.collector.pair; pair != nil {
		b.SideBySide(pair)
	}
	b.inputs = slices.DeleteFunc(b.inputs, func(in input) bool { return !b.Uses(in.Expr) })
}

// Forward evaluates the loss on the chosen samples of the rollout.
func (b *Batch) Forward(samples []int32) { b.evaluate(0, b.gather(samples)) }

// minibatches is Forward on size samples at a time, and yields after each how many there were.
func (b *Batch) minibatches(samples []int32, size int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for several := range slices.Chunk(samples, max(mostGathered/size, 1)*size) {
			gathered := b.gather(several)
			for from := 0; from < len(several); from += size {
				count := min(size, len(several)-from)
				if b.Weights() == nil {
					b.evaluate(from, from+count)
				} else { // each minibatch is the whole rollout
					b.evaluate(0, gathered)
				}
				if !yield(count) {
					return
				}
			}
		}
	}
}

// gather reads some samples from the rollout, and returns how many the loss is to take.
func (b *Batch) gather(samples []int32) int {
	samples = b.loop.choose(b.Loss, samples)
	for _, in := range b.inputs {
		neural.Take(in.gathered, *in.source, samples)
	}
	neural.Take(b.observations, b.loop.Rollout.Observations, samples)
	return len(neural.Take(b.actions, b.loop.Rollout.Actions, samples))
}

// evaluate evaluates the loss on a part of what was gathered.
func (b *Batch) evaluate(from, to int) {
	for i := range b.inputs {
		copy(b.inputs[i].Data, b.inputs[i].gathered[from:to])
	}
	if b.loop.settings.NormalizeAdvantage {
		Standardize(b.advantages[:to-from], b.Weights())
	}
	b.Loss.Forward(b.observations[from:to], b.actions[from:to])
}

// Tally adds the last evaluation to the averages.
func (b *Batch) Tally() {
	for i := range b.averages {
		b.averages[i].mean.Add(b.Mean(b.averages[i].term))
	}
}

// Report sets the metrics of Average and LogSchedule, and starts the averages again.
func (b *Batch) Report() {
	for i, a := range b.averages {
		b.loop.Set(a.name, a.mean.Value())
		b.averages[i].mean = neural.Mean{}
	}
	for _, s := range b.schedules {
		b.loop.Set(s.name, b.loop.At(s.schedule))
	}
}
