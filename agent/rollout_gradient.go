package agent

import "github.com/gridtruth/gridtruth/nets"

// rolloutGradient estimates the plain policy gradient of a whole rollout, the mean of
// advantage·∇log π, for comparison with the true gradient. Training never reads it.
type rolloutGradient struct {
	actor      *nets.MLP
	loss       *nets.Loss
	advantage  nets.Column
	advantages []float32 // the whole rollout's
	sum        []float64
}

func newRolloutGradient(a *onPolicy) *rolloutGradient {
	batch := a.actor.Capacity()
	if batch == a.task.Observations.Count() { // then any number of samples fits
		batch = a.settings.size()
	}
	g := &rolloutGradient{
		actor: a.actor, loss: a.newLoss(batch),
		advantages: make([]float32, a.settings.size()), sum: make([]float64, len(a.actor.Grad)),
	}
	g.advantage = g.loss.Column()
	g.loss.Compile(g.loss.Output(a.actor).LogSoftmax().Gather().Mul(g.advantage.Expr))
	return g
}

func (g *rolloutGradient) estimate(r *rollout, normalize bool) {
	copy(g.advantages, r.advantages)
	if normalize {
		standardize(g.advantages)
	}
	clear(g.sum)
	for from := 0; from < len(g.advantages); {
		to := from + copy(g.advantage.Data, g.advantages[from:])
		g.loss.Forward(r.observations[from:to], r.actions[from:to])
		g.loss.Backward()
		addWidened(g.sum, g.actor.Grad, float64(to-from)/float64(len(g.advantages)))
		from = to
	}
}
