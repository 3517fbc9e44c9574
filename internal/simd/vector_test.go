package simd

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const guard = -12345

// onEachPath runs a test on every path that this processor has.
func onEachPath(t *testing.T, test func(*testing.T)) {
	defer func(before path) { active = before }(active)
	for _, active = range paths {
		t.Run(active.name, test)
	}
}

// guarded returns n random numbers at an odd alignment, and checks afterwards that their
// neighbours were not written.
func guarded(t testing.TB, random *rand.Rand, n int) []float32 {
	before := 17 + random.IntN(16)
	all := slices.Repeat([]float32{guard}, before+n+32)
	inner := all[before : before+n : before+n]
	for i := range inner {
		inner[i] = float32(random.NormFloat64())
	}
	t.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(all[:before], all[before+n:]),
			func(v float32) bool { return v != guard }) {
			t.Errorf("wrote outside a slice of %d", n)
		}
	})
	return inner
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func indicator(condition bool) float64 { return float64(pick(condition, 1, 0)) }

func chained(operation Operation) func(dst, x, y []float32) {
	return func(dst, x, y []float32) {
		var chain Chain
		chain.Append(operation, dst, x, y)
		chain.Run(len(dst))
	}
}

func slopeOf(f Activation) func(dst, x, y []float32) {
	return func(dst, x, y []float32) {
		copy(dst, x)
		f.Slope(dst, y, make([]float32, len(dst)), 1)
	}
}

var vectorKernels = map[string]struct {
	run  func(dst, x, y []float32)
	want func(x, y float64) float64
}{
	"Add":         {chained(Add), func(x, y float64) float64 { return x + y }},
	"Sub":         {chained(Sub), func(x, y float64) float64 { return x - y }},
	"Mul":         {chained(Mul), func(x, y float64) float64 { return x * y }},
	"Div":         {chained(Div), func(x, y float64) float64 { return x / y }},
	"Less":        {chained(Less), func(x, y float64) float64 { return indicator(x < y) }},
	"Min":         {chained(Min), math.Min},
	"Max":         {chained(Max), math.Max},
	"Equal":       {chained(Equal), func(x, y float64) float64 { return indicator(x == y) }},
	"Neg":         {chained(Neg), func(x, _ float64) float64 { return -x }},
	"Abs":         {chained(Abs), func(x, _ float64) float64 { return math.Abs(x) }},
	"Exponential": {chained(Exponential), func(x, _ float64) float64 { return math.Exp(x) }},
	"TanhSlope":   {slopeOf(Tanh), func(x, y float64) float64 { return x * (1 - y*y) }},
	"ReLUSlope":   {slopeOf(ReLU), func(x, y float64) float64 { return x * indicator(y > 0) }},
	"AddScaled": {
		func(dst, x, y []float32) { AddScaled(dst, x, y, -0.75) }, func(x, y float64) float64 { return x - 0.75*y },
	},
	"Scale": {func(dst, x, _ []float32) { Scale(dst, x, 3) }, func(x, _ float64) float64 { return 3 * x }},
	"Tanh":  {func(dst, x, _ []float32) { Tanh.Apply(dst, x) }, func(x, _ float64) float64 { return math.Tanh(x) }},
	"ReLU":  {func(dst, x, _ []float32) { ReLU.Apply(dst, x) }, func(x, _ float64) float64 { return max(x, 0) }},
	"Exp":   {func(dst, x, _ []float32) { Exp(dst, x) }, func(x, _ float64) float64 { return math.Exp(x) }},
	"Flush": {func(dst, x, _ []float32) { Flush(dst, x) }, func(x, _ float64) float64 { return x }},
}

func TestVectorKernelsMatchTheirFormulas(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		for name, kernel := range vectorKernels {
			for n := 1; n < 100; n++ {
				dst, x, y := guarded(t, random, n), guarded(t, random, n), guarded(t, random, n)
				for i := 0; i < n; i += 3 {
					y[i] = x[i]
				}
				kernel.run(dst, x, y)
				for i := range dst {
					if want := kernel.want(float64(x[i]), float64(y[i])); !near(float64(dst[i]), want, 1e-6) {
						t.Fatalf("%s of %d: [%d] = %v, want %v", name, n, i, dst[i], want)
					}
				}
			}
		}
	})
}

func TestTanhAndExpOverTheirWholeRange(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		var x []float32
		for size := 1e-12; size < 87; size *= 1.0007 {
			x = append(x, float32(size), float32(-size))
		}
		tanh, exp := make([]float32, len(x)), make([]float32, len(x))
		Tanh.Apply(tanh, x)
		Exp(exp, x)
		for i, at := range x {
			if !near(float64(tanh[i])/math.Tanh(float64(at)), 1, 2e-7) ||
				!near(float64(exp[i])/math.Exp(float64(at)), 1, 1e-7) {
				t.Fatalf("at %v: tanh %v, exp %v", at, tanh[i], exp[i])
			}
		}
	})
}

func TestSpecialValues(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	onEachPath(t, func(t *testing.T) {
		for _, c := range []struct {
			kernel  string
			x, want []float32
		}{
			{"Tanh", []float32{0, 20, -inf, nan}, []float32{0, 1, -1, nan}},
			{"Exp", []float32{0, -88, -1e30, -inf, nan}, []float32{1, 0, 0, 0, nan}},
			{"ReLU", []float32{-inf, inf, nan}, []float32{0, inf, nan}},
			{"Flush", []float32{1e-19, -1e-40, -1e-17, inf, nan}, []float32{0, 0, -1e-17, inf, nan}},
		} {
			got := make([]float32, len(c.x))
			vectorKernels[c.kernel].run(got, c.x, nil)
			if fmt.Sprint(got) != fmt.Sprint(c.want) {
				t.Errorf("%s(%v) = %v, want %v", c.kernel, c.x, got, c.want)
			}
		}
	})
}

func TestLookUpAndAddRows(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random, rows := rand.New(rand.NewPCG(8, 8)), []int32{2, 0, 2}
		for cols := 1; cols < 100; cols++ {
			matrix, table, bias := guarded(t, random, 3*cols), guarded(t, random, 3*cols), guarded(t, random, cols)
			before := slices.Clone(table)
			Identity.LookUp(matrix, table, bias, rows)
			AddRows(table, matrix, rows, cols)
			for col, b := range bias {
				first, last := before[col], before[2*cols+col]
				got := []float32{matrix[col], matrix[cols+col], table[col], table[cols+col], table[2*cols+col]}
				if want := []float32{last + b, first + b, first + (first + b), before[cols+col], last + (last + b) +
					(last + b)}; !slices.Equal(got, want) {
					t.Fatalf("column %d of %d: got %v, want %v", col, cols, got, want)
				}
			}
		}
	})
}

func TestDot(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(2, 2))
		for _, n := range []int{0, 1, 63, 64, 65, 200, 4096, 9001} {
			x, y := guarded(t, random, n), guarded(t, random, n)
			want := 0.0
			for i := range x {
				want += float64(x[i]) * float64(y[i])
			}
			if got := Dot(x, y); !near(got, want, 1e-5) {
				t.Errorf("Dot of %d = %v, want %v", n, got, want)
			}
		}
	})
}

func TestAdamMatchesItsFormulaAndLeavesNoDenormals(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 3))
		for n := 1; n < 100; n++ {
			weights, grad := guarded(t, random, n), guarded(t, random, n)
			mean, square := guarded(t, random, n), guarded(t, random, n)
			chained(Mul)(square, square, square)
			grad[0], mean[0], square[0] = 0, -1.2e-38, 1.18e-38
			w0, m0, s0 := slices.Clone(weights), slices.Clone(mean), slices.Clone(square)
			Adam(weights, grad, mean, square, 0.9, 0.99, 0.5, 0.1, 1e-3)
			for i := range n {
				g := 0.5 * float64(grad[i])
				m, s := 0.9*float64(m0[i])+0.1*g, 0.99*float64(s0[i])+0.01*g*g
				w := float64(w0[i]) - 0.1*m/(math.Sqrt(s)+1e-3)
				if !near(float64(mean[i]), m, 1e-6) || !near(float64(square[i]), s, 1e-6) ||
					!near(float64(weights[i]), w, 1e-5) {
					t.Fatalf("[%d] of %d: got %v %v %v, want %v %v %v", i, n, mean[i], square[i], weights[i], m, s, w)
				}
			}
			if mean[0] != 0 || square[0] != 0 {
				t.Fatalf("tiny moments were kept: %v, %v", mean[0], square[0])
			}
		}
	})
}

// A vector in which one weight moves takes the whole step in every lane, so it shows what the others' would be.
func TestAdamLeavesOutOnlyStepsThatRoundingLoses(t *testing.T) {
	const n, rate, epsilon = 1 << 12, 1e-3, 1e-5
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 5))
		alone, means, zeros := guarded(t, random, n), make([]float32, n), make([]float32, 2*n)
		mixed, mixedMeans := make([]float32, 2*n), slices.Repeat([]float32{1}, 2*n)
		for i := range alone {
			share := math.Exp2(-30 + 8*float64(i)/n) // of the weight, which the step comes to
			means[i] = float32(math.Copysign(share*epsilon/rate, random.NormFloat64())) * alone[i]
			mixed[2*i], mixedMeans[2*i] = alone[i], means[i]
		}
		before := slices.Clone(alone)
		Adam(alone, zeros, means, zeros, 1, 1, 1, rate, epsilon)
		Adam(mixed, zeros, mixedMeans, zeros, 1, 1, 1, rate, epsilon)
		for i := range alone {
			if alone[i] != mixed[2*i] {
				t.Fatalf("weight %d is %v alone, and %v beside one that moves", i, alone[i], mixed[2*i])
			}
		}
		if alone[0] != before[0] || alone[n-1] == before[n-1] {
			t.Error("the steps do not span the threshold")
		}
	})
}

func TestAVX2AndAVX512GiveTheSameBytes(t *testing.T) {
	if paths[0].name != "avx512" {
		t.Skip("this processor has no AVX-512; .ci/avx512 runs this test in an emulator")
	}
	results := map[string][]float32{}
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(4, 4))
		keep := func(values []float32) { results[active.name] = append(results[active.name], values...) }
		for _, name := range slices.Sorted(maps.Keys(vectorKernels)) {
			dst := guarded(t, random, 333)
			vectorKernels[name].run(dst, guarded(t, random, 333), guarded(t, random, 333))
			keep(dst)
		}
		for _, f := range []Activation{Tanh, ReLU} {
			y, rows := make([]float32, 222), []int32{2, 0}
			table, sums := guarded(t, random, 333), guarded(t, random, 111)
			f.LookUp(y, table, sums, rows)
			f.AddSlopes(table, guarded(t, random, 222), y, sums, rows)
			keep(slices.Concat(y, table, sums))
		}
		weights, square := guarded(t, random, 333), guarded(t, random, 333)
		chained(Mul)(square, square, square)
		Adam(weights, guarded(t, random, 333), guarded(t, random, 333), square, 0.9, 0.999, 0.5, 0.1, 1e-5)
		keep(weights)
		for _, shape := range productShapes() {
			p := randomProduct(t, random, shape)
			p.Run()
			keep(p.C)
		}
	})
	if !slices.EqualFunc(results["avx2"], results["avx512"], sameBits) {
		t.Error("the two paths differ")
	}
}

func TestForcingAPath(t *testing.T) {
	if p, err := choose("Portable"); err != nil || p.name != "portable" {
		t.Errorf("got %s, %v", p.name, err)
	}
	if _, err := choose("sse"); err == nil {
		t.Error("an unknown path was accepted")
	}
}

func BenchmarkTanh(b *testing.B) {
	x := guarded(b, rand.New(rand.NewPCG(1, 1)), 2048)
	dst := Alloc(len(x))
	for b.Loop() {
		Tanh.Apply(dst, x)
	}
}

func BenchmarkAdam(b *testing.B) {
	const n = 17_000
	weights, grad, mean, square := Alloc(n), Alloc(n), Alloc(n), Alloc(n)
	copy(grad, guarded(b, rand.New(rand.NewPCG(1, 1)), n))
	for b.Loop() {
		Adam(weights, grad, mean, square, 0.9, 0.999, 1, 1e-6, 1e-5)
	}
}

func TestHasNaNLooksAtEveryEntry(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(9, 9))
		for length := 1; length < 80; length++ {
			x := guarded(t, random, length)
			for i := range x {
				x[i] = float32(math.NaN())
				found := HasNaN(x)
				if x[i] = float32(math.Inf(1)); !found || HasNaN(x) {
					t.Fatalf("wrong at entry %d of %d", i, length)
				}
			}
		}
	})
}
