package nets

import (
	"math"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// Standardized is a table of inputs z = clip((x − mean) / deviation), under statistics that may change.
//
// Most of an observation's x are their column's usual value, so a row is held as the few entries by which
// its z differs from the usual row's. A first layer then multiplies the usual row once for a whole batch.
// A row is brought up to date when it is next read. The networks of one goroutine may share a table.
type Standardized struct {
	usual   []float32 // x, by column
	starts  []int     // by row, and one more: its first entry. The usual row is the last.
	columns []int32   // by entry
	raw     []float32 // x, by entry

	offsets  *Sparse // z less the usual z, by entry; in the usual row, z itself
	usualRow [1]int32
	usualZ   []float32
	version  int64
	versions []int64 // by row: that of the statistics in its offsets

	mean, deviation []float64
	clip            float64
}

// NewStandardized returns the table of count rows of features, or of one-hot rows for nil. Call Set before use.
func NewStandardized(features []float32, count, width int) *Standardized {
	s := &Standardized{
		usual: majorities(features, width), starts: []int{0},
		usualRow: [1]int32{int32(count)}, usualZ: make([]float32, width), versions: make([]int64, count),
		mean: make([]float64, width), deviation: make([]float64, width),
	}
	add := func(column int, x float32) { s.columns, s.raw = append(s.columns, int32(column)), append(s.raw, x) }
	for row := range count {
		if features == nil {
			add(row, 1)
		} else {
			for column, x := range features[row*width:][:width] {
				if x != s.usual[column] {
					add(column, x)
				}
			}
		}
		s.starts = append(s.starts, len(s.raw))
	}
	for column, x := range s.usual {
		add(column, x)
	}
	s.starts = append(s.starts, len(s.raw))
	s.offsets = simd.SparsePattern(width, s.starts, s.columns)
	return s
}

// majorities returns the value that most of each column has, by Boyer and Moore's vote. Any value would be
// correct, so it does not matter what a column without a majority gets.
func majorities(features []float32, width int) []float32 {
	values, leads := make([]float32, width), make([]int, width)
	for at := 0; at < len(features); at += width {
		for column, x := range features[at:][:width] {
			switch {
			case x == values[column]:
				leads[column]++
			case leads[column] > 0:
				leads[column]--
			default:
				values[column], leads[column] = x, 1
			}
		}
	}
	return values
}

// Set replaces the statistics, in time proportional to the width. The deviation is √(variance + epsilon).
func (s *Standardized) Set(mean, variance []float64, epsilon, clip float64) {
	s.version++
	s.clip = clip
	for column, x := range s.usual {
		s.mean[column], s.deviation[column] = mean[column], math.Sqrt(variance[column]+epsilon)
		s.usualZ[column] = s.z(int32(column), x)
		s.offsets.Set(s.starts[s.usualRow[0]]+column, s.usualZ[column])
	}
}

func (s *Standardized) z(column int32, x float32) float32 {
	return float32(min(max((float64(x)-s.mean[column])/s.deviation[column], -s.clip), s.clip))
}

// Usual returns the x from which Tally measures each column.
func (s *Standardized) Usual() []float32 { return s.usual }

// Tally adds an observation's x − usual to sums, and its square to squares.
func (s *Standardized) Tally(sums, squares []float64, observation int32) {
	for entry := s.starts[observation]; entry < s.starts[observation+1]; entry++ {
		column := s.columns[entry]
		offset := float64(s.raw[entry]) - float64(s.usual[column])
		sums[column] += offset
		squares[column] += offset * offset
	}
}

// refresh brings some rows up to date.
func (s *Standardized) refresh(rows []int32) {
	for _, row := range rows {
		if s.versions[row] == s.version {
			continue
		}
		s.versions[row] = s.version
		for entry := s.starts[row]; entry < s.starts[row+1]; entry++ {
			column := s.columns[entry]
			s.offsets.Set(entry, s.z(column, s.raw[entry])-s.usualZ[column])
		}
	}
}

// multiply is Sparse.Multiply. shifted has room for the bias, and holds the usual row's result between
// the windows of a batch.
func (s *Standardized) multiply(dst, weight, bias, shifted []float32, rows []int32, firstWindow bool) {
	if firstWindow {
		s.offsets.Multiply(shifted, weight, bias, s.usualRow[:])
	}
	s.refresh(rows)
	s.offsets.Multiply(dst, weight, shifted, rows)
}

// addOuters is Sparse.AddOuters, for rows that multiply has read. total has room for a row of x.
func (s *Standardized) addOuters(sums, x, total []float32, rows []int32) {
	clear(total)
	simd.Identity.Slope(x, nil, total, len(rows))
	s.offsets.AddOuters(sums, x, rows, len(total))
	s.offsets.AddOuters(sums, total, s.usualRow[:], len(total))
}
