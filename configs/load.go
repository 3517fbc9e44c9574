package configs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gridtruth/gridtruth/env"
)

// Load reads a YAML or JSON file, or else the preset of that name, and lays overrides
// ("agent.clip_range=0.1,0.2") over it. Any fault in the input gives an *env.InputError.
func Load(source string, overrides []string) (*Study, error) { return load(source, overrides, false) }

// LoadWorlds is Load for solving. The source may also be a world's name, and needs no agent.
// There is a group for each distinct world and discount, without steps or an agent; its
// description has agent.activation if that was given. The study has no resolved config.
func LoadWorlds(source string, overrides []string) (*Study, error) {
	return load(source, overrides, true)
}

// Parse is Load for a config in memory. The name stands for its file: messages give it, and
// relative paths start from its folder.
func Parse(name string, config []byte, overrides []string) (*Study, error) {
	text, err := env.DecodeText(name, config)
	if err != nil {
		return nil, err
	}
	return parse(name, text, overrides, false)
}

func load(source string, overrides []string, worldsOnly bool) (*Study, error) {
	info, err := os.Stat(source)
	// A folder does not hide a preset of the same name.
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		name, text, err := builtIn(source, worldsOnly, err == nil)
		if err != nil {
			return nil, err
		}
		return parse(name, text, overrides, worldsOnly)
	}
	if err == nil && info.Size() > 2*MaxBytes { // UTF-16 takes twice the bytes
		return nil, tooLarge(source)
	}
	text, err := env.ReadText(source)
	if err != nil {
		return nil, err
	}
	return parse(source, text, overrides, worldsOnly)
}

func tooLarge(name string) error {
	return &env.InputError{File: name, Cause: fmt.Sprintf("the config is larger than the limit of %d MiB; put a large map in a map_file", MaxBytes>>20)}
}

// loader holds what the groups of one study share while they are made.
type loader struct {
	outline
	worldsOnly bool
	inputs     inputs
	sections   map[string]*envSection
	worlds     map[string]*world
	mapStates  int                 // of the worlds that have been read
	states     int                 // of those that have been built
	used       map[*entry][]string // the variants in which an entry is in force
	warnings   []string
}

func parse(name, text string, overrides []string, worldsOnly bool) (*Study, error) {
	l := &loader{
		worldsOnly: worldsOnly, inputs: inputs{}, sections: map[string]*envSection{},
		worlds: map[string]*world{}, used: map[*entry][]string{},
	}
	if err := l.readAll(name, text, overrides); err != nil {
		return nil, err
	}
	variants, err := l.stackAll()
	if err != nil {
		return nil, err
	}
	study := &Study{Name: l.study.Name, Seeds: l.study.Seeds.from(0), Confirm: l.study.Confirm.from(firstReservedSeed), Report: l.study.Report}
	if err := cmp.Or(l.checkStudyKeys(variants, study), l.checkSize(variants, study)); err != nil {
		return nil, err
	}
	if study.Groups, err = l.groups(variants); err != nil {
		return nil, err
	}
	study.Notes, study.Warnings, study.Hash = l.notes, l.warnings, l.hash(variants)
	if worldsOnly {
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
		return nil, tooLarge(name)
	}
	return study, nil
}

// readAll outlines the file and then the overrides.
func (o *outline) readAll(name, text string, overrides []string) error {
	if len(text) > MaxBytes {
		return tooLarge(name)
	}
	workingDir, err := os.Getwd()
	if err != nil {
		return err
	}
	o.file = &origin{name: name, dir: filepath.Dir(name), lines: strings.SplitN(text, "\n", MaxValues+1)}
	if !filepath.IsAbs(name) {
		o.file.dir = filepath.Join(workingDir, o.file.dir)
	}
	o.study = studyKeys{Seeds: seeds{count: 1}, Report: DefaultReport()}
	o.seen, o.studyAt = map[place]*entry{}, map[string]*entry{}

	root, err := o.file.parse(forYAML(text), nil)
	if err != nil {
		return err
	}
	if root.Kind != yaml.MappingNode && !isNull(root) {
		return o.file.errorf(root, nil, "a config is keys and values, such as env: {name: frozenlake-4x4}; a map goes in env.map_file")
	}
	if err := o.readMapping(position{origin: o.file}, root); err != nil {
		return err
	}
	for _, override := range overrides {
		if err := o.readOverride(override, workingDir); err != nil {
			return err
		}
	}
	if o.study.Name == "" {
		o.study.Name = strings.ToValidUTF8(strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), "_")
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
	if err := l.checkAgentKeys(variants); err != nil {
		return nil, err
	}
	for _, v := range variants {
		within := ""
		if v.name != "" {
			within = " in variant " + v.name
		}
		if !slices.ContainsFunc(v.entries, func(e *entry) bool { return e.source() != "" }) {
			return nil, l.file.errorf(nil, []string{"env"}, "no world is given%s; set one of %s", within, strings.Join(sources, ", "))
		}
		if v.algorithms == nil && !l.worldsOnly {
			return nil, l.file.errorf(nil, []string{"agent", "algo"}, "no algorithm is given%s; `gridtruth list` names them", within)
		}
		v.keep(func(e *entry) bool { return l.wanted(v, e) })
	}
	return variants, nil
}

func (l *loader) checkStudyKeys(variants []*variant, study *Study) error {
	if err := study.Report.checkRankBy(variants); err != nil {
		return l.studyAt["report.rank_by"].fault("%v", err)
	}
	reserved := map[uint64]bool{}
	for _, seed := range study.Confirm {
		reserved[seed] = true
	}
	if at := slices.IndexFunc(study.Seeds, func(seed uint64) bool { return reserved[seed] }); at >= 0 {
		return l.studyAt["confirm"].fault("seed %d is also in seeds; a confirmation needs seeds that did not choose the winner", study.Seeds[at])
	}
	return nil
}

// checkSize refuses a study past the limits, before its sweeps are expanded.
func (l *loader) checkSize(variants []*variant, study *Study) error {
	settings, culprit := 0.0, l.studyAt["seeds"]
	for _, v := range variants {
		settings += v.size()
	}
	for _, v := range variants {
		if len(v.axes) > 0 && (culprit == nil || settings > MaxSettings) {
			culprit = v.axes[len(v.axes)-1]
		}
	}
	switch runs := settings * float64(len(study.Seeds)); {
	case runs > MaxRuns && !l.worldsOnly:
		return culprit.fault("%.0f settings of %d seeds each are over the limit of %d runs", settings, len(study.Seeds), MaxRuns)
	case settings > MaxSettings:
		return culprit.fault("%.0f settings are over the limit of %d", settings, MaxSettings)
	}
	return nil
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
			v.noteBase(d)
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

// variantsShareWorlds reports whether no variant has a world or a discount of its own.
func (o *outline) variantsShareWorlds() bool {
	return !slices.ContainsFunc(o.entries, func(e *entry) bool { return e.owner != "" && (e.path[0] == "env" || e.path[0] == "gamma") })
}

// noteSharedKeys says which variants a shared key reaches if not all, and refuses an env key that no world uses.
func (l *loader) noteSharedKeys(variants []*variant) error {
	for _, e := range l.entries {
		users := l.used[e]
		switch {
		case users == nil && e.path[0] == "env" && slices.ContainsFunc(variants, func(v *variant) bool { return slices.Contains(v.entries, e) }):
			return e.fault("none of the worlds that it is written for has this setting; remove it")
		case e.owner == "" && len(users) > 0 && len(users) < len(variants) && !l.worldsOnly:
			l.notes = append(l.notes, fmt.Sprintf("%s applies only to %s", e.key(), strings.Join(users, ", ")))
		}
	}
	return nil
}
