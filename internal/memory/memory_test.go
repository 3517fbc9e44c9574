package memory

import "testing"

func TestANearMissDoesNotReadAsAFit(t *testing.T) {
	const want = "needs about 0.4 GB more memory, and 0.3 GB is free"
	if got := Shortfall(385e6, 380e6); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
