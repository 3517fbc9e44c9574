package experiments

import (
	"context"
	"errors"
	"math"
	"testing"
)

// fleeting is a context that ends once it has been asked so many times.
type fleeting struct {
	context.Context
	asks int
}

func (f *fleeting) Err() error {
	if f.asks--; f.asks < 0 {
		return context.Canceled
	}
	return nil
}

// A forecast's trial is cancelled with its stage, and the confirmation's runs come after it.
func TestACancelledSolutionIsNotKeptForOtherRuns(t *testing.T) {
	group, shared := parse(t, lakeQ, "gamma=0.99").Groups[0], &commons{}
	if _, err := shared.of(&fleeting{t.Context(), 1}, group); !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled solution ends with %v", err)
	}
	truths, err := shared.of(t.Context(), group)
	if check(t, err); math.Abs(truths[0].Start-0.542026) > 1e-6 {
		t.Errorf("the optimum is %v", truths[0].Start)
	}
	if again, err := shared.of(t.Context(), group); err != nil || again[0] != truths[0] {
		t.Errorf("the world was solved twice: %v", err)
	}
}

// The first context that outlasts a trial's preparation ends within its first few steps.
func TestATrialEndsWithItsStage(t *testing.T) {
	group, shared := parse(t, lakeQ, "steps=1e9", "eval_every=1e8").Groups[0], &commons{}
	_, err := shared.of(t.Context(), group)
	check(t, err)
	m := newMeter([]task{{group: group}}, 1)
	for asks := 0; m.timed[group].steps == 0 && asks < 10_000; asks++ {
		m.try(&fleeting{t.Context(), asks}, group, shared)
	}
	if steps := m.timed[group].steps; steps == 0 || steps > 100 {
		t.Errorf("the trial took %d steps", steps)
	}
}
