package agent

import (
	"cmp"
	"slices"

	"github.com/gridtruth/gridtruth/env"
)

// Settings is a pointer to an algorithm's settings struct. Each field has a `yaml` tag with
// its key and a `doc` tag with one line for `gridtruth list` and the JSON Schema.
type Settings interface {
	// Validate returns what a run will need, or an *env.InputError. It allocates nothing large.
	Validate(Task) (Plan, error)
	// New builds one run's agent from settings that Validate accepted. Runs share the settings.
	New(Setup) (Agent, error)
}

// Setup is what one run's agent is built from.
type Setup struct {
	Task
	Simulator    *env.Simulator
	Seed         uint64
	KeepGradient bool             // PolicyGradient.LastGradient will be called
	Optimal      func() []float64 // an optimal policy by observation, for evaluating `policy: optimal` only
}

// Algorithm is a value of `agent.algo`.
type Algorithm struct {
	Name     string // lower case, with underscores
	Summary  string
	Defaults func() Settings
}

// Register adds an algorithm. Call it before loading a config; it panics if the name is taken.
func Register(algorithm Algorithm) {
	if _, taken := Lookup(algorithm.Name); taken {
		panic("agent: two algorithms are named " + algorithm.Name)
	}
	algorithms = append(algorithms, algorithm)
}

// Lookup returns the algorithm with exactly this name.
func Lookup(name string) (Algorithm, bool) {
	at := slices.IndexFunc(algorithms, func(a Algorithm) bool { return a.Name == name })
	if at < 0 {
		return Algorithm{}, false
	}
	return algorithms[at], true
}

// Algorithms returns every registered algorithm, by name.
func Algorithms() []Algorithm {
	return slices.SortedFunc(slices.Values(algorithms), func(a, b Algorithm) int { return cmp.Compare(a.Name, b.Name) })
}
