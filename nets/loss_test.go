package nets

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
)

// clippedLoss is a loss in the manner of PPO's.
type clippedLoss struct {
	*Loss
	actor, critic   *MLP
	total, logProbs Expr
}

func newClippedLoss(inputs Inputs, width, observations, samples int) clippedLoss {
	random := rand.New(rand.NewPCG(3, 4))
	e := clippedLoss{
		Loss:   NewLoss(samples, observations, 3),
		actor:  randomMLP(random, Shape{width, 0, []int{10, 6}, 3, Tanh}, inputs, observations),
		critic: randomMLP(random, Shape{width, 0, []int{10}, 1, Tanh}, inputs, observations),
	}
	advantage, target := e.Column(), e.Column()
	copy(advantage.Data, normals(random, samples))
	copy(target.Data, normals(random, samples))
	e.logProbs = e.Output(e.actor).LogSoftmax()
	prob := e.logProbs.Gather().Exp()
	surrogate := prob.Mul(advantage.Expr).Min(prob.Clip(Const(0.3), Const(0.36)).Mul(advantage.Expr))
	entropy := e.logProbs.Exp().Mul(e.logProbs).RowSums().Neg().Gather()
	e.total = e.Output(e.critic).Gather().Sub(target.Expr).Square().Add(surrogate).Sub(entropy)
	e.Compile(e.total)
	return e
}

var (
	someObservations = []int32{3, 0, 3, 1, 4, 4, 2, 0, 3, 3, 1} // nominalSamples, of nominalObservations
	someActions      = []int32{0, 2, 1, 1, 0, 0, 2, 1, 2, 0, 0}
)

func TestLossAgreesWithTheTapeMachine(t *testing.T) {
	e := newClippedLoss(Inputs{}, 5, 5, nominalSamples)
	e.Forward(someObservations, someActions)
	e.Backward()
	requireTapeMachine(t, e.Loss)
}

func TestLossAgreesWithFiniteDifferences(t *testing.T) {
	e := newClippedLoss(Inputs{Actions: []int32{3, 2, 3, 3, 1}}, 5, 5, 20)
	e.Forward(someObservations, someActions)
	e.Backward()
	requireFiniteDifferences(t, e.Loss, e.total, e.actor)
	requireFiniteDifferences(t, e.Loss, e.total, e.critic)
}

func TestDistinctObservationsAgreeWithAllRows(t *testing.T) {
	const observations, samples = 9, 300
	random := rand.New(rand.NewPCG(5, 6))
	batch, actions := indices(random, samples, observations), indices(random, samples, 3)
	shared := newClippedLoss(Inputs{}, observations, observations, samples)
	shared.Forward(batch[:7], actions[:7]) // leaves nothing behind
	shared.Forward(batch, actions)
	shared.Backward()

	// Here each sample is an observation of its own, with its one-hot vector written out.
	rows, own := make([]float32, samples*observations), make([]int32, samples)
	gatherRows(rows, oneHots(observations), batch, observations)
	for i := range own {
		own[i] = int32(i)
	}
	all := newClippedLoss(Inputs{Features: rows}, observations, samples, samples)
	all.Forward(own, actions)
	all.Backward()

	requireClose(t, "loss", shared.Values(shared.total), all.Values(all.total), 1e-6)
	requireClose(t, "actor's gradient", shared.actor.Grad, all.actor.Grad, 1e-6)
	requireClose(t, "critic's gradient", shared.critic.Grad, all.critic.Grad, 1e-6)
}

func TestLogSoftmaxOfFarApartRows(t *testing.T) {
	logits := []float32{0, 0, 0, 100, 0, 0, -500, -500, Masked}
	got := make([]float32, len(logits))
	LogSoftmax(got, logits, make([]float32, len(logits)), 3)
	third := float32(-math.Log(3))
	requireClose(t, "log-softmax", got,
		[]float32{third, third, third, 0, -100, -100, -math.Ln2, -math.Ln2, Masked}, 1e-6)
}

func TestABatchAllocatesNothing(t *testing.T) {
	e := newClippedLoss(Inputs{}, 5, 5, 20)
	if allocations := testing.AllocsPerRun(5, func() {
		e.Forward(someObservations, someActions)
		e.Backward()
		e.actor.Tangent(e.actor.Grad)
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestElementWiseStepsRunAsAFewChains(t *testing.T) {
	e := newClippedLoss(Inputs{}, 5, 5, 20)
	chains, steps := 0, 0
	for _, step := range slices.Concat(e.forward, e.backward) {
		if step.parts != nil {
			chains, steps = chains+1, steps+len(step.parts)
		}
	}
	if chains == 0 || steps < 4*chains {
		t.Errorf("%d steps make %d chains", steps, chains)
	}
}

func TestAnUnknownOperationIsRefused(t *testing.T) {
	g := newGraph()
	x, _ := g.allocated(fixedAxis(2), 2)
	defer func() {
		if recover() == nil {
			t.Error("a sine was compiled")
		}
	}()
	g.compile(true, gorgonia.Must(gorgonia.Sin(x)))
}
