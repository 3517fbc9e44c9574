package dp

import (
	"slices"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
)

// cliffs is a slippery square whose left column is all starts, with a cliff in every third cell of every other row.
func cliffs(side int) *env.MDP {
	rows := make(worlds.Rows, side)
	for i := range rows {
		rows[i] = "S" + strings.Repeat([]string{"...", "C.."}[i%2], side)[:side-1]
	}
	rows[side-1] = rows[side-1][:side-1] + "G"
	return must(worlds.Build(worlds.Spec{Map: rows, Slip: new(0.1)})).MDP
}

func TestPruningChangesNoByteOfAnySweep(t *testing.T) {
	const gamma = 0.95
	m := model(t, cliffs(15), gamma)
	lowest := slices.Repeat([]float64{-100 / (1 - gamma)}, m.MDP.States())
	whole := newSweeper(newOperator(m, nil), slices.Clone(lowest), nil)
	pruned := newSweeper(newOperator(m, nil), lowest, nil)
	for sweep := range 400 {
		whole.inPlace(sweep%2 == 0)
		change := pruned.inPlace(sweep%2 == 0)
		if !slices.Equal(pruned.values, whole.values) {
			t.Fatalf("the values differ after sweep %d", sweep)
		}
		pruned.op.prune(pruned.values, change/(1-gamma))
	}
	terms := func(op *operator) (count int32) {
		for _, span := range op.spans {
			count += span[1] - span[0]
		}
		return count
	}
	if left, all := terms(pruned.op), terms(whole.op); left > all/2 {
		t.Errorf("%d of %d terms are left", left, all)
	}
}

func TestTheQuickOptimumAgreesWithElimination(t *testing.T) {
	mdp := cliffs(21)
	for _, mdp := range []*env.MDP{mdp, Avoiding(mdp, func(o env.Outcome) bool { return o.Goal })} {
		iterating := &Model{MDP: mdp, Gamma: 0.99}
		got, want := must(iterating.QuickOptimal(t.Context())), must(eliminating(t, iterating).Optimal(t.Context()))
		allNear(t, "V*", got.Values, want.Values, min(got.Bound+want.Bound, Tolerance*Scale(want.Values)))
	}
}
