package nets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

func normals(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func indices(random *rand.Rand, n, below int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(random.IntN(below))
	}
	return values
}

func randomWeights(random *rand.Rand, shape Shape) []float32 {
	flat := make([]float32, shape.Size())
	shape.Uniform(flat, random)
	return flat
}

func randomMLP(random *rand.Rand, shape Shape, inputs Inputs, capacity int) *MLP {
	return NewMLP(shape, inputs, randomWeights(random, shape), make([]float32, shape.Size()), capacity)
}

func oneHots(count int) []float32 {
	table := make([]float32, count*count)
	for i := range count {
		table[i*count+i] = 1
	}
	return table
}

func requireClose(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d entries, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, got[i], want[i])
		}
	}
}

func dot(x, y []float32) (sum float64) {
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return sum
}

// onEachNetwork runs a test on a range of networks, each with a batch of several blocks and the
// table of its inputs written out.
func onEachNetwork(t *testing.T, test func(t *testing.T, random *rand.Rand, m *MLP, batch []int32, table []float32)) {
	const observations, rows = 23, 2*blockRows + 7
	for _, hidden := range [][]int{{}, {9}, {17, 17}, {33, 5, 12}, {6, 32}} {
		for _, activation := range []Activation{Tanh, ReLU} {
			for _, features := range []int{0, 3, 30} {
				t.Run(fmt.Sprint(hidden, activation, features), func(t *testing.T) {
					random := rand.New(rand.NewPCG(1, 2))
					shape, inputs, table := Shape{
						observations, 0, hidden, 4, activation,
					}, Inputs{}, oneHots(observations)
					if features > 0 {
						table = normals(random, observations*features)
						shape.Inputs, inputs.Features = features, table
					}
					if features > 3 {
						for i := range table {
							table[i] *= float32(random.IntN(8) / 7)
						}
						inputs = Inputs{Sparse: Compress(table, features)}
					}
					test(t, random, randomMLP(random, shape, inputs, rows), indices(random, rows, observations), table)
				})
			}
		}
	}
}

func matrix(data []float32, rows int) *tensor.Dense {
	return tensor.New(tensor.WithShape(rows, len(data)/rows), tensor.WithBacking(slices.Clone(data)))
}

// runTape returns the values that gorgonia's own machine gives to some nodes.
func runTape(t *testing.T, g *gorgonia.ExprGraph, nodes ...*gorgonia.Node) (results [][]float32) {
	values := make([]gorgonia.Value, len(nodes))
	for i, node := range nodes {
		gorgonia.Read(node, &values[i])
	}
	if err := gorgonia.NewTapeMachine(g).RunAll(); err != nil {
		t.Fatal(err)
	}
	for _, value := range values {
		results = append(results, value.(*tensor.Dense).Float32s())
	}
	return results
}

// The graph here has none of our operations or kernels in it.
func TestMLPAgreesWithPlainGorgonia(t *testing.T) {
	onEachNetwork(t, func(t *testing.T, random *rand.Rand, m *MLP, batch []int32, table []float32) {
		g, must := gorgonia.NewGraph(), gorgonia.Must
		leaf := func(data []float32, rows int) *gorgonia.Node {
			return gorgonia.NodeFromAny(g, matrix(data, rows), gorgonia.WithName(fmt.Sprint("leaf", len(g.AllNodes()))))
		}
		rows := make([]float32, len(batch)*m.Inputs)
		gatherRows(rows, table, batch, m.Inputs)
		x, u := leaf(rows, len(batch)), normals(random, len(batch)*m.Outputs)
		var weights gorgonia.Nodes
		for i, layer := range m.Layers(m.Params) {
			weight, bias := leaf(layer.Weight, layer.In), leaf(layer.Bias, 1)
			weights = append(weights, weight, bias)
			x = must(gorgonia.BroadcastAdd(must(gorgonia.Mul(x, weight)), bias, nil, []byte{0}))
			if i < len(m.Hidden) {
				x = must(map[Activation]func(*gorgonia.Node) (*gorgonia.Node, error){
					Tanh: gorgonia.Tanh, ReLU: gorgonia.Rectify,
				}[m.Activation](x))
			}
		}
		cost := must(gorgonia.Sum(must(gorgonia.HadamardProd(x, leaf(u, len(batch))))))
		gradients, err := gorgonia.Grad(cost, weights...)
		if err != nil {
			t.Fatal(err)
		}
		want := runTape(t, g, append(gradients, x)...)

		for range 2 { // the second pass must not add to the first
			requireClose(t, "outputs", m.Forward(batch), want[len(gradients)], 1e-5)
			m.Backward(u)
			for i, layer := range m.Layers(m.Grad) {
				requireClose(t, "weight gradient", layer.Weight, want[2*i], 1e-4)
				requireClose(t, "bias gradient", layer.Bias, want[2*i+1], 1e-4)
			}
		}
	})
}

func TestTangentIsTheTransposeOfBackward(t *testing.T) {
	onEachNetwork(t, func(t *testing.T, random *rand.Rand, m *MLP, batch []int32, _ []float32) {
		u, v := normals(random, len(batch)*m.Outputs), randomWeights(random, m.Shape)
		m.Forward(batch)
		pushed := dot(u, m.Tangent(v))
		m.Backward(u)
		if pulled := dot(m.Grad, v); math.Abs(pushed-pulled) > 1e-4 || pulled == 0 {
			t.Errorf("uᵀ(Jv) = %v, but (Jᵀu)ᵀv = %v", pushed, pulled)
		}
	})
}

func TestAnOutputDoesNotDependOnItsBatch(t *testing.T) {
	onEachNetwork(t, func(t *testing.T, _ *rand.Rand, m *MLP, batch []int32, table []float32) {
		together := slices.Clone(m.Forward(batch))
		var all []float32
		small := NewMLP(m.Shape, Inputs{Features: table}, m.Params, nil, 4)
		small.ForwardAll(len(table)/m.Inputs, func(first int, outputs []float32) {
			all = append(all[:first*m.Outputs], outputs...)
		})
		for row, observation := range batch {
			want := together[row*m.Outputs:][:m.Outputs]
			requireClose(t, "alone", m.Forward(batch[row:row+1]), want, 0)
			requireClose(t, "in ForwardAll", all[int(observation)*m.Outputs:][:m.Outputs], want, 0)
		}
	})
}

func TestOwningTheGradientChangesNoByte(t *testing.T) {
	onEachNetwork(t, func(t *testing.T, random *rand.Rand, m *MLP, batch []int32, _ []float32) {
		owner := NewMLP(m.Shape, m.inputs, m.Params, make([]float32, m.Size()), m.Capacity())
		for _, owns := range []bool{true, false, true} {
			owner.OwnGrad(owns)
			for _, rows := range [][]int32{batch[:3], batch, batch[3:5], batch[5:6]} {
				u := normals(random, len(rows)*m.Outputs)
				for _, network := range []*MLP{m, owner} {
					network.Forward(rows)
					network.Backward(u)
				}
				requireClose(t, "gradient", owner.Grad, m.Grad, 0)
				if !owns {
					fill(owner.Layers(owner.Grad)[0].Weight, 7)
				}
			}
		}
	})
}

func TestOrthogonalWeights(t *testing.T) {
	shape := Shape{Inputs: 20, Hidden: []int{7}, Outputs: 12}
	flat := make([]float32, shape.Size())
	shape.Orthogonal(flat, 0.5, rand.New(rand.NewPCG(1, 1)))
	first, last := shape.Layers(flat)[0], shape.Layers(flat)[1]
	var columns, rows []float32 // Gram matrices, over the squared gains
	for i := range 7 {
		for j := range 7 {
			sum := float32(0)
			for k := range 20 {
				sum += first.Weight[k*7+i] * first.Weight[k*7+j]
			}
			columns = append(columns, sum/2)
			rows = append(rows, float32(dot(last.Weight[i*12:][:12], last.Weight[j*12:]))/0.25)
		}
	}
	requireClose(t, "first layer", columns, oneHots(7), 1e-6)
	requireClose(t, "last layer", rows, oneHots(7), 1e-6)
}

// Stored runs began from these bytes.
func TestOrthonormalRoundsAsPlainGramSchmidt(t *testing.T) {
	const count, length = 37, 45
	vectors, random := orthonormal(count, length, rand.New(rand.NewPCG(2, 2))), rand.New(rand.NewPCG(2, 2))
	for i, got := range vectors {
		want := make([]float64, length)
		for k := range want {
			want[k] = random.NormFloat64()
		}
		along := func(other []float64) (sum float64) {
			for k := range want {
				sum += want[k] * other[k]
			}
			return sum
		}
		for _, earlier := range vectors[:i] {
			floats.AddScaled(want, -along(earlier), earlier)
		}
		if floats.Scale(1/math.Sqrt(along(want)), want); !slices.Equal(got, want) {
			t.Fatalf("vector %d differs", i)
		}
	}
}
