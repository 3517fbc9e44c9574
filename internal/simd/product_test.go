package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// productShapes returns rows, columns and depths that reach every kernel and every remainder.
func productShapes() (shapes [][3]int) {
	for _, rows := range []int{1, 2, 3, 4, 5, 6, 7, 13, 29} {
		for i, cols := range []int{1, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 48, 49, 63, 64, 100, 131} {
			shapes = append(shapes, [3]int{rows, cols, []int{1, 2, 5, 6, 37}[(rows+i)%5]})
		}
	}
	return append(shapes, [3]int{70, 128, 150}, [3]int{50, 260, 67}, [3]int{128, 128, 9}, [3]int{256, 384, 3})
}

// randomProduct also picks at random whether A is transposed, and what the sums start from.
func randomProduct(t testing.TB, random *rand.Rand, shape [3]int) Product {
	rows, cols, depth := shape[0], shape[1], shape[2]
	p := Product{
		C: guarded(t, random, rows*cols), A: guarded(t, random, rows*depth), B: guarded(t, random, depth*cols),
		Rows: rows, Cols: cols, Depth: depth, ARow: depth, ACol: 1,
	}
	if random.IntN(2) == 0 {
		p.ARow, p.ACol, p.Spare = 1, rows, guarded(t, random, SpareSize(rows, depth))
	}
	switch random.IntN(3) {
	case 1:
		p.Start = guarded(t, random, cols)
	case 2:
		p.Start, p.StartStride = p.C, cols
	}
	return p
}

func TestProductMatchesItsFormula(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 5))
		for _, shape := range slices.Repeat(productShapes(), 3) {
			p := randomProduct(t, random, shape)
			start := slices.Clone(p.Start)
			p.Run()
			for at, got := range p.C {
				i, j, want := at/p.Cols, at%p.Cols, 0.0
				if start != nil {
					want = float64(start[i*p.StartStride+j])
				}
				for k := range p.Depth {
					want += float64(p.A[i*p.ARow+k*p.ACol]) * float64(p.B[k*p.Cols+j])
				}
				if !near(float64(got), want, 3e-5) {
					t.Fatalf("%v: C[%d,%d] = %v, want %v", shape, i, j, got, want)
				}
			}
		}
	})
}

func TestARowDoesNotDependOnItsBatch(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(6, 6))
		for _, shape := range productShapes() {
			p := randomProduct(t, random, shape)
			p.Start = nil
			p.Run()
			for row := range p.Rows {
				alone := p
				alone.Rows, alone.A, alone.C = 1, p.A[row*p.ARow:], make([]float32, p.Cols)
				alone.Run()
				if !slices.Equal(alone.C, p.C[row*p.Cols:][:p.Cols]) {
					t.Fatalf("%v: row %d differs when computed alone", shape, row)
				}
			}
		}
	})
}

func TestRunTransposedHasTheBytesOfRun(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(16, 16))
		for _, shape := range productShapes() {
			p := randomProduct(t, random, shape)
			p.Start = nil
			turned := p
			turned.C, turned.B = guarded(t, random, len(p.C)), guarded(t, random, len(p.B))
			Transpose(turned.B, p.B, p.Depth, p.Cols)
			p.Run()
			turned.RunTransposed(guarded(t, random, PanelSize(p.Depth)))
			if !slices.Equal(turned.C, p.C) {
				t.Fatalf("%v: the products differ", shape)
			}
		}
	})
}

func TestASpareChangesNoByte(t *testing.T) {
	const rows, cols, depth = 2 * crowded, 3 * crowded, 7
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(10, 10))
		plain := randomProduct(t, random, [3]int{rows, cols, depth})
		plain.ARow, plain.ACol, plain.Start, plain.Spare = 1, rows, nil, nil
		copied := plain
		copied.C, copied.Spare = guarded(t, random, rows*cols), guarded(t, random, SpareSize(rows, depth))
		plain.Run()
		copied.Run()
		if !slices.Equal(plain.C, copied.C) {
			t.Error("the products differ")
		}
	})
}

func TestTranspose(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(7, 7))
		for _, shape := range productShapes() {
			rows, cols := shape[0], shape[1]
			dst, src := guarded(t, random, rows*cols), guarded(t, random, rows*cols)
			Transpose(dst, src, rows, cols)
			for at, want := range src {
				if dst[at%cols*rows+at/cols] != want {
					t.Fatalf("%d×%d: entry %d is misplaced", rows, cols, at)
				}
			}
		}
	})
}
