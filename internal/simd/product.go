package simd

// Product is the matrix product C = Start + A·B, with each entry summed in the order of k:
//
//	C[i·Cols + j] = Start[i·StartStride + j] + Σₖ A[i·ARow + k·ACol] · B[k·Cols + j]
//
// A's two strides let it be a matrix or a transposed one.
type Product struct {
	C, A, B           []float32
	Start             []float32 // nil for 0, a bias with StartStride 0, or C itself with StartStride Cols
	Rows, Cols, Depth int       // each at least 1
	ARow, ACol        int
	StartStride       int
}

// tileKernel computes a part of C that is `tiles` tiles high and cols wide. That is a whole number
// of tiles, or for a masked kernel at most one. Strides are in bytes.
type tileKernel func(c, a, b, start *float32, cStride, aRow, aCol, bStride, startStride, depth, tiles, cols int)

// tileFamily is the kernels of one tile width.
type tileFamily struct {
	cols    int          // a power of two, unless it is masked
	masked  int          // it also takes up to this many columns fewer
	thin    bool         // only for a product whose rows fit one tile
	heights []tileKernel // heights[i] has i + 1 rows
}

// zeros stands in for a Start of nil, so its length bounds the columns of one call.
var zeros [256]float32

// Run computes the product. It panics if a slice is too short.
func (p *Product) Run() {
	_, _, _ = p.C[p.Rows*p.Cols-1], p.A[(p.Rows-1)*p.ARow+(p.Depth-1)*p.ACol], p.B[p.Depth*p.Cols-1]
	if p.Start != nil {
		_ = p.Start[(p.Rows-1)*p.StartStride+p.Cols-1]
	}
	col := 0
	for i := range active.tiles {
		family := &active.tiles[i]
		if family.thin && p.Rows > len(family.heights) {
			continue
		}
		for col+family.cols-family.masked <= p.Cols {
			cols := min(p.Cols-col, len(zeros)) &^ (family.cols - 1)
			if family.masked > 0 {
				cols = min(p.Cols-col, family.cols)
			}
			p.columns(family, col, cols)
			col += cols
		}
	}
	if col < p.Cols {
		p.plainColumns(col)
	}
}

// columns computes cols columns from col on. It shares the rows evenly between tiles, since a
// short tile has too few sums in flight to keep the processor busy.
func (p *Product) columns(family *tileFamily, col, cols int) {
	tiles := (p.Rows + len(family.heights) - 1) / len(family.heights)
	height, taller := p.Rows/tiles, p.Rows%tiles
	run := func(row, height, tiles int) {
		start, startStride := &zeros[0], 0
		if p.Start != nil {
			start, startStride = &p.Start[row*p.StartStride+col], p.StartStride
		}
		family.heights[height-1](&p.C[row*p.Cols+col], &p.A[row*p.ARow], &p.B[col], start,
			4*p.Cols, 4*p.ARow, 4*p.ACol, 4*p.Cols, 4*startStride, p.Depth, tiles, cols)
	}
	if taller > 0 {
		run(0, height+1, taller)
	}
	run(taller*(height+1), height, tiles-taller)
}
