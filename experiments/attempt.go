package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"runtime/debug"
	"time"

	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/experiments/results"
)

const (
	// scoringGrace is how long an evaluation may go on after an interruption. A checkpoint can
	// follow only a whole one.
	scoringGrace = time.Second
	// sliceTime is about how long an agent trains between two looks at the context and the clock.
	sliceTime = 20 * time.Millisecond
	// mostLogged bounds the log's entries for runs that diverge or fail. The summary has them all.
	mostLogged = 20
)

var errHeld = errors.New("another process holds the run")

// failure is a fault of one run, which is recorded while the others go on. Any other error is a
// fault of the folder, and stops the study.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

type panicError struct {
	cause any
	stack []byte
}

func (p *panicError) Error() string { return fmt.Sprintf("panic: %v", p.cause) }

// recoverInto, when it is deferred, makes a panic the run's failure.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = failure{&panicError{cause, debug.Stack()}}
	}
}

// attempt takes a run from wherever it stands to its result.
func (t *trainer) attempt(ctx context.Context, task *task) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	folder := task.plan.Folder(t.Dir, task.seed)
	if locked, err := folder.TryLock(); err != nil {
		return err
	} else if !locked {
		return errHeld
	}
	defer func() {
		t.meter.count(task, runLength(task.group), 0)
		err = errors.Join(err, folder.Unlock())
	}()
	// Another process may have finished it since it was listed.
	before, err := folder.Read()
	if err != nil || before.Status.Finished() {
		return err
	}
	if before.Cause != "" {
		t.Log.Warn().Str("run", before.Dir).Msgf("redoing a run: %s", before.Cause)
		if err := folder.Remove(results.RecordFile); err != nil {
			return err
		}
	}

	ending, err := t.complete(ctx, task, folder)
	var failed failure
	if errors.As(err, &failed) && ctx.Err() == nil {
		ending = &results.Ending{Run: results.Run{
			Status: results.Failed, Cause: failed.Error(), Steps: task.steps, Optimal: results.Number(math.NaN()),
		}}
	} else if err != nil {
		return err
	}
	if ending.Status != results.Done && t.logged.Add(1) <= mostLogged {
		entry := t.Log.Warn().Str("group", task.plan.Label()).Uint64("seed", task.seed).Int64("step", ending.Steps)
		if panicked, ok := errors.AsType[*panicError](err); ok {
			entry = entry.Bytes("stack", panicked.stack)
		}
		entry.Msgf("a run %s: %s", ending.Status, ending.Cause)
	}
	return folder.Finish(ending)
}

// complete is the one outer loop of every agent. The clock decides only where training is cut
// into slices and when a checkpoint is taken, and neither changes a result.
func (t *trainer) complete(
	ctx context.Context, task *task, folder *results.Folder,
) (ending *results.Ending, err error) {
	defer recoverInto(&err)
	scoring, stopScoring := context.WithCancel(context.WithoutCancel(ctx))
	defer stopScoring()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(scoringGrace, stopScoring) })()

	counted := time.Now()
	t.meter.count(task, 0, 0) // so that the forecast leaves its group to it
	run, kept, err := t.resume(ctx, task, folder)
	if err != nil {
		return nil, err
	}
	rows, err := openRows(folder, kept, t.TensorBoard)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.close()) }()
	if run.write = rows.append; t.roomToScoreAside {
		run.aside.idle = t.idle
	}
	used, _ := run.Progress()
	t.meter.count(task, used, 0)

	slice, saved := int64(1), time.Now()
	flushed := saved
	for now := saved; !run.Ended(); {
		stepsBefore := run.agent.Steps()
		if _, err := run.Step(scoring, slice); err != nil {
			return nil, failure{err}
		}
		if rows.err != nil {
			return nil, rows.err
		}
		began := now
		now = time.Now()
		used, _ = run.Progress()
		task.steps = run.agent.Steps()
		t.meter.count(task, used, now.Sub(counted))
		counted = now
		// As many steps as would have filled sliceTime, growing with care.
		pace := float64(run.agent.Steps()-stepsBefore) / float64(max(now.Sub(began), 1))
		slice = min(int64(pace*float64(sliceTime))+1, 16*slice, 1<<30)

		if now.Sub(flushed) >= results.HeartbeatTime { // for whoever follows the curve
			if _, err := rows.curve.Flush(false); err != nil {
				return nil, err
			}
			flushed = now
		}
		if stop := ctx.Err(); !run.Ended() && (stop != nil || now.Sub(saved) >= t.CheckpointEvery) {
			if err := cmp.Or(checkpoint(run, folder, rows), stop); err != nil {
				return nil, err
			}
			saved = time.Now()
			now = saved
		}
	}
	if ending, err = run.ending(scoring); err != nil {
		return nil, failure{err}
	}
	ending.Metrics, err = rows.curve.Flush(false)
	return ending, err
}

// resume returns the run at its checkpoint, with the part of metrics.csv that leads up to it, or
// at step 0 if there is no usable one.
func (t *trainer) resume(
	ctx context.Context, task *task, folder *results.Folder,
) (*Runner, results.Checksum, error) {
	saved, err := folder.ReadCheckpoint()
	if err == nil {
		run, newErr := newRunner(ctx, task.group, task.seed, &t.commons)
		if newErr != nil {
			return nil, results.Checksum{}, failure{newErr}
		}
		if err = state.Restore(saved.Fields, run.state); err == nil {
			t.Log.Info().Str("group", task.plan.Label()).Uint64("seed", task.seed).Int64("step", saved.Steps).
				Msg("resuming from a checkpoint")
			return run, saved.Metrics, nil
		}
		err = &results.DamageError{Path: folder.Path(results.CheckpointFile), Cause: err.Error()}
	}
	if damage := new(results.DamageError); errors.As(err, &damage) {
		t.Log.Warn().Msgf("redoing a run: %v", damage)
		err = folder.Remove(results.CheckpointFile)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, results.Checksum{}, err
	}
	run, err := newRunner(ctx, task.group, task.seed, &t.commons)
	if err != nil {
		return nil, results.Checksum{}, failure{err}
	}
	if run.lacksGradient {
		if _, said := t.warned.LoadOrStore(task.group.Algorithm.Name, true); !said {
			t.Log.Warn().Msgf("exact/gradient_cosine stays empty for %s: its agent must supply PullBack and "+
				"LastGradient, as agent.PolicyGradient describes", task.group.Algorithm.Name)
		}
	}
	return run, results.Checksum{}, nil
}

// checkpoint waits for a row that is being scored, so that the scorer and metrics.csv are as one core would leave them.
func checkpoint(run *Runner, folder *results.Folder, rows *rows) error {
	if err := run.settle(); err != nil {
		return failure{err}
	}
	if rows.err != nil {
		return rows.err
	}
	metrics, err := rows.curve.Flush(true)
	if err != nil {
		return err
	}
	fields := state.Save(run.state)
	return folder.WriteCheckpoint(&results.Checkpoint{Steps: run.agent.Steps(), Metrics: metrics, Fields: fields})
}
