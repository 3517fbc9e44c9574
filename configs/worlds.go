package configs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
	"github.com/gridtruth/gridtruth/internal/memory"
)

// maxStudyStates bounds the states of all a study's worlds, which are in memory together.
const maxStudyStates = 2 * env.MaxStates

// world is one distinct world of a study.
type world struct {
	spec        worlds.Spec // resolved
	leaves      []leaf
	description map[string]string
	mapStates   int
	built       *env.World
}

// envSection is the env section of some groups of one variant.
type envSection struct {
	*world
	applied []assignment
	written []leaf // canonical, but without defaults
}

// worldOf reads the env section of one combination, once for all that share it.
func (l *loader) worldOf(v *variant, chosen choice) (*envSection, error) {
	var candidates []assignment
	var identity strings.Builder
	for _, e := range v.entries {
		if e.path[0] == "env" {
			candidates = append(candidates, assignment{e, chosen.value(e)})
			fmt.Fprintf(&identity, "%p %d ", e, chosen[e])
		}
	}
	if section := l.sections[identity.String()]; section != nil {
		return section, nil
	}
	section, err := l.readEnv(v, candidates)
	l.sections[identity.String()] = section
	return section, err
}

func applyEnv(assignments []assignment) (worlds.Spec, error) {
	var run runKeys
	for _, a := range assignments {
		if err := a.decodeAt(&run, nil, a.path, a.at.Line, a.value); err != nil {
			return run.Env, err
		}
	}
	return run.Env, nil
}

func (l *loader) readEnv(v *variant, candidates []assignment) (*envSection, error) {
	spec, err := applyEnv(candidates)
	if err != nil {
		return nil, err
	}
	// A shared key skips the worlds that have no use for it. One written for this world is its to refuse.
	// It would not refuse a swept null, which is skipped so as to count as unused.
	section := &envSection{applied: slices.DeleteFunc(candidates, func(a assignment) bool {
		return a.source() == "" && !spec.Uses(a.path[1]) &&
			(v.hasOtherWorlds(a.entry) || a.list != nil && isNull(a.value))
	})}
	if spec, err = applyEnv(section.applied); err != nil {
		return nil, err
	}
	spec.Version = l.study.Version
	bindFS(reflect.ValueOf(&spec).Elem(), l.file.fsys)
	if err := l.inputs.read(l.file.fsys, leavesOf(&spec, true, "env"), section.applied); err != nil {
		return nil, err
	}
	resolved, mapStates, err := worlds.ResolveAndCount(spec)
	if err != nil {
		return nil, l.locate(err, "env", section.applied, v.name)
	}
	spec.Name, spec.Map = resolved.Name, resolved.Map
	if spec.Changes != nil {
		spec.Changes = resolved.Changes
	}
	section.written = leavesOf(&spec, true, "env")

	w := &world{spec: resolved, leaves: leavesOf(&resolved, true, "env")}
	w.description = l.inputs.describe(w.leaves, nil)
	identity := fmt.Sprintf("%q", w.description) // in the order of its keys
	if l.worlds[identity] == nil {
		l.worlds[identity] = w
		w.mapStates = mapStates
		if l.mapStates += w.mapStates; l.mapStates > maxStudyStates {
			return nil, l.locate(tooManyStates(), "env", section.applied, v.name)
		}
	}
	section.world = l.worlds[identity]
	return section, nil
}

func tooManyStates() error {
	return env.Invalid("", fmt.Sprintf("the study's worlds together are over the limit of %d states; split the study",
		maxStudyStates))
}

// hasOtherWorlds reports whether an entry of the variant may reach worlds of more than one kind.
func (v *variant) hasOtherWorlds(e *entry) bool {
	return e.owner != v.name || slices.ContainsFunc(v.axes, func(axis *entry) bool { return axis.source() != "" })
}

// job is what a process will do with the worlds that it loads.
type job struct {
	name  string
	bytes func(memory.Size) int64
}

// checkRoom goes by the least that a world not yet built can take: one outcome for each of four actions.
func (j *job) checkRoom(w *world) error {
	if j == nil {
		return nil
	}
	states := w.mapStates / (1 + len(w.spec.Changes))
	if g := w.spec.Generate; g != nil {
		states += states / *g.Levels * *g.TestLevels
	}
	least := memory.Size{States: states, Actions: env.Directions, Outcomes: states * env.Directions}
	return env.CheckMemory(j.name+" "+env.Count(states, "state"), least.Table()+j.bytes(least))
}

func (l *loader) build(w *world) (err error) {
	if w.built != nil {
		return nil
	}
	if err := l.next.checkRoom(w); err != nil {
		return err
	}
	if w.built, err = worlds.Build(w.spec); err != nil {
		return err
	}
	if l.states += w.built.MDP.States() * (1 + len(w.built.Changes)); l.states > maxStudyStates {
		return tooManyStates()
	}
	for _, warning := range w.built.Warnings {
		if !slices.Contains(l.warnings, warning) {
			l.warnings = append(l.warnings, warning)
		}
	}
	return nil
}
