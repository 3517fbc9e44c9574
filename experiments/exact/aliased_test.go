package exact

import "testing"

func TestTheSearchCostsNoMoreThanTheWorldGrows(t *testing.T) {
	const lakeLevel = 3750 // multiplications that evaluate a policy on one 9×9 lake
	for levels, want := range map[float64]int{100: 266, 1000: 30, 5000: 17, 10_000: 10, 50_000: 10} {
		if got := allowedAscents(levels * lakeLevel); got != want {
			t.Errorf("%v levels get %d steps, want %d", levels, got, want)
		}
	}
}
