package configs

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/internal/memory"
)

// Load reads a config and lays overrides ("agent.clip_range=0.1,0.2") over it. The source is a
// YAML or JSON file, a map or table file, or else the name of a preset or a world. Any fault in
// the input gives an *env.InputError.
func Load(source string, overrides []string) (*Study, error) {
	return load(nil, source, overrides, toTrain, nil)
}

// LoadToRun is Load for a study that this process will train. It refuses a map or a set of levels
// that the system has no room to train on, without building it.
func LoadToRun(source string, overrides []string) (*Study, error) {
	return load(nil, source, overrides, toTrain, &job{"training on", memory.Size.Run})
}

// LoadFS is Load with every file read from fsys. It needs no working directory.
func LoadFS(fsys fs.FS, source string, overrides []string) (*Study, error) {
	return load(fsys, source, overrides, toTrain, nil)
}

// LoadWorlds is Load for solving, which needs no agent and refuses an override that only training
// would use. There is a group for each distinct world and discount, without steps or an agent;
// its description has agent.activation if that was given.
func LoadWorlds(source string, overrides []string) (*Study, error) {
	return load(nil, source, overrides, toSolve, &job{"solving", memory.Size.Solver})
}

// LoadAny is LoadWorlds for a config that names no algorithm, and otherwise Load.
func LoadAny(source string, overrides []string) (*Study, error) {
	return load(nil, source, overrides, toShow, nil)
}

// Parse is Load for a config in memory. The name stands for its file: messages give it, and
// relative paths start from its folder.
func Parse(name string, config []byte, overrides []string) (*Study, error) {
	text, err := env.DecodeText(name, config)
	if err != nil {
		return nil, err
	}
	doc, err := parseDocument(nil, name, text)
	if err != nil {
		return nil, err
	}
	return doc.study(overrides, toTrain)
}

// purpose is what a config is loaded for.
type purpose int

const (
	toTrain purpose = iota
	toSolve
	toShow
)

func load(fsys fs.FS, source string, overrides []string, use purpose, next *job) (*Study, error) {
	doc, err := open(fsys, source, use)
	if err != nil {
		return nil, err
	}
	doc.next = next
	return doc.study(overrides, use)
}

// loader holds what the groups of one study share while they are made.
type loader struct {
	outline
	worldsOnly bool
	next       *job
	inputs     inputs
	sections   map[string]*envSection
	worlds     map[string]*world
	mapStates  int                 // of the worlds that have been read
	states     int                 // of those that have been built
	used       map[*entry][]string // the variants in which an entry is in force
	warnings   []string
}

// study lays overrides over the document, and makes its groups.
func (doc document) study(overrides []string, use purpose) (*Study, error) {
	if err := doc.checkCommas(overrides, use); err != nil {
		return nil, err
	}
	return doc.resolve(overrides, use)
}

func (doc document) resolve(overrides []string, use purpose) (*Study, error) {
	l := &loader{
		next: doc.next, inputs: inputs{}, sections: map[string]*envSection{},
		worlds: map[string]*world{}, used: map[*entry][]string{},
	}
	if err := l.readAll(doc, overrides); err != nil {
		return nil, err
	}
	l.worldsOnly = use == toSolve || use == toShow && !slices.ContainsFunc(l.entries, (*entry).needsAgent)
	if err := cmp.Or(l.checkVersion(), l.checkOverridesAreUsed()); err != nil {
		return nil, err
	}
	variants, err := l.stackAll()
	if err != nil {
		return nil, err
	}
	_, stored := doc.unwrittenVersion()
	study := &Study{
		Version: l.study.Version, Pinned: stored || l.studyAt["version"] != nil, origins: origins{doc, overrides},
		Name: l.study.Name, Report: l.study.Report,
		Seeds: l.study.Seeds.from(0), Confirm: l.study.Confirm.from(firstReservedSeed),
	}
	if err := cmp.Or(l.checkStudyKeys(variants, study), l.checkSize(variants, study)); err != nil {
		return nil, err
	}
	if err := l.drawTrials(variants); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(variants, func(v *variant) bool { return len(v.searches()) > 0 }) {
		study.Trials = int(l.search.Trials)
	}
	if study.Groups, err = l.groups(variants); err != nil {
		return nil, err
	}
	study.Notes, study.Warnings, study.Hash = l.notes, l.warnings, l.hash(variants)
	if use == toSolve {
		return study, nil
	}
	study.Resolved = l.render(variants, false)
	study.Portable, study.Files = study.Resolved, map[string][]byte{}
	if len(l.inputs) > 0 {
		study.Portable = l.render(variants, true)
	}
	for _, file := range l.inputs {
		study.Files[inputsDir+file.name] = file.content
	}
	if len(study.Resolved) > MaxBytes {
		return nil, tooLarge(doc.name)
	}
	return study, nil
}

// readAll outlines the document and then the overrides.
func (o *outline) readAll(doc document, overrides []string) error {
	o.file = doc.origin
	o.study = studyKeys{Seeds: seeds{count: 1}, Report: DefaultReport()}
	o.study.Version, _ = doc.unwrittenVersion()
	o.search = searchKeys{Trials: defaultTrials}
	o.seen, o.studyAt = map[place]*entry{}, map[string]*entry{}
	if err := o.readMapping(position{origin: o.file}, doc.root); err != nil {
		return err
	}
	for _, override := range overrides {
		if err := o.readOverride(override); err != nil {
			return err
		}
	}
	if o.study.Name == "" {
		o.study.Name = strings.ToValidUTF8(strings.TrimSuffix(filepath.Base(doc.name), filepath.Ext(doc.name)), "_")
	}
	return nil
}

// stackAll returns each variant with the entries in force for it. A config without variants has one with no name.
func (l *loader) stackAll() ([]*variant, error) {
	names := l.variants
	if names == nil {
		names = []string{""}
	}
	variants := make([]*variant, len(names))
	for i, name := range names {
		var err error
		if variants[i], err = l.stack(name); err != nil {
			return nil, err
		}
	}
	if err := l.checkKeys(variants); err != nil {
		return nil, err
	}
	for _, v := range variants {
		within := ""
		if v.name != "" {
			within = " in variant " + v.name
		}
		if !slices.ContainsFunc(v.entries, func(e *entry) bool { return e.source() != "" }) {
			return nil, l.file.errorf(nil, []string{"env"},
				"no world is given%s; set one of %s", within, strings.Join(sources, ", "))
		}
		if v.algorithms == nil && !l.worldsOnly {
			return nil, l.file.errorf(nil, []string{"agent", "algo"},
				"no algorithm is given%s; add one such as agent.algo=q_learning (`gridtruth list` names them)", within)
		}
		v.keep(func(e *entry) bool { return l.wanted(v, e) })
	}
	return variants, nil
}

// groups reads every key before it builds any world, so that a slip of the pen is refused at once.
func (l *loader) groups(variants []*variant) ([]*Group, error) {
	drafts := make([][]*draft, len(variants))
	for i, v := range variants {
		var err error
		if drafts[i], err = l.expand(v); err != nil {
			return nil, err
		}
	}
	if err := l.noteSharedKeys(variants); err != nil {
		return nil, err
	}
	var groups []*Group
	type task struct {
		world *env.World
		gamma float64
	}
	seen := map[task]bool{}
	unnamed := l.worldsOnly && l.variantsShareWorlds()
	for i, v := range variants {
		for _, d := range drafts[i] {
			if err := l.finish(d); err != nil {
				return nil, err
			}
			if err := l.checkChanges(d); err != nil {
				return nil, err
			}
			v.noteBase(d, l.keepsRMSPropEps(v))
			l.notePlan(d)
			if unnamed {
				d.Variant = ""
			}
			if !l.worldsOnly || !seen[task{d.World, d.Gamma}] {
				groups = append(groups, d.Group)
			}
			seen[task{d.World, d.Gamma}] = true
		}
	}
	return groups, nil
}

// notePlan warns of an agent that would never learn, once for each cause and for the first few.
func (l *loader) notePlan(d *draft) {
	const most = 10
	warned := func(warning string) bool { return strings.HasSuffix(warning, ": "+d.Plan.Warning) }
	if d.Plan.Warning != "" && len(l.warnings) < most && !slices.ContainsFunc(l.warnings, warned) {
		l.warnings = append(l.warnings, d.Label()+": "+d.Plan.Warning)
	}
}

// variantsShareWorlds reports whether no variant has a world or a discount of its own.
func (o *outline) variantsShareWorlds() bool {
	return !slices.ContainsFunc(o.entries, func(e *entry) bool {
		return e.owner != "" && (e.path[0] == "env" || e.path[0] == "gamma")
	})
}

// noteSharedKeys says which variants a shared key reaches if not all, and refuses an env key that no world uses.
func (l *loader) noteSharedKeys(variants []*variant) error {
	for _, e := range l.entries {
		users := l.used[e]
		inForce := func(v *variant) bool { return slices.Contains(v.entries, e) }
		switch {
		case users == nil && e.path[0] == "env" && slices.ContainsFunc(variants, inForce):
			return e.fault("none of the worlds that it is written for has this setting; remove it")
		case e.path[0] == "params" && slices.ContainsFunc(variants, inForce) && l.isIdleParam(e):
			return e.fault("no schedule uses this name; write one such as %s/n, or remove it", e.path[1])
		case users == nil && e.rmspropOnly && !l.worldsOnly:
			l.notes = append(l.notes, "agent.rms_prop_eps has no effect without RMSprop")
		case e.owner == "" && len(users) > 0 && len(users) < len(variants) && !l.worldsOnly:
			l.notes = append(l.notes, fmt.Sprintf("%s applies only to %s", e.key(), strings.Join(users, ", ")))
		}
	}
	return nil
}
