package configs

import (
	"cmp"
	"io/fs"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/env/worlds"
)

// Config is a config as Go values. A zero field is a key that the file would leave out.
type Config struct {
	Name string // by default "study"
	Setup
	Variants []Variant

	Seeds    int      // a count, from seed 0
	SeedList []uint64 // in place of a count
	Confirm  int
	Report   *Report // start from DefaultReport

	Trials     int // of a search
	SearchSeed uint64

	FS fs.FS // holds the maps, tables and policies that it names; nil for the disk
}

// Setup holds the keys that a variant may set too.
type Setup struct {
	Env       worlds.Spec
	Gamma     *float64
	Steps     int64
	Episodes  int64 // in place of Steps
	EvalEvery Interval
	Params    map[string]float64

	Algo string
	// Agent is the algorithm's Defaults(), changed. It counts as the keys in which it differs from them.
	Agent agent.Settings

	// With sets, sweeps or searches keys by name. Setting one replaces what the fields above give it.
	With []Option
}

// Variant is a named setup, laid over the config's own.
type Variant struct {
	Name string
	Setup
}

// Option gives a key its value or values.
type Option struct{ leaf leaf }

// Set gives a key a value, which has the key's type or is its text: Set("agent.epsilon", "1/n").
func Set[T any](key string, value T) Option {
	return Option{leaf{path: splitKey(nil, key), node: nodeOf(value)}}
}

// Sweep runs each of a key's values.
func Sweep[T any](key string, values ...T) Option {
	return Option{leaf{path: []string{"sweep", key}, node: listOf(values)}}
}

// Search draws a key's value in each trial uniformly from a range.
func Search(key string, low, high float64) Option {
	return searchOver(key, Range{Low: low, High: high})
}

// SearchLog is Search on a logarithmic scale.
func SearchLog(key string, low, high float64) Option {
	return searchOver(key, Range{Low: low, High: high, Log: true})
}

// Choose draws one of a key's values in each trial.
func Choose[T any](key string, values ...T) Option {
	return Option{leaf{path: []string{"search", key}, node: listOf(values)}}
}

func searchOver(key string, r Range) Option {
	return Option{leaf{path: []string{"search", key}, node: word(r.String())}}
}

func nodeOf[T any](value T) *yaml.Node {
	held := reflect.ValueOf(value)
	if !held.IsValid() {
		return null()
	}
	return encode(addressable(held))
}

func listOf[T any](values []T) *yaml.Node {
	items := make([]*yaml.Node, len(values))
	for i, value := range values {
		items[i] = nodeOf(value)
	}
	return sequence(items)
}

// New returns the study that the same config gives as YAML: its groups, Hash and folder are
// equal. It needs no working directory, unless the config names a file on the disk.
func New(c Config) (*Study, error) {
	if c.FS == nil {
		c.FS = c.Env.FS
	}
	named := mapping(word("name"), word(cmp.Or(c.Name, "study")))
	doc := document{origin: &origin{name: "config", fsys: c.FS}, root: named}
	for _, f := range c.studyLeaves() {
		insert(doc.root, f.path, f.node)
	}
	shared, err := c.agentLeaves(doc.origin, c.Algo, nil)
	if err != nil {
		return nil, err
	}
	c.fill(doc.root, shared)
	for i, v := range c.Variants {
		if slices.ContainsFunc(c.Variants[:i], func(other Variant) bool { return other.Name == v.Name }) {
			return nil, doc.errorf(nil, []string{"variants", v.Name}, "two variants have this name")
		}
		own, err := v.agentLeaves(doc.origin, cmp.Or(v.Algo, c.Algo), shared)
		if err != nil {
			return nil, err
		}
		node := mapping()
		v.fill(node, own)
		insert(doc.root, []string{"variants", v.Name}, node)
	}
	return doc.resolve(nil, toTrain)
}

func (c *Config) studyLeaves() (leaves []leaf) {
	if c.Seeds != 0 {
		leaves = append(leaves, Set("seeds", c.Seeds).leaf)
	}
	if c.SeedList != nil {
		leaves = append(leaves, Set("seeds", c.SeedList).leaf)
	}
	if c.Confirm != 0 {
		leaves = append(leaves, Set("confirm", c.Confirm).leaf)
	}
	if c.Trials != 0 {
		leaves = append(leaves, Set("search.trials", c.Trials).leaf)
	}
	if c.SearchSeed != 0 {
		leaves = append(leaves, Set("search.seed", c.SearchSeed).leaf)
	}
	if c.Report != nil {
		leaves = append(leaves, leavesOf(c.Report, false, "report")...)
	}
	return leaves
}

// agentLeaves returns the keys of Agent that differ from the defaults, or that a weaker Agent has changed.
func (s *Setup) agentLeaves(from *origin, algo string, weaker []leaf) ([]leaf, error) {
	if s.Agent == nil {
		return nil, nil
	}
	algorithm, err := findAlgorithm(algo)
	if err != nil {
		return nil, from.errorf(nil, []string{"agent", "algo"}, "%v", err)
	}
	defaults := algorithm.Defaults()
	if reflect.TypeOf(defaults) != reflect.TypeOf(s.Agent) {
		return nil, from.errorf(nil, []string{"agent"}, "%s takes a %T, not a %T", algorithm.Name, defaults, s.Agent)
	}
	var leaves []leaf
	own, usual := reflect.ValueOf(s.Agent).Elem(), reflect.ValueOf(defaults).Elem()
	for _, f := range fieldsOf(own.Type()) {
		path, node := []string{"agent", f.key}, encode(own.FieldByIndex(f.index))
		changed := inline(node, true) != inline(encode(usual.FieldByIndex(f.index)), true)
		if changed || slices.ContainsFunc(weaker, func(l leaf) bool { return slices.Equal(l.path, path) }) {
			leaves = append(leaves, leaf{path: path, node: node})
		}
	}
	return leaves, nil
}

// fill writes the setup's keys into a mapping.
func (s *Setup) fill(root *yaml.Node, agentLeaves []leaf) {
	run := runKeys{
		Env: s.Env, Gamma: (*discount)(s.Gamma), Params: s.Params,
		Steps: stepCount(s.Steps), Episodes: stepCount(s.Episodes), EvalEvery: s.EvalEvery,
	}
	leaves := slices.DeleteFunc(leavesOf(&run, true), func(f leaf) bool { return len(f.path) == 0 })
	if s.Env.Start != nil {
		leaves = append(leaves, Set("env.start", *s.Env.Start).leaf)
	}
	if s.Algo != "" {
		leaves = append(leaves, Set("agent.algo", s.Algo).leaf)
	}
	leaves = append(leaves, agentLeaves...)
	for _, option := range s.With {
		leaves = slices.DeleteFunc(leaves, func(f leaf) bool { return under(f.path, option.leaf.path...) })
		leaves = append(leaves, option.leaf)
	}
	for _, f := range leaves {
		root.Content = append(root.Content, word(f.key()), f.node)
	}
}
