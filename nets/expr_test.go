package nets

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
)

// bench is a loss with an input of every kind, on someObservations and someActions.
type bench struct {
	*Loss
	actor, critic        *MLP
	logits, value        Expr // by observation
	x, y, positive       Expr // by sample, from the networks
	column, matrix, rows Expr // inputs
	total                Expr
}

func newBench(inputs Inputs, write func(b *bench) Expr) *bench {
	random := rand.New(rand.NewPCG(7, 8))
	b := &bench{
		Loss:   NewLoss(nominalSamples, nominalObservations, 3),
		actor:  randomMLP(random, Shape{5, 0, []int{6}, 3, Tanh}, inputs, 5),
		critic: randomMLP(random, Shape{5, 0, []int{4}, 1, Tanh}, inputs, 5),
	}
	column, matrix := b.Column(), b.Matrix()
	copy(column.Data, normals(random, len(column.Data)))
	copy(matrix.Data, normals(random, len(matrix.Data)))
	b.column, b.matrix, b.rows = column.Expr, matrix.Expr, b.Table(normals(random, 5*3), 3)
	b.logits, b.value = b.Output(b.actor), b.Output(b.critic)
	b.x, b.y = b.logits.Gather(), b.value.Gather()
	b.positive = b.x.Exp()
	b.total = write(b)
	b.Compile(b.total, b.x, b.y, b.positive, b.matrix)
	b.Forward(someObservations, someActions)
	b.Backward()
	return b
}

// requireFiniteDifferences checks the gradients that the last Backward left.
func requireFiniteDifferences(t *testing.T, l *Loss, total Expr, networks ...Network) {
	t.Helper()
	largest := float32(0)
	for _, network := range networks {
		params, grad := network.Parameters()
		differences := make([]float32, len(params))
		for i, weight := range params {
			const step = 2e-3
			for _, sign := range []float32{1, -1} {
				params[i] = weight + sign*step
				l.Repeat()
				differences[i] += sign * float32(l.Mean(total)) / (2 * step)
			}
			params[i] = weight
		}
		requireClose(t, "gradient", grad, differences, 2e-4)
		largest = max(largest, slices.Max(grad), -slices.Min(grad))
	}
	if largest < 0.01 {
		t.Error("the gradient is too small for this test to mean anything")
	}
}

// requireTapeMachine checks every value and gradient in a loss whose batch has the nominal sizes.
func requireTapeMachine(t *testing.T, l *Loss) {
	t.Helper()
	var nodes gorgonia.Nodes
	for node, b := range l.graph.buffers {
		if node.Op() != nil {
			nodes = append(nodes, node)
		} else if err := gorgonia.Let(node, matrix(b.window(), b.rows.count)); err != nil {
			t.Fatal(err)
		}
	}
	for i, want := range runTape(t, l.graph.expressions, nodes...) {
		requireClose(t, nodes[i].Op().String(), l.graph.buffers[nodes[i]].window(), want, 2e-6)
	}
}

// elementWise has each operation that also takes scalars, beside its definition.
var elementWise = map[string]struct {
	write func(x, y Expr) Expr
	want  func(x, y float64) float64
}{
	"div": {
		func(x, y Expr) Expr { return y.Div(x.Exp()) },
		func(x, y float64) float64 { return y / math.Exp(x) },
	},
	"log": {
		func(x, y Expr) Expr { return x.Exp().Add(y.Square()).Log() },
		func(x, y float64) float64 { return math.Log(math.Exp(x) + y*y) },
	},
	"sqrt": {
		func(x, y Expr) Expr { return x.Shift(3).Sqrt().Mul(y.Shift(2).Sqrt()) },
		func(x, y float64) float64 { return math.Sqrt((x + 3) * (y + 2)) },
	},
	"abs": {
		func(x, y Expr) Expr { return x.Sub(y).Abs().Scale(0.7) },
		func(x, y float64) float64 { return 0.7 * math.Abs(x-y) },
	},
	"pow": {
		func(x, y Expr) Expr { return x.Shift(2).Pow(y).Add(x.Pow(Const(3))) },
		func(x, y float64) float64 { return math.Pow(x+2, y) + x*x*x },
	},
	"pow to an exponential": {
		func(x, y Expr) Expr { return x.Shift(2).Scale(0.5).Pow(y.Exp()) },
		func(x, y float64) float64 { return math.Pow((x+2)/2, math.Exp(y)) },
	},
	"tanh": {
		func(x, y Expr) Expr { return x.Add(y).Tanh() },
		func(x, y float64) float64 { return math.Tanh(x + y) },
	},
	"sigmoid": {
		func(x, y Expr) Expr { return x.Add(y).Sigmoid() },
		func(x, y float64) float64 { return (1 + math.Tanh((x+y)/2)) / 2 },
	},
	"softplus": {
		func(x, y Expr) Expr { return x.Sub(y).Softplus() },
		func(x, y float64) float64 { return math.Log(1 + math.Exp(x-y)) },
	},
	"where": {
		func(x, y Expr) Expr { return Where(x.Greater(y), x.Square(), y.Neg()) },
		func(x, y float64) float64 { return map[bool]float64{true: x * x, false: -y}[x > y] },
	},
	"ties": {
		func(x, y Expr) Expr { return x.Mul(x.AtLeast(x)).Add(y.Mul(y.Less(y))) },
		func(x, _ float64) float64 { return x },
	},
	"clip": {
		func(x, y Expr) Expr { return x.ClipAround(0.1, y.Square().Shift(0.2)) },
		func(x, y float64) float64 { return min(max(x, -0.1-y*y), 0.3+y*y) },
	},
}

func TestElementWiseOperations(t *testing.T) {
	for name, operation := range elementWise {
		t.Run(name, func(t *testing.T) {
			b := newBench(Inputs{}, func(b *bench) Expr { return operation.write(b.x, b.y) })
			var want, onScalars []float32
			for i := range nominalSamples {
				x, y := float64(b.Values(b.x)[i]), float64(b.Values(b.y)[i])
				want = append(want, float32(operation.want(x, y)))
				onScalars = append(onScalars, float32(b.Mean(operation.write(Const(x), Const(y)))))
			}
			requireClose(t, "value", b.Values(b.total), want, 1e-6)
			requireClose(t, "value on scalars", onScalars, want, 1e-6)
			requireTapeMachine(t, b.Loss)
			requireFiniteDifferences(t, b.Loss, b.total, b.actor, b.critic)
		})
	}
}

func TestOperationsThatChangeShape(t *testing.T) {
	type sample struct{ logits, matrix, rows []float32 }
	for name, operation := range map[string]struct {
		write func(b *bench) Expr
		want  func(s sample, action int32, value, meanValue float64) float64
	}{
		"a column over a row": {
			func(b *bench) Expr { return b.logits.Sub(b.value).Mul(b.rows).RowSums().Gather() },
			func(s sample, _ int32, value, _ float64) float64 {
				return dot(s.logits, s.rows) - value*dot(s.rows, []float32{1, 1, 1})
			},
		},
		"an observation over its samples": {
			func(b *bench) Expr { return b.matrix.Mul(b.logits).RowSums().Mul(b.value) },
			func(s sample, _ int32, value, _ float64) float64 { return dot(s.matrix, s.logits) * value },
		},
		"the action's entry of a sample's row": {
			func(b *bench) Expr { return b.value.Mul(b.matrix).Add(b.logits).Gather() },
			func(s sample, action int32, value, _ float64) float64 {
				return value*float64(s.matrix[action]) + float64(s.logits[action])
			},
		},
		"a batch mean": {
			func(b *bench) Expr { return b.x.Sub(b.value.BatchMean()).Square() },
			func(s sample, action int32, _, mean float64) float64 {
				return math.Pow(float64(s.logits[action])-mean, 2)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(Inputs{}, operation.write)
			var want []float32
			for i, row := range b.Rows() {
				s := sample{b.Values(b.logits)[3*row:][:3], b.Values(b.matrix)[3*i:][:3], b.Values(b.rows)[3*row:][:3]}
				value := float64(b.Values(b.y)[i])
				want = append(want, float32(operation.want(s, someActions[i], value, b.Mean(b.value))))
			}
			requireClose(t, "value", b.Values(b.total), want, 1e-6)
			requireTapeMachine(t, b.Loss)
			requireFiniteDifferences(t, b.Loss, b.total, b.actor, b.critic)
		})
	}
}

func TestWeightsReachEveryMeanAndItsGradient(t *testing.T) {
	var mean Expr
	b := newBench(Inputs{}, func(b *bench) Expr {
		mean = b.y.BatchMean()
		return b.x.Sub(mean).Square()
	})
	plain, weights, want := b.Mean(b.total), make([]float32, nominalSamples), 0.0
	for i := range weights {
		weights[i] = float32(i+1) / (nominalSamples * (nominalSamples + 1) / 2)
		want += float64(weights[i] * b.Values(b.y)[i])
	}
	b.Weigh(weights)
	b.Forward(someObservations, someActions)
	b.Backward()
	got := []float32{float32(b.Mean(b.y)), float32(b.Mean(b.value)), b.Values(mean)[3]}
	requireClose(t, "the mean", got, []float32{float32(want), float32(want), float32(want)}, 1e-6)
	requireFiniteDifferences(t, b.Loss, b.total, b.actor, b.critic)

	b.Weigh(nil)
	b.Forward(someObservations, someActions)
	b.Backward()
	requireClose(t, "without weights", []float32{float32(b.Mean(b.total))}, []float32{float32(plain)}, 0)
	requireFiniteDifferences(t, b.Loss, b.total, b.actor, b.critic)
}

func TestStopGradientAndFrozenNetworks(t *testing.T) {
	half := newBench(Inputs{}, func(b *bench) Expr { return b.x.Square().Scale(0.5).Mul(b.y) })
	for name, write := range map[string]func(b *bench) Expr{
		"stopped": func(b *bench) Expr { return b.x.Mul(b.x.Mul(b.y).StopGradient()) },
		"frozen": func(b *bench) Expr {
			return b.x.Mul(b.Output(b.actor.Frozen()).Mul(b.Output(b.critic.Frozen())).Gather())
		},
	} {
		b := newBench(Inputs{}, write)
		b.critic.Grad[0] = 1
		b.Backward()
		requireClose(t, name+" actor", b.actor.Grad, half.actor.Grad, 1e-6)
		requireClose(t, name+" critic", b.critic.Grad, make([]float32, len(b.critic.Grad)), 0)
		requireTapeMachine(t, b.Loss)
	}
}

func TestAVariableIsReadAtEachEvaluation(t *testing.T) {
	weight := 2.0
	b := newBench(Inputs{}, func(b *bench) Expr { return b.positive.Mul(Variable(&weight).Shift(1)) })
	for _, weight = range []float64{2, -1, 0.5} {
		b.Repeat()
		if got, want := b.Mean(b.total), (weight+1)*b.Mean(b.positive); math.Abs(got-want) > 1e-6 {
			t.Errorf("at %v the loss is %v, want %v", weight, got, want)
		}
	}
	if b.Uses(b.column) || !b.Uses(b.logits) || !b.Uses(b.matrix) {
		t.Error("Uses is wrong")
	}
}

func TestWhatIsNotChosenMakesNoNaN(t *testing.T) {
	for name, write := range map[string]func(b *bench) Expr{
		"log of a negative": func(b *bench) Expr {
			return Where(b.column.Greater(Const(0)), b.positive.Mul(b.column).Log(), b.y)
		},
		"root of a negative": func(b *bench) Expr {
			return Where(b.column.Less(Const(0)), b.y, b.positive.Mul(b.column).Sqrt())
		},
		"root of a clipped": func(b *bench) Expr { return Const(0).Max(b.positive.Mul(b.column)).Sqrt() },
		"division by 0":     func(b *bench) Expr { return b.positive.Div(b.column.Max(Const(0))).Min(Const(2)) },
		"log of a masked": func(b *bench) Expr {
			probs := b.logits.LogSoftmax().Exp()
			return probs.Mul(probs.Log()).RowSums().Scale(5)
		},
		"square of a masked": func(b *bench) Expr {
			logProbs := b.logits.LogSoftmax()
			return logProbs.Exp().Mul(logProbs.Square()).RowSums().Scale(0.5).Add(b.y)
		},
		"ratio of masked": func(b *bench) Expr {
			old := b.Output(b.actor.Frozen()).Scale(2).LogSoftmax().Exp()
			return b.logits.LogSoftmax().Exp().Div(old).Square().RowSums().Scale(0.3)
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(Inputs{Actions: []int32{3, 2, 3, 3, 1}}, write)
			requireFiniteDifferences(t, b.Loss, b.total, b.actor, b.critic)
		})
	}
}

func TestTheAbsOfZeroIsPositive(t *testing.T) {
	b := newBench(Inputs{}, func(b *bench) Expr { return Const(1).Div(b.column.Scale(0).Abs()) })
	if got := slices.Min(b.Values(b.total)); !math.IsInf(float64(got), 1) {
		t.Errorf("1 / |0| = %v", got)
	}
}

func TestADivergedNetworkStillMakesNaN(t *testing.T) {
	b := newBench(Inputs{}, func(b *bench) Expr { return b.x.Scale(0) })
	fill(b.actor.Params, float32(math.NaN()))
	if b.Repeat(); !math.IsNaN(b.Mean(b.total)) {
		t.Errorf("the loss is %v", b.Mean(b.total))
	}
}
