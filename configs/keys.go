package configs

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
)

const (
	defaultSteps = 100_000
	maxSteps     = 1_000_000_000_000_000 // a float64 still counts each step
	// firstReservedSeed starts the seeds of `confirm: N`, above any that `seeds: N` can give.
	firstReservedSeed = 1_000_000_000
)

// studyKeys are the keys that hold for a whole study.
type studyKeys struct {
	Name    string `yaml:"name" doc:"Names the results folder and the report; by default the file's name"`
	Version int    `yaml:"version" doc:"Read the config with the defaults and meanings of this version; by default today's"`
	Seeds   seeds  `yaml:"seeds" doc:"How many seeds, counted from 0, or a list of them"`
	Confirm *seeds `yaml:"confirm" doc:"Run each sweep's best setting again on this many reserved seeds, or on a list of them"`
	Report  Report `yaml:"report" doc:"How the report ranks and judges runs"`
}

// runKeys are the keys that, with the agent's, may differ between groups.
type runKeys struct {
	Env       worlds.Spec `yaml:"env" doc:"The world"`
	Gamma     *discount   `yaml:"gamma" doc:"The discount; by default the built-in world's own, else 0.99"`
	Steps     stepCount   `yaml:"steps" doc:"Environment steps in a run"`
	Episodes  stepCount   `yaml:"episodes" doc:"Episodes in a run, in place of steps"`
	EvalEvery Interval    `yaml:"eval_every" doc:"Steps between evaluations, or such as 10 episodes, or update; by default about 100 evaluations a run"`

	Params map[string]float64 `yaml:"params" doc:"Numbers that schedules use by name, as c and p in c/n^p"`
}

var (
	studyType = reflect.TypeFor[studyKeys]()
	runType   = reflect.TypeFor[runKeys]()

	// sources are the env keys of which a world has one.
	sources = []string{"name", "map", "map_file", "mdp_file", "generate", "bandit"}
)

type discount float64

func (d *discount) UnmarshalText(text []byte) error {
	value, err := parseReal(string(text))
	if *d = discount(value); value < 0 || value > 1 {
		return fmt.Errorf("must be between 0 and 1, not %s", text)
	}
	return err
}

type stepCount int64

func (s *stepCount) UnmarshalText(text []byte) error {
	count, err := parseCount(string(text), maxSteps)
	*s = stepCount(count)
	return err
}

var countWithUnit = regexp.MustCompile(`^(.*?) *(step|episode)s?$`)

// UnmarshalText reads a number of steps, "10 episodes", "update" or "auto".
func (i *Interval) UnmarshalText(text []byte) (err error) {
	*i = Interval{Update: strings.EqualFold(string(text), "update")}
	if i.Update || strings.EqualFold(string(text), "auto") {
		return nil
	}
	switch counted := countWithUnit.FindStringSubmatch(strings.ToLower(string(text))); {
	case counted == nil:
		i.Steps, err = parseCount(string(text), maxSteps)
	case counted[2] == "step":
		i.Steps, err = parseCount(cmp.Or(counted[1], "1"), maxSteps)
	default:
		i.Episodes, err = parseCount(cmp.Or(counted[1], "1"), maxSteps)
	}
	if err != nil {
		return fmt.Errorf("%w; it takes a number of steps, update or auto, or such as 10 episodes", err)
	}
	return nil
}

// MarshalYAML writes what UnmarshalText reads.
func (i Interval) MarshalYAML() (any, error) {
	switch {
	case i.Update:
		return "update", nil
	case i.Episodes > 0:
		return env.Count(int(i.Episodes), "episode"), nil
	case i.Steps == 0:
		return "auto", nil
	}
	return i.Steps, nil
}

// seeds is a count or a list.
type seeds struct {
	count int64
	list  []uint64
}

func (s *seeds) UnmarshalYAML(node *yaml.Node) (err error) {
	*s = seeds{}
	if node.Kind == yaml.ScalarNode {
		if s.count, err = parseCount(node.Value, MaxRuns); err != nil {
			return fmt.Errorf("%w; it takes a count such as 20, or a list of seeds such as [0, 7]", err)
		}
		return nil
	}
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		return fmt.Errorf("takes a count such as 20, or a list of seeds such as [0, 7]")
	}
	seen := map[uint64]bool{}
	for _, item := range node.Content {
		var seed uint64
		if err := decodeScalar(reflect.ValueOf(&seed).Elem(), item.Value); err != nil {
			return fmt.Errorf("%w; a seed is a whole number from 0", err)
		}
		if seen[seed] {
			return fmt.Errorf("duplicate seed %d; it would count one run twice", seed)
		}
		seen[seed] = true
		s.list = append(s.list, seed)
	}
	return nil
}

func (s seeds) MarshalYAML() (any, error) {
	if s.list != nil {
		return s.list, nil
	}
	return s.count, nil
}

// from returns the seeds, given where a count starts.
func (s *seeds) from(first uint64) []uint64 {
	if s == nil {
		return nil
	}
	list := slices.Clone(s.list)
	for i := range uint64(s.count) {
		list = append(list, first+i)
	}
	return list
}

func settingsType(algorithm agent.Algorithm) reflect.Type {
	return reflect.TypeOf(algorithm.Defaults()).Elem()
}

// takes reports whether a key of the agent section means something to an algorithm.
func takes(algorithm agent.Algorithm, key string) bool {
	if key == "algo" { // before the defaults are built, since every group asks this of every algorithm
		return true
	}
	t := settingsType(algorithm)
	if _, ok := findField(t, key); ok {
		return true
	}
	epsilon, _ := findField(t, "epsilon")
	return slices.Contains(explorationKeys, key) && epsilon.typ == scheduleType
}

// takers returns the names of those algorithms that take a key.
func takers(algorithms []agent.Algorithm, key string) []string {
	var names []string
	for _, algorithm := range algorithms {
		if takes(algorithm, key) {
			names = append(names, algorithm.Name)
		}
	}
	return names
}

func findAlgorithm(text string) (agent.Algorithm, error) {
	if algorithm, ok := agent.Lookup(text); ok {
		return algorithm, nil
	}
	names := takers(agent.Algorithms(), "algo")
	name, _ := match(text, names)
	algorithm, ok := agent.Lookup(name)
	if !ok {
		return algorithm, fmt.Errorf("unknown algorithm %q%s; `gridtruth list` names them all",
			brief(text), orNearest(nearest(text, names)))
	}
	return algorithm, nil
}
