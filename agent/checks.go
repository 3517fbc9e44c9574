package agent

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/optim"
)

// Each check returns nil or an *env.InputError, so that Validate can list them in cmp.Or.

// unbounded is the upper limit of a setting that only has to be finite.
const unbounded = math.MaxFloat32

// within checks that low ≤ value ≤ high.
func within[T int | int64 | float64](key string, value, low, high T) error {
	switch {
	case value >= low && value <= high:
		return nil
	case float64(high) == unbounded && value < low:
		return env.Invalid(key, fmt.Sprintf("must be at least %v, not %v", low, value))
	}
	return env.Invalid(key, fmt.Sprintf("must be between %v and %v, not %v", low, high, value))
}

// positive checks that a value is finite and above 0.
func positive(key string, value float64) error {
	if value > 0 {
		return within(key, value, 0, unbounded)
	}
	return env.Invalid(key, fmt.Sprintf("must be above 0, not %v", value))
}

// scheduleUpTo checks that a schedule stays between 0 and high for the whole run.
// A nil schedule is a setting that is off.
func (t Task) scheduleUpTo(key string, schedule *optim.Schedule, high float64) error {
	if schedule == nil {
		return nil
	}
	least, most := schedule.Range(t.Steps)
	if err := within(key, least, 0, high); err != nil {
		return err
	}
	return within(key, most, 0, high)
}

// among checks that a name is among the choices.
func among[T ~string](key string, value T, choices ...T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return env.Invalid(key, fmt.Sprintf("must be one of %v, not %q", choices, value))
}
