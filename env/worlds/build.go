package worlds

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/gridworld"
)

// MaxTimeLimit bounds max_steps.
const MaxTimeLimit = 1_000_000_000

// source is a world that has been read, and is perhaps yet to be built.
type source struct {
	maxSteps    int    // the default
	observation string // the default
	build       func() (*env.World, error)
}

// Resolve returns the spec with every default that applies to it filled in. It reads the spec's files.
// The result builds the same world and resolves to itself. Build may still find a fault.
func Resolve(spec Spec) (Spec, error) {
	_, err := spec.resolve()
	return spec, err
}

// Build returns the world that a spec describes. A fault in the spec or in its files is an *env.InputError.
func Build(spec Spec) (*env.World, error) {
	from, err := spec.resolve()
	if err != nil {
		return nil, err
	}
	world, err := from.build()
	if err != nil {
		return nil, within(spec.sources()[0], err, false)
	}
	if err := spec.observe(world); err != nil {
		return nil, err
	}
	world.MaxSteps = *spec.MaxSteps
	if world.Test != nil {
		world.Test.MaxSteps, world.Test.Gamma = world.MaxSteps, world.Gamma
	}
	world.Warnings = append(world.Warnings, goalWarnings(world)...)
	return world, nil
}

// resolve fills in the spec's defaults. It changes nothing that the spec's fields point to.
func (s *Spec) resolve() (source, error) {
	switch sources := s.sources(); {
	case len(sources) == 0:
		return source{}, env.Invalid("name", "no world is given: set one of name, map, map_file, mdp_file, generate and bandit")
	case len(sources) > 1:
		return source{}, env.Invalid(sources[1], fmt.Sprintf("a world has one source, but %s is set too", sources[0]))
	case s.Start != nil && s.MDPFile == "":
		return source{}, env.Invalid("start", "it applies only to an mdp_file; a map marks its starts with S")
	}
	from, err := s.open()
	if err != nil {
		return from, err
	}
	if s.MaxSteps = cmp.Or(s.MaxSteps, new(from.maxSteps)); *s.MaxSteps < 1 || *s.MaxSteps > MaxTimeLimit {
		return from, env.Invalid("max_steps", fmt.Sprintf("%d is not from 1 to %d", *s.MaxSteps, MaxTimeLimit))
	}
	return from, s.resolveObservation(from.observation)
}

func (s *Spec) open() (source, error) {
	switch {
	case s.Name != "":
		return s.openNamed()
	case s.MDPFile != "":
		return s.openBuilt("an mdp_file", env.KindOneHot, func() (*env.World, error) { return readTable(s.MDPFile, s.Start) })
	case s.Bandit != nil:
		resolved, err := s.Bandit.Resolve()
		if err != nil {
			return source{}, within("bandit", err, true)
		}
		s.Bandit = &resolved
		return s.openBuilt("a bandit", env.KindOneHot, resolved.Build)
	}
	return s.openGrid()
}

// openBuilt opens a world that is not made from a map. An empty observation is the world's own.
func (s *Spec) openBuilt(what, observation string, build func() (*env.World, error)) (source, error) {
	if keys := s.gridKeys(); len(keys) > 0 {
		return source{}, env.Invalid(keys[0], "it applies only to a map, and this world is "+what)
	}
	world, err := build()
	if err != nil {
		return source{}, err
	}
	return source{
		maxSteps: world.MaxSteps, observation: cmp.Or(observation, world.Observations.Kind),
		build: func() (*env.World, error) { return world, nil },
	}, nil
}

func (s *Spec) openGrid() (source, error) {
	s.Slip, s.StepReward, s.BumpReward = cmp.Or(s.Slip, new(0.0)), cmp.Or(s.StepReward, new(0.0)), cmp.Or(s.BumpReward, new(0.0))
	legend, err := gridworld.NewLegend(s.Tiles)
	if err != nil {
		return source{}, err
	}
	rules := gridworld.Rules{Legend: legend, Slip: *s.Slip, StepReward: *s.StepReward, BumpReward: *s.BumpReward, Wind: s.Wind}
	if s.Generate != nil {
		return s.openLevels(rules)
	}
	text := strings.Join(s.Map, "\n")
	if s.MapFile != "" {
		if text, err = env.ReadText(s.MapFile); err != nil {
			return source{}, err
		}
	}
	m, err := legend.Parse(text)
	if fault, ok := errors.AsType[*env.InputError](err); ok && s.MapFile != "" {
		fault.File, fault.Key = s.MapFile, ""
	}
	if err != nil {
		return source{}, err
	}
	if s.Map != nil {
		s.Map = strings.Fields(m.String()) // one form, however it was typed
	}
	return source{
		maxSteps: gridworld.DefaultMaxSteps(m.Height, m.Width), observation: env.KindOneHot,
		build: func() (*env.World, error) { return gridworld.Build([]gridworld.Map{m}, rules) },
	}, nil
}

func (s *Spec) openLevels(rules gridworld.Rules) (source, error) {
	generator, err := s.Generate.Resolve()
	if err != nil {
		return source{}, within("generate", err, true)
	}
	s.Generate = &generator
	from := source{maxSteps: gridworld.DefaultMaxSteps(*generator.Size, *generator.Size), observation: env.KindOneHot}
	if *generator.TestLevels > 0 {
		from.observation = env.KindView
	}
	from.build = func() (*env.World, error) {
		train, test, err := generator.Generate()
		if err != nil {
			return nil, within("generate", err, true)
		}
		world, err := gridworld.Build(train, rules)
		if err == nil && len(test) > 0 {
			world.Test, err = gridworld.Build(test, rules)
		}
		return world, err
	}
	return from, nil
}

// within blames a key of the section for a fault that names no key or file,
// and with nested also for one that names a key below it.
func within(key string, err error, nested bool) error {
	if fault, ok := errors.AsType[*env.InputError](err); ok && fault.File == "" && (nested || fault.Key == "") {
		return env.Invalid(strings.TrimSuffix(key+"."+fault.Key, "."), fault.Cause)
	}
	return err
}
