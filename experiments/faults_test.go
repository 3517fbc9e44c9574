package experiments

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/internal/cores"
)

// faulty is Q-learning until its 1,000th step, when it does as its fault says.
type faulty struct {
	agent.Agent
	fault string
	idle  *cores.Idle
}

type faultySettings struct {
	Fault string `yaml:"fault" doc:"What goes wrong"`
}

// interruptTraining is what the fault "interrupt" calls.
var interruptTraining context.CancelFunc

// borrowCores is what the fault "borrow" calls.
var borrowCores func(*cores.Idle)

func init() {
	agent.Register(agent.Algorithm{
		Name: "faulty", Summary: "for tests", Defaults: func() agent.Settings { return &faultySettings{} },
	})
}

func (*faultySettings) Validate(agent.Task) (agent.Plan, error) {
	return agent.Plan{StepsPerUpdate: 1}, nil
}

func (s *faultySettings) New(setup agent.Setup) (agent.Agent, error) {
	algorithm, _ := agent.Lookup("q_learning")
	inner, err := algorithm.Defaults().New(setup)
	return &faulty{inner, s.Fault, setup.Idle}, err
}

func (f *faulty) has(fault string) bool { return f.fault == fault && f.Steps() >= 1000 }

func (f *faulty) Advance(steps int64) {
	f.Agent.Advance(steps)
	switch {
	case f.has("panic"):
		panic("out of luck")
	case f.has("interrupt") && interruptTraining != nil:
		interruptTraining()
	case f.has("borrow"):
		borrowCores(f.idle)
	}
}

func (f *faulty) Check() error {
	if f.has("weights") {
		return errors.New("the step size is too large")
	}
	return nil
}

func (f *faulty) Estimates() agent.Estimates {
	estimates := f.Agent.Estimates()
	if f.has("outputs") {
		estimates.Values = append([]float64{math.Inf(1)}, estimates.Values[1:]...)
	}
	if f.has("shape") {
		estimates.Policy = []float64{1}
	}
	return estimates
}

func (f *faulty) Metrics(report func(string, float64)) {
	if f.has("metrics") {
		report("train/surprise", 1)
	}
}

func TestOneRunsFaultIsRecordedAndTheOthersGoOn(t *testing.T) {
	study := parse(t, lakeQ, "seeds=1", "agent.algo=faulty", "agent.fault=healthy,panic,weights,outputs,metrics,sound")
	saved, log := train(t, study, Options{Workers: 1})
	mustContain(t, log, "a run failed: panic: out of luck", "faults_test.go", "a run diverged: the step size")
	for i, want := range []struct {
		status results.Status
		cause  string
	}{
		{results.Done, ""}, {results.Failed, "out of luck"}, {results.Diverged, "step size"},
		{results.Diverged, "overflowed"}, {results.Failed, "same names"}, {results.Done, ""},
	} {
		run := saved.Runs()[i]
		if run.Status != want.status || !strings.Contains(run.Cause, want.cause) {
			t.Errorf("run %d is %+v, want %v", i, run, want)
		}
		if run.Status == results.Diverged {
			if value, has := run.Final["exact/value"]; run.Steps != 1000 || !has || !math.IsNaN(value) ||
				len(curveOf(t, saved, i).Steps) != 3 {
				t.Errorf("a run that diverged at step 1000 ends as %+v", run)
			}
		}
	}
	_, log = train(t, study, Options{Dir: saved.Dir})
	mustContain(t, log, `"runs":2,"kept":4`)
}
