package agent

import (
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// A2C is advantage actor–critic (Mnih et al., 2016) in its synchronous form, as in SB3: one
// gradient step on each short rollout.
type A2C struct {
	RolloutSettings `yaml:",inline"`
	VFCoef          optim.Schedule `yaml:"vf_coef" doc:"Weight of the value loss."`
}

// NewA2C returns SB3's defaults.
func NewA2C() *A2C {
	s := &A2C{RolloutSettings: rolloutDefaults(7e-4), VFCoef: optim.Constant(0.5)}
	s.NSteps, s.GAELambda, s.NormalizeAdvantage = 5, optim.Constant(1), false
	s.Optimizer, s.MaxGradNorm = optim.RMSprop, new(optim.Constant(0.5))
	return s
}

// Validate implements Settings.
func (s *A2C) Validate(task Task) (Plan, error) {
	return s.plan(task, s.size(), task.scheduleUpTo("vf_coef", &s.VFCoef, unbounded))
}

// New implements Settings.
func (s *A2C) New(setup Setup) (Agent, error) {
	a := newOnPolicy(&s.RolloutSettings, setup, s.size(), "train/policy_loss")
	a.descent = s.newDescent(a.params, a.grad)

	loss := a.newLoss(s.size())
	var advantage, target, entCoef, vfCoef nets.Column
	loss.Columns(&advantage, &target, &entCoef, &vfCoef)
	_, logProb, entropy := a.policyTerms(loss)
	objective := logProb.Mul(advantage.Expr)
	valueLoss := loss.Output(a.critic).Gather().Sub(target.Expr).Square()
	loss.Compile(vfCoef.Mul(valueLoss).Sub(objective).Sub(entCoef.Mul(entropy)))

	a.update = func() {
		entCoef.Fill(a.at(&s.EntCoef))
		vfCoef.Fill(a.at(&s.VFCoef))
		copy(target.Data, a.rollout.returns)
		a.forward(loss, advantage, a.order)
		loss.Backward()
		a.descent.step(a.at(&s.LearningRate), a.at(s.MaxGradNorm))

		a.metrics.set("train/policy_loss", -loss.Mean(objective))
		a.metrics.set("train/entropy_loss", -loss.Mean(entropy))
		a.metrics.set("train/value_loss", loss.Mean(valueLoss))
		a.metrics.set("train/grad_norm", a.descent.gradNorm())
		a.metrics.add("train/n_updates", 1)
	}
	return a, nil
}
