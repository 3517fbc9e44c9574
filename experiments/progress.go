package experiments

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/internal/terminal"
)

const (
	// forecastAfter is how long a stage runs before its length is worth telling.
	forecastAfter = time.Second
	// longStage is the length from which it is logged.
	longStage = 10 * time.Second
	// A group that no worker has reached is timed by a trial of so long, if it is small enough.
	trialTime       = 40 * time.Millisecond
	mostTrials      = 16
	largestTrial    = 64 << 20 // bytes
	mostTrialStates = 100_000  // since a trial has a scorer of its own
)

// work is steps, and the time that they took a worker.
type work struct {
	steps int64
	time  time.Duration
}

func (w *work) add(steps int64, took time.Duration) { w.steps, w.time = w.steps+steps, w.time+took }

// meter counts the steps of one stage, and times them group by group, since an update of one
// algorithm may cost a thousand of another's. Where a budget is in episodes, it counts those for steps.
type meter struct {
	mutex       sync.Mutex
	workers     int
	done, total int64
	left        map[*configs.Group]int64
	timed       map[*configs.Group]*work
	running     map[*task]bool
}

func newMeter(tasks []task, workers int) *meter {
	m := &meter{
		workers: max(workers, 1), left: map[*configs.Group]int64{}, timed: map[*configs.Group]*work{},
		running: map[*task]bool{},
	}
	for _, task := range tasks {
		m.total += runLength(task.group) - task.counted
		m.left[task.group] += runLength(task.group) - task.counted
		m.timed[task.group] = &work{}
	}
	return m
}

// count notes that a run has come to a step. With no time taken, the steps were not trained here.
func (m *meter) count(task *task, steps int64, took time.Duration) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	gained := max(steps-task.counted, 0)
	task.counted += gained
	m.done, m.left[task.group] = m.done+gained, m.left[task.group]-gained
	if took > 0 {
		m.timed[task.group].add(gained, took)
	}
	if m.running[task] = true; steps >= runLength(task.group) {
		delete(m.running, task)
	}
}

// read returns the stage as it stands. A group that has not been timed is taken to be as fast as
// its algorithm's others or, failing that, as all.
func (m *meter) read() results.Heartbeat {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	beat := results.Heartbeat{StepsDone: m.done, Steps: m.total, Running: map[string]int64{}}
	byAlgorithm, all := map[string]work{}, work{}
	for group, timed := range m.timed {
		sum := byAlgorithm[group.Algorithm.Name]
		sum.add(timed.steps, timed.time)
		all.add(timed.steps, timed.time)
		byAlgorithm[group.Algorithm.Name] = sum
	}
	seconds := func(group *configs.Group, steps int64) float64 {
		for _, timed := range []work{*m.timed[group], byAlgorithm[group.Algorithm.Name], all} {
			if timed.steps > 0 {
				return float64(steps) * timed.time.Seconds() / float64(timed.steps)
			}
		}
		return 0
	}
	for group, steps := range m.left {
		beat.SecondsLeft += seconds(group, steps) / float64(m.workers)
	}
	for task := range m.running { // workers cannot share a run
		beat.SecondsLeft = max(beat.SecondsLeft, seconds(task.group, runLength(task.group)-task.counted))
		beat.Running[task.plan.RunDir(task.seed)] = task.counted
	}
	return beat
}

// untimed returns a group of each variant and algorithm that no worker has reached.
func (m *meter) untimed(groups []*configs.Group) []*configs.Group {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	seen := map[[2]string]bool{}
	kind := func(g *configs.Group) [2]string { return [2]string{g.Variant, g.Algorithm.Name} }
	for group, timed := range m.timed {
		seen[kind(group)] = seen[kind(group)] || timed.steps > 0
	}
	for task := range m.running {
		seen[kind(task.group)] = true
	}
	return slices.DeleteFunc(slices.Clone(groups), func(g *configs.Group) bool {
		skip := seen[kind(g)] || g.World.MDP.States() > mostTrialStates || m.left[g] == 0 || g.Plan.Bytes > largestTrial
		seen[kind(g)] = seen[kind(g)] || !skip
		return skip
	})
}

// try times the start of a run that is then thrown away. If ctx ends, so does the trial, after the update
// that it is in. Nobody waits for that, since it may be long.
func (m *meter) try(ctx context.Context, group *configs.Group, shared *commons) {
	defer func() { _ = recover() }() // the real run reports it
	runner, err := newRunner(ctx, group, 0, shared)
	if err == nil {
		_, err = runner.Step(ctx, 1) // the evaluation at step 0
	}
	began := time.Now()
	for err == nil && ctx.Err() == nil && !runner.Ended() && time.Since(began) < trialTime {
		_, err = runner.Step(ctx, runner.agent.Steps()+1)
	}
	if err == nil {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		used, _ := runner.Progress()
		m.timed[group].add(used, time.Since(began))
	}
}

// forecast closes ready once the time left is worth telling.
func (t *trainer) forecast(ctx context.Context, m *meter, groups []*configs.Group, ready chan<- struct{}) {
	select {
	case <-ctx.Done():
		return
	case <-time.After(forecastAfter):
	}
	untimed := m.untimed(groups)
	for _, group := range untimed[:min(len(untimed), mostTrials)] {
		m.try(ctx, group, &t.commons)
	}
	close(ready)
}

// watch tells the caller, the log and the folder how a stage is going, from one goroutine, until
// the function that it returns is called.
func (t *trainer) watch(ctx context.Context, groups []*configs.Group, runs int) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ready, stopped := make(chan struct{}), make(chan struct{})
	go t.forecast(ctx, t.meter, groups, ready)
	file := results.HeartbeatPath(t.Dir, t.Shard.Index, t.Shard.Count)
	go func() {
		defer close(stopped)
		defer results.RemoveHeartbeats(t.Dir, file)
		announced, written := false, time.Time{}
		for tick := time.Tick(pollTime); ctx.Err() == nil; {
			beat := t.meter.read()
			select {
			case <-ready:
			default:
				beat.SecondsLeft = 0
			}
			left := results.Duration(beat.SecondsLeft)
			if !announced && left >= longStage {
				announced = true
				t.Log.Info().Msgf("training %s will take %s", terminal.Count(runs, "run"), terminal.About(left))
			}
			if t.Progress != nil {
				t.Progress(beat.StepsDone, beat.Steps)
			}
			if t.TimeLeft != nil && left > 0 {
				t.TimeLeft(left)
			}
			if time.Since(written) >= results.HeartbeatTime && runs > 0 {
				written = time.Now()
				_ = beat.Write(file) // a run's own writes report a full disk
			}
			select {
			case <-tick:
			case <-ctx.Done():
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}
