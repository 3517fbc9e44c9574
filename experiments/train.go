// Package experiments runs studies: every group of a config on every seed, scored exactly, in
// a folder from which the same call resumes.
package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/internal/cores"
	"github.com/gridtruth/gridtruth/internal/memory"
	"github.com/gridtruth/gridtruth/internal/simd"
)

// DefaultCheckpointEvery is the most training that a crash costs a run, give or take an update.
const DefaultCheckpointEvery = 30 * time.Second

// pollTime is how often progress is reported, and how often a run that another process holds is tried.
const pollTime = 100 * time.Millisecond

// Options say where and how a study runs. None changes a result, and the zero value is usable.
type Options struct {
	Dir             string // by default, DefaultDir
	Workers         int    // cores to train on, each with a run if there are runs and memory enough; by default all
	Shard           Shard
	Conclude        bool // leave the first stage as its shards left it, and do only what follows
	TensorBoard     bool
	CheckpointEvery time.Duration
	Log             zerolog.Logger
	Progress        func(done, total int64) // in environment steps still to take at the stage's start
	TimeLeft        func(time.Duration)     // of the stage, once its pace is known
}

// Shard is one of Count equal shares of a study's runs. The zero value is the whole study.
type Shard struct{ Index, Count int }

// trainer is one call of Train.
type trainer struct {
	Options
	commons
	meter  *meter       // of this stage
	logged atomic.Int64 // runs that were reported as diverged or failed
	warned sync.Map     // the algorithms that were reported to lack a gradient

	roomToScoreAside bool // memory would hold a second run, and so the copy of estimates that another core scores
}

// Train runs whatever the folder lacks of the study, confirms its winners if it asks for that,
// writes the summary and returns all that the folder holds. A run that diverges or fails is
// recorded and is no error. If ctx ends, each run in progress saves a checkpoint.
//
// A shard writes no summary, and the study that it returns holds its own runs alone.
func Train(ctx context.Context, study *configs.Study, options Options) (*results.Study, error) {
	if shard := options.Shard; options.Workers < 0 || shard.Index < 0 || shard.Index >= max(shard.Count, 1) {
		return nil, &env.InputError{Cause: fmt.Sprintf(
			"cannot run shard %d of %d on %d workers", shard.Index, shard.Count, options.Workers)}
	}
	t := &trainer{Options: options}
	t.Dir = cmp.Or(t.Dir, DefaultDir(study))
	t.Workers = cmp.Or(t.Workers, runtime.GOMAXPROCS(0))
	t.CheckpointEvery = cmp.Or(t.CheckpointEvery, DefaultCheckpointEvery)
	if err := simd.Err(); err != nil {
		return nil, &env.InputError{Cause: err.Error()}
	}
	if err := checkMemory(study.Groups, memory.Free()); err != nil {
		return nil, err
	}
	ctx = t.Log.WithContext(ctx)
	study, manifest, err := prepare(ctx, study, t.Dir)
	if err != nil {
		return nil, err
	}
	t.spacing, t.idle = manifest.Spacing, &cores.Idle{}
	t.idle.Add(min(t.Workers, runtime.GOMAXPROCS(0)))
	t.logRounding(study.Groups)
	plans := manifest.Groups[:len(study.Groups)]
	if !t.Conclude {
		err = t.runAll(ctx, study.Groups, plans)
	}
	if t.Shard.Count > 0 {
		if err != nil {
			return nil, err
		}
		own, err := results.ReadPart(t.Dir, manifest, t.Shard.of(plans))
		if err == nil {
			own.Adopt(study)
		}
		return own, err
	}
	if err == nil && len(study.Confirm) > 0 {
		err = t.confirm(ctx, study)
	}
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	// An interrupted study gets its summary too, which says what is unfinished.
	saved, summaryErr := results.Read(t.Dir)
	if summaryErr == nil {
		saved.Adopt(study)
		t.logDamage(saved)
		summaryErr = saved.WriteSummary(context.WithoutCancel(ctx))
	}
	return saved, cmp.Or(err, summaryErr)
}

// logDamage names the damaged runs that this command did not ask for, and so did not redo.
func (t *trainer) logDamage(saved *results.Study) {
	for _, run := range saved.Runs() {
		if run.Earlier && run.Cause != "" && !run.Status.Finished() && t.logged.Add(1) <= mostLogged {
			t.Log.Warn().Str("run", run.Dir).Msgf("an earlier command's run has no result: %s; "+
				"train with its setting and seed to redo it", run.Cause)
		}
	}
}

func (t *trainer) logRounding(groups []*configs.Group) {
	logged := map[string]bool{}
	for _, group := range groups {
		note := fmt.Sprintf("%s rounds %d steps up to %d, a whole number of updates of %d steps",
			group.Algorithm.Name, group.Steps, runLength(group), stepsPerUpdate(group))
		if group.Episodes == 0 && runLength(group) != group.Steps && !logged[note] {
			logged[note] = true
			t.Log.Info().Msg(note)
		}
	}
}

// of returns the plans with only the shard's seeds. Runs are dealt out like cards, group by
// group, so that each shard gets its share of the slow groups.
func (s Shard) of(plans []results.GroupPlan) []results.GroupPlan {
	if s.Count == 0 {
		return plans
	}
	own, dealt := slices.Clone(plans), 0
	for i, plan := range plans {
		own[i].Seeds, own[i].EarlierSeeds = nil, nil
		for _, seed := range plan.Seeds {
			if dealt%s.Count == s.Index {
				own[i].Seeds = append(own[i].Seeds, seed)
			}
			dealt++
		}
	}
	return own
}

// task is a run that has no result yet.
type task struct {
	group   *configs.Group
	plan    *results.GroupPlan
	seed    uint64
	steps   int64 // taken so far
	counted int64 // how much of its budget progress has counted, or need not
}

// pending returns the runs that lack a result, and how many have one. They come seed by seed, so
// that an interrupted study has as many seeds of one group as of another.
func (t *trainer) pending(
	ctx context.Context, groups []*configs.Group, plans []results.GroupPlan,
) (tasks []task, kept int, err error) {
	for i := range plans {
		for _, seed := range plans[i].Seeds {
			folder := plans[i].Folder(t.Dir, seed)
			run, err := folder.Read()
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, 0, err
			}
			if run.Status.Finished() {
				kept++
				_ = folder.Remove(results.CheckpointFile) // left by a kill in the run's last instant, and harmless
				if t.TensorBoard && !hasEvents(folder) {
					if err := addEvents(folder); err != nil {
						return nil, 0, err
					}
				}
			} else {
				saved := min(moment{steps: run.Steps}.of(groups[i]), runLength(groups[i]))
				tasks = append(tasks, task{groups[i], &plans[i], seed, run.Steps, saved})
			}
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(a.seed, b.seed) })
	return tasks, kept, nil
}

// runAll runs one stage: each group on the seeds of its plan.
func (t *trainer) runAll(ctx context.Context, groups []*configs.Group, plans []results.GroupPlan) error {
	tasks, kept, err := t.pending(ctx, groups, t.Shard.of(plans))
	if err != nil {
		return err
	}
	workers, fit := min(t.Workers, len(tasks)), workersThatFit(groups, availableMemory())
	t.roomToScoreAside = fit > 1
	if fit < workers {
		t.Log.Warn().Msgf("using %d workers, not %d: more would not fit in memory", fit, workers)
		workers = fit
	}
	t.Log.Info().Str("dir", t.Dir).Int("runs", len(tasks)).Int("kept", kept).Int("workers", workers).
		Str("simd", simd.Path()).Msg("training")
	t.meter = newMeter(tasks, workers)
	defer t.watch(ctx, groups, len(tasks))()

	// A failing write stops the whole study: the other runs could not save their work either.
	pool, running := errgroup.WithContext(ctx)
	queue := make(chan *task, len(tasks))
	for i := range tasks {
		queue <- &tasks[i]
	}
	close(queue)
	t.idle.Add(-workers)
	for range workers {
		pool.Go(func() error {
			defer t.idle.Add(1) // for the runs that are still going
			if err := t.work(running, queue); running.Err() == nil || !errors.Is(err, running.Err()) {
				return err
			}
			return nil // so that being stopped does not hide a checkpoint that could not be saved
		})
	}
	return cmp.Or(pool.Wait(), ctx.Err())
}

// work takes runs from the queue. It comes back last to those that another process holds, to find
// them finished or, if that process has died, to finish them.
func (t *trainer) work(ctx context.Context, queue <-chan *task) error {
	var held []*task
	for task := range queue {
		if err := t.attempt(ctx, task); errors.Is(err, errHeld) {
			held = append(held, task)
		} else if err != nil {
			return err
		}
	}
	for _, task := range held {
		err := t.attempt(ctx, task)
		if errors.Is(err, errHeld) {
			t.Log.Info().Str("group", task.plan.Label()).Uint64("seed", task.seed).
				Msg("waiting for a run that another process holds")
		}
		for errors.Is(err, errHeld) {
			time.Sleep(pollTime)
			err = t.attempt(ctx, task)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
