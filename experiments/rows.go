package experiments

import (
	"bufio"
	"errors"
	"io"
	"os"
	"time"

	"github.com/gridtruth/gridtruth/experiments/internal/output"
	"github.com/gridtruth/gridtruth/experiments/internal/tensorboard"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// rows takes a run's evaluations to metrics.csv and, if asked, to TensorBoard.
type rows struct {
	curve  *results.CurveWriter
	events *os.File // or nil
	err    error    // the first that append met
}

// openRows continues the part of metrics.csv that kept covers. A run that once had events goes on
// writing them, so that they never stop short of its end.
func openRows(folder *results.Folder, kept results.Checksum, events bool) (*rows, error) {
	curve, err := folder.OpenCurve(kept)
	if err != nil {
		return nil, err
	}
	r := &rows{curve: curve}
	if events || hasEvents(folder) {
		if r.events, err = os.Create(folder.Path(tensorboard.FileName)); err != nil {
			return nil, errors.Join(err, curve.Close())
		}
		if err := replay(r.events, folder, kept.Size > 0); err != nil {
			return nil, errors.Join(err, r.close())
		}
	}
	return r, nil
}

func hasEvents(folder *results.Folder) bool {
	_, err := os.Stat(folder.Path(tensorboard.FileName))
	return err == nil
}

// replay starts an event file with the rows of metrics.csv, so that no step appears twice after a resume.
func replay(events io.Writer, folder *results.Folder, hasRows bool) (err error) {
	curve := &results.Curve{}
	if hasRows {
		if curve, err = results.ReadCurve(folder.Path(results.MetricsFile)); err != nil {
			return err
		}
	}
	w, now := bufio.NewWriter(events), time.Now() // w keeps its first error for Flush
	_ = tensorboard.WriteHeader(w, now)
	values := make([]float64, len(curve.Names))
	for row, step := range curve.Steps {
		for i, column := range curve.Columns {
			values[i] = column[row]
		}
		_ = tensorboard.WriteScalars(w, now, step, curve.Names, values)
	}
	return w.Flush()
}

// addEvents writes the events of a run that finished without them, unless another process is at it.
func addEvents(folder *results.Folder) error {
	if locked, err := folder.TryLock(); !locked {
		return err
	}
	err := output.Replace(folder.Path(tensorboard.FileName), false, func(events io.Writer) error {
		return replay(events, folder, true)
	})
	return errors.Join(err, folder.Unlock())
}

func (r *rows) append(step int64, names []string, values []float64) {
	if r.err == nil {
		r.err = r.curve.Append(step, names, values)
	}
	if r.err == nil && r.events != nil {
		r.err = tensorboard.WriteScalars(r.events, time.Now(), step, names, values)
	}
}

func (r *rows) close() error {
	if r.events == nil {
		return r.curve.Close()
	}
	return errors.Join(r.curve.Close(), r.events.Close())
}
