package cli

import (
	"runtime"
	"strings"
	"testing"
)

// coreWitness notes the most cores that the process could use at any write.
type coreWitness struct {
	text strings.Builder
	most int
}

func (w *coreWitness) Write(text []byte) (int, error) {
	w.most = max(w.most, runtime.GOMAXPROCS(0))
	return w.text.Write(text)
}

func TestWorkersLimitTrainFromTheWorldToTheFinding(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for workers, want := range map[string]int{"1": 1, "2": 2, "9": 3} {
		out := &coreWitness{}
		root := newRootCommand(&console{out: out})
		root.SetArgs([]string{
			"train", "frozenlake-4x4", "agent=q_learning", "steps=100", "--out", t.TempDir(), "--workers", workers,
		})
		if err := root.ExecuteContext(t.Context()); err != nil {
			t.Fatal(err)
		}
		if text := out.text.String(); !strings.Contains(text, "World:") || !strings.Contains(text, "Finding:") {
			t.Fatalf("it printed %s", text)
		}
		if after := runtime.GOMAXPROCS(0); out.most != want || after != 3 {
			t.Errorf("--workers %s had up to %d of 3 cores, and left %d", workers, out.most, after)
		}
	}
}
