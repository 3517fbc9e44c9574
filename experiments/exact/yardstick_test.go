package exact

import (
	"math"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/env/worlds"
)

// The only safe way to the goal is to slip along the top edge, which is worth about 10⁻¹¹. Standing still is worth 0
// everywhere, so the floor's actions tie, and only iteration's error tells them apart.
func TestAFaintGoalBeyondCliffsIsNotScoredFromTheUniformPolicy(t *testing.T) {
	const side = 50
	rows := make(worlds.Rows, side)
	for i := range rows {
		rows[i] = strings.Repeat([]string{"...", ".C."}[i%2], side)[:side]
	}
	rows[0], rows[side-1] = "S"+rows[0][1:], rows[side-1][:side-1]+"G"
	truth := must(Optimum(t.Context(), must(worlds.Build(worlds.Spec{Map: rows, Slip: new(0.1)})), 0.99))
	if !truth.model.Iterates() {
		t.Fatal("the world is too small to iterate")
	}
	y := must(truth.Yardstick(t.Context()))
	if standingStill := y.Score(0, 0, 1000); math.Abs(y.Floor) > 1e-8 || standingStill != 0 {
		t.Errorf("the floor is %g, and standing still scores %g", y.Floor, standingStill)
	}
}
