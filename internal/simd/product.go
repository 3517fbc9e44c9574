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
	Spare             []float32 // optional: SpareSize numbers, into which a transposed A may be copied

	cRow int // C's stride, which is more than Cols in a panel of RunTransposed
}

const (
	cacheLine  = 16       // numbers
	crowded    = 128      // rows a multiple of this apart fall in an eighth of the first-level cache, or less
	cached     = 64 << 10 // numbers that stay in the second-level cache
	widestTile = 64       // columns
	smallPanel = 2 << 10  // numbers
)

// SpareSize returns the Spare for a product of that many rows and terms.
func SpareSize(rows, depth int) int { return (rows + cacheLine) * depth }

// tileKernel computes a part of C that is `tiles` tiles high and cols wide. That is a whole number
// of tiles, or for a masked kernel at most one. Strides are in bytes.
type tileKernel func(c, a, b, start *float32, cStride, aRow, aCol, bStride, startStride, depth, tiles, cols int)

// tileFamily is the kernels of one tile width.
type tileFamily struct {
	cols    int          // a power of two, unless it is masked
	masked  int          // it also takes up to this many columns fewer
	thin    bool         // only for a product whose rows fit one tile
	strided bool         // it is so narrow that it waits for crowded rows
	heights []tileKernel // heights[i] has i + 1 rows
}

func (f *tileFamily) serves(rows int) bool { return !f.thin || rows <= len(f.heights) }

// zeros stands in for a Start of nil, so its length bounds the columns of one call.
var zeros [256]float32

// Run computes the product. It panics if a slice is too short.
func (p *Product) Run() {
	p.cRow = p.Cols
	p.run()
}

// PanelSize returns the room that RunTransposed needs for a product of that many terms.
func PanelSize(depth int) int { return max(widestTile*depth, smallPanel) }

// RunTransposed is Run for a B that is stored as its transpose, and no Start. It turns a few columns at a time
// into panel, which stays in the first-level cache as a whole matrix would not.
func (p *Product) RunTransposed(panel []float32) {
	c, b, cols, width := p.C, p.B, p.Cols, cacheLine
	for i := range active.tiles {
		if family := &active.tiles[i]; family.serves(p.Rows) {
			width = family.cols
			break
		}
	}
	for 2*width*p.Depth <= smallPanel {
		width *= 2
	}
	p.B, p.cRow = panel, cols
	for col := 0; col < cols; col += width {
		p.C, p.Cols = c[col:], min(width, cols-col)
		Transpose(panel, b[col*p.Depth:], p.Cols, p.Depth)
		p.run()
	}
	p.C, p.B, p.Cols = c, b, cols
}

func (p *Product) run() {
	_, _, _ = p.C[(p.Rows-1)*p.cRow+p.Cols-1], p.A[(p.Rows-1)*p.ARow+(p.Depth-1)*p.ACol], p.B[p.Depth*p.Cols-1]
	if p.Start != nil {
		_ = p.Start[(p.Rows-1)*p.StartStride+p.Cols-1]
	}
	col := 0
	for i := 0; i < len(active.tiles) && col < p.Cols; i++ {
		family := &active.tiles[i]
		if !family.serves(p.Rows) {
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
	tiles, height, taller := 1, p.Rows, 0
	if most := len(family.heights); p.Rows > most {
		tiles = (p.Rows + most - 1) / most
		height, taller = p.Rows/tiles, p.Rows%tiles
	}
	// Going down a column of tiles keeps their part of B in the first-level cache. Where that part
	// is crowded out, going across keeps their part of A instead.
	a, aCol, down := p.A, p.ACol, tiles
	if family.strided && p.Cols%crowded == 0 && p.Depth*cols <= cached {
		down = 1
		if p.Spare != nil && p.ARow == 1 && p.ACol%crowded == 0 {
			a, aCol = p.Spare, p.Rows+cacheLine
			for k := range p.Depth {
				copy(a[k*aCol:][:p.Rows], p.A[k*p.ACol:])
			}
		}
	}
	run := func(row, height, tiles int) {
		for ; tiles > 0; row, tiles = row+down*height, tiles-down {
			start, startStride := &zeros[0], 0
			if p.Start != nil {
				start, startStride = &p.Start[row*p.StartStride+col], p.StartStride
			}
			family.heights[height-1](&p.C[row*p.cRow+col], &a[row*p.ARow], &p.B[col], start,
				4*p.cRow, 4*p.ARow, 4*aCol, 4*p.Cols, 4*startStride, p.Depth, min(down, tiles), cols)
		}
	}
	run(0, height+1, taller)
	run(taller*(height+1), height, tiles-taller)
}
