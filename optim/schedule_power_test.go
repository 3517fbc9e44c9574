package optim

import (
	"math"
	"testing"
)

func TestThePowerTableAgreesWithPow(t *testing.T) {
	for _, power := range []float64{1e-3, 0.51, 0.6, 0.85, 1.5, maxTabulated, 7} {
		table := newPowerTable(power)
		if got := table.of(1); got != 1 {
			t.Errorf("1^-%v = %v", power, got)
		}
		for x := 0.5; x < 1e21; x *= 1.003 {
			if got, want := table.of(x), math.Pow(x, -power); !(math.Abs(got/want-1) < 1e-14) {
				t.Fatalf("%v^-%v = %v, want %v", x, power, got, want)
			}
		}
	}
}
