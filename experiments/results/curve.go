package results

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gridtruth/gridtruth/experiments/internal/output"
)

// Curve is a run's metrics.csv.
type Curve struct {
	Steps   []int64
	Names   []string
	Columns [][]float64 // by name, then by row; NaN where the metric has no value
}

// Column returns a metric by row, or nil if the run has no such column.
func (c *Curve) Column(metric string) []float64 {
	if at := slices.Index(c.Names, metric); at >= 0 {
		return c.Columns[at]
	}
	return nil
}

// Append adds a row. The first gives the names.
func (c *Curve) Append(step int64, names []string, values []float64) {
	if c.Names == nil {
		c.Names, c.Columns = slices.Clone(names), make([][]float64, len(names))
	}
	c.Steps = append(c.Steps, step)
	for i, value := range values {
		c.Columns[i] = append(c.Columns[i], value+0) // adding 0 turns −0 into 0
	}
}

// longestKept is the size up to which a metrics.csv stays in memory, as opening it again costs more than parsing it.
const longestKept = 2 << 10

// curveText returns a finished run's metrics.csv, which the caller must not change.
func (s *Study) curveText(run *Run) ([]byte, error) {
	if len(run.shortCurve) > 0 {
		return run.shortCurve, nil
	}
	return os.ReadFile(s.Path(run, MetricsFile))
}

// Curve reads a finished run's metrics. Calls may run in parallel.
func (s *Study) Curve(run *Run) (*Curve, error) { return s.columns(run, everyMetric) }

func everyMetric(string) bool { return true }

// columns parses only the wanted metrics of a finished run.
func (s *Study) columns(run *Run, wanted func(metric string) bool) (*Curve, error) {
	text, err := s.curveText(run)
	if err != nil {
		return nil, err
	}
	return parseColumns(s.Path(run, MetricsFile), text, wanted)
}

// ReadCurve reads a metrics.csv.
func ReadCurve(path string) (*Curve, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseColumns(path, text, everyMetric)
}

// ReadCurveSoFar reads the whole rows of a metrics.csv that another process may be writing.
func ReadCurveSoFar(path string, wanted func(metric string) bool) (*Curve, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseColumns(path, text[:bytes.LastIndexByte(text, '\n')+1], wanted)
}

// lineBuffers are reused, since one is several times the size of a short run's metrics.csv.
var lineBuffers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// cutHeader returns the columns of a metrics.csv, and the text of its rows.
func cutHeader(text []byte) (header []string, rows []byte, err error) {
	buffer, _ := lineBuffers.Get().(*bufio.Reader)
	defer lineBuffers.Put(buffer)
	buffer.Reset(bytes.NewReader(text))
	reader := csv.NewReader(buffer)
	header, err = reader.Read()
	return header, text[reader.InputOffset():], err
}

// parseColumns relies on every cell below the header being a bare number or empty.
func parseColumns(path string, text []byte, wanted func(metric string) bool) (*Curve, error) {
	header, below, err := cutHeader(text)
	if err != nil {
		return nil, &DamageError{path, err.Error()}
	}
	body := string(below)
	rows := strings.Count(body, "\n")
	curve, kept := &Curve{Steps: make([]int64, 0, rows)}, make([]bool, len(header)-1)
	for i, name := range header[1:] {
		if kept[i] = wanted(name); kept[i] {
			curve.Names, curve.Columns = append(curve.Names, name), append(curve.Columns, make([]float64, 0, rows))
		}
	}
	above := make([]string, len(kept))
	for row := range strings.Lines(body) {
		if err := curve.appendRow(strings.TrimRight(row, "\r\n"), kept, above); err != nil {
			return nil, &DamageError{path, err.Error()}
		}
	}
	return curve, nil
}

// appendRow parses only the cells that differ from those above, since a greedy policy seldom changes.
func (c *Curve) appendRow(row string, kept []bool, above []string) error {
	if strings.Count(row, ",") != len(kept) {
		return csv.ErrFieldCount
	}
	cell, row, _ := strings.Cut(row, ",")
	step, err := strconv.ParseInt(cell, 10, 64)
	c.Steps = append(c.Steps, step)
	columns := c.Columns
	for i, keep := range kept {
		if cell, row, _ = strings.Cut(row, ","); !keep {
			continue
		}
		value := math.NaN()
		switch {
		case cell == "" || err != nil:
		case cell == above[i]:
			value = columns[0][len(columns[0])-1]
		default:
			value, err = strconv.ParseFloat(cell, 64)
		}
		above[i], columns[0], columns = cell, append(columns[0], value), columns[1:]
	}
	return err
}

// CurveWriter appends rows to a run's metrics.csv, so that memory does not grow with them.
type CurveWriter struct {
	file    *os.File
	pending []byte
	sum     Checksum // of what is in the file
}

// OpenCurve opens metrics.csv and cuts it back to the part that kept covers: none, for a new run.
func (f *Folder) OpenCurve(kept Checksum) (*CurveWriter, error) {
	file, err := os.OpenFile(f.Path(MetricsFile), os.O_CREATE|os.O_WRONLY, output.FileMode)
	if err != nil {
		return nil, fmt.Errorf("cannot save the metrics: %w", err)
	}
	// ext4 flushes a file on closing if it was ever truncated to nothing, so leave a new one alone.
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil && size != kept.Size {
		err = file.Truncate(kept.Size)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot save the metrics: %w", err), file.Close())
	}
	return &CurveWriter{file: file, sum: kept}, nil
}

// Append adds a row, and the header before the first.
func (w *CurveWriter) Append(step int64, names []string, values []float64) error {
	const flushSize = 1 << 16
	if w.sum.Size == 0 && len(w.pending) == 0 {
		w.pending = append(csvRow(append([]string{"step"}, names...)), '\n')
	}
	w.pending = strconv.AppendInt(w.pending, step, 10)
	for _, value := range values {
		w.pending = append(w.pending, ',')
		switch {
		case math.IsInf(value, 1):
			w.pending = append(w.pending, "inf"...)
		case math.IsInf(value, -1):
			w.pending = append(w.pending, "-inf"...)
		case !math.IsNaN(value):
			w.pending = strconv.AppendFloat(w.pending, value+0, 'g', -1, 64) // adding 0 turns −0 into 0
		}
	}
	if w.pending = append(w.pending, '\n'); len(w.pending) < flushSize {
		return nil
	}
	_, err := w.Flush(false)
	return err
}

// Flush writes out the rows so far, and returns the file's checksum.
func (w *CurveWriter) Flush(durable bool) (Checksum, error) {
	_, err := w.file.WriteAt(w.pending, w.sum.Size)
	if err == nil && durable {
		err = w.file.Sync()
	}
	if err != nil {
		return w.sum, fmt.Errorf("cannot save the metrics: %w", err)
	}
	_, _ = w.sum.Write(w.pending) // it cannot fail
	w.pending = w.pending[:0]
	return w.sum, nil
}

// Close drops the rows since the last Flush.
func (w *CurveWriter) Close() error { return w.file.Close() }

// csvRow quotes cells of text, and gives no line end.
func csvRow(cells []string) []byte { return csvRows([][]string{cells})[0] }

// csvRows is csvRow for many rows, which share the writer's buffer.
func csvRows(rows [][]string) [][]byte {
	var line bytes.Buffer
	writer, lines := csv.NewWriter(&line), make([][]byte, len(rows))
	for i, cells := range rows {
		safe := make([]string, len(cells))
		for at, cell := range cells {
			safe[at] = Cell(cell)
		}
		line.Reset()
		_ = writer.WriteAll([][]string{safe}) // a buffer cannot fail
		lines[i] = bytes.Clone(bytes.TrimSuffix(line.Bytes(), []byte("\n")))
	}
	return lines
}
