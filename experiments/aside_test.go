package experiments

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/internal/cores"
)

const roomsQ = "{env: {name: four-rooms}, steps: 2000, eval_every: 250, seeds: 1, agent: {algo: q_learning}}"

// useCores makes so many available to Train, whatever the machine has.
func useCores(t *testing.T, count int) {
	before := runtime.GOMAXPROCS(count)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func manyIdle() *cores.Idle {
	idle := &cores.Idle{}
	idle.Add(100)
	return idle
}

func TestScoringAsideGivesTheBytesOfOneCore(t *testing.T) {
	useCores(t, 3)
	const change = "env.changes=[{at: 900, slip: 0.3}]"
	trpo := []string{"agent.algo=trpo", "agent.n_steps=250", "agent.hidden=[8]", "eval_every=update"}
	for name, overrides := range map[string][]string{
		"a table":              {},
		"on-policy values":     {"agent.algo=sarsa", change},
		"a model":              {"agent.algo=model_based", "eval_every=100"},
		"a predictor":          {"agent.algo=td0"},
		"updates":              trpo,
		"updates and a change": append(slices.Clone(trpo), change),
		"held-out levels":      {"env={generate: {family: lake, size: 8, levels: 3, test_levels: 2}}"},
		"MiniGrid":             {"env.name=MiniGrid-Empty-8x8-v0"},
		"weights overflow":     {"agent.algo=faulty", "agent.fault=weights"},
		"outputs overflow":     {"agent.algo=faulty", "agent.fault=outputs"},
	} {
		t.Run(name, func(t *testing.T) {
			study := parse(t, roomsQ, overrides...)
			if states := study.Groups[0].World.MDP.States(); states < fewestAsideStates {
				t.Fatalf("%d states are never scored aside", states)
			}
			alone, _ := train(t, study, Options{Workers: 1})
			want := files(t, alone.Dir)
			beside, _ := train(t, study, Options{Workers: 3})
			sameFiles(t, files(t, beside.Dir), want)

			// Each of these checkpoints is asked for while a row is out.
			dirs := map[*cores.Idle]string{nil: t.TempDir(), manyIdle(): t.TempDir()}
			for _, step := range []int64{500, 750} {
				var stopped []map[string]string
				for idle, dir := range dirs {
					interruptBeside(t, study, dir, 0, step, idle)
					stopped = append(stopped, files(t, dir))
				}
				sameFiles(t, stopped[0], stopped[1])
			}
			for _, dir := range dirs {
				_, log := train(t, study, Options{Dir: dir, Workers: 3})
				mustContain(t, log, "resuming from a checkpoint")
				sameFiles(t, files(t, dir), want)
			}
		})
	}
}

func TestARunTrainsOnWhileItsRowIsAside(t *testing.T) {
	run, err := Start(t.Context(), parse(t, roomsQ).Groups[0], 0)
	check(t, err)
	run.aside.idle = manyIdle()
	for !run.Ended() {
		_, err := run.Step(t.Context(), 250)
		check(t, err)
		if want := int(run.agent.Steps() / 250); !run.Ended() && len(run.Curve().Steps) != want {
			t.Fatalf("step %d has not waited for the last row alone: %v", run.agent.Steps(), run.Curve().Steps)
		}
	}
	if rows := run.Curve().Steps; len(rows) != 9 || !slices.IsSorted(rows) {
		t.Errorf("the rows are at %v", rows)
	}
}

func TestAFaultWhileARowIsAsideFailsOnlyItsRun(t *testing.T) {
	useCores(t, 8)
	study := parse(t, roomsQ, "agent.algo=faulty", "agent.fault=panic,shape,metrics,sound")
	saved, log := train(t, study, Options{})
	mustContain(t, log, "faults_test.go", "exact.ByState") // the stacks
	for i, cause := range []string{"out of luck", "out of range", "same names", ""} {
		run := saved.Runs()[i]
		if (run.Status == results.Failed) != (cause != "") || !strings.Contains(run.Cause, cause) {
			t.Errorf("run %d is %+v, want the cause %q", i, run, cause)
		}
	}
}

func TestCancellingWhileARowIsAsideKeepsIt(t *testing.T) {
	useCores(t, 3)
	study := parse(t, roomsQ, "agent.algo=faulty", "agent.fault=interrupt")
	unbroken, _ := train(t, study, Options{Workers: 1})
	ctx, cancel := context.WithCancel(t.Context())
	interruptTraining = cancel
	saved, err := Train(ctx, study, Options{Dir: t.TempDir()})
	interruptTraining = nil
	if !errors.Is(err, context.Canceled) || saved.Runs()[0].Steps != 1000 {
		t.Fatalf("got %v and %+v", err, saved.Runs()[0])
	}
	train(t, study, Options{Dir: saved.Dir})
	sameFiles(t, files(t, saved.Dir), files(t, unbroken.Dir))
}

func TestAStudysLastRunMayBorrowTheOtherWorkersCoresAndNoMore(t *testing.T) {
	useCores(t, 4)
	study := parse(t, lakeQ, "seeds=1", "steps=1000", "agent.algo=faulty", "agent.fault=borrow,sound,healthy")
	for workers, spare := range map[int]int{1: 0, 2: 1, 4: 3, 9: 3} {
		release := make(chan struct{})
		borrowCores = func(idle *cores.Idle) {
			defer close(release)
			for range spare {
				for !idle.Go(func() { <-release }) { // until another worker has run out of runs
					runtime.Gosched()
				}
			}
			if idle.Any() {
				t.Errorf("%d workers on 4 cores lend more than %d", workers, spare)
			}
		}
		train(t, study, Options{Workers: workers})
		<-release
	}
}
