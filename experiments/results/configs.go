package results

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gridtruth/gridtruth/configs"
)

// storedConfigs reads a folder's configs, each at most once, as the version that began it would.
type storedConfigs struct {
	dir     string
	version int
	texts   []string
	loaded  map[int]*loadedConfig
}

type loadedConfig struct {
	study  *configs.Study
	err    error
	groups map[string]*configs.Group // by variant and settings
}

func (m *Manifest) storedConfigs(dir string, version int) storedConfigs {
	return storedConfigs{dir, version, m.Configs, map[int]*loadedConfig{}}
}

func (c storedConfigs) adopt(study *configs.Study) {
	if at := slices.Index(c.texts, string(study.Portable)); at >= 0 && study.Version == c.version {
		c.loaded[at] = &loadedConfig{study: study}
	}
}

func (c storedConfigs) load(index int) *loadedConfig {
	if c.loaded[index] == nil {
		version := []string{fmt.Sprintf("version=%d", c.version)}
		study, err := configs.Parse(filepath.Join(c.dir, ConfigFile), []byte(c.texts[index]), version)
		c.loaded[index] = &loadedConfig{study: study, err: err}
	}
	return c.loaded[index]
}

// define returns the group that a plan's config gives today. Its description may have more keys
// than the plan's, since keys are added, but none with another value.
func (c storedConfigs) define(plan *GroupPlan) (*configs.Group, error) {
	config := c.load(plan.Config)
	if config.err != nil {
		return nil, config.err
	}
	if config.groups == nil {
		config.groups = map[string]*configs.Group{}
		for _, group := range config.study.Groups {
			config.groups[settingsKey(group.Variant, group.Settings)] = group
		}
	}
	// The settings that only other commands swept come last.
	for own := len(plan.Settings); own >= 0; own-- {
		group := config.groups[settingsKey(plan.Variant, plan.Settings[:own])]
		if group != nil && includes(group.Description, plan.Description) {
			return group, nil
		}
	}
	return nil, fmt.Errorf("%s: the files that its config names have changed since %q was trained: "+
		"train it again to restore them", c.dir, plan.Label())
}

func settingsKey(variant string, settings []Setting) string {
	text := appendWord(make([]byte, 0, 256), variant)
	for _, setting := range settings {
		text = appendWord(appendWord(text, setting.Key), setting.Value)
	}
	return string(text)
}

func includes(all, some map[string]string) bool {
	for key, value := range some {
		if all[key] != value {
			return false
		}
	}
	return true
}

// restate gives the group today's description, and keeps the one that its runs are stamped with.
func (g *GroupPlan) restate(description map[string]string) (changed bool) {
	if changed = !maps.Equal(g.Description, description); changed && g.Stamp == nil {
		g.Stamp = g.Description
	}
	g.Description = description // an equal one too, so that only one stays in memory
	return changed
}

// Restate describes the folder's groups with the keys that were added since they were planned,
// so that they compare with the study's. A group that this program cannot define stays as it is.
func (m *Manifest) Restate(dir string, study *configs.Study) {
	stored := m.storedConfigs(dir, m.Version)
	stored.adopt(study)
	keysOf := func(description map[string]string) string { return fmt.Sprint(slices.Sorted(maps.Keys(description))) }
	today := map[string]bool{}
	for _, group := range study.Groups {
		today[keysOf(group.Description)] = true
	}
	for _, plans := range [][]GroupPlan{m.Groups, m.Confirmation} {
		for i := range plans {
			if today[keysOf(plans[i].Description)] { // so its worlds need not be built
				continue
			}
			if group, err := stored.define(&plans[i]); err == nil {
				plans[i].restate(group.Description)
			}
		}
	}
}

// ReadsAlike reports whether the folder's configs give the same runs under another version.
func (m *Manifest) ReadsAlike(dir string, version int) bool {
	own, other := m.storedConfigs(dir, m.Version), m.storedConfigs(dir, version)
	for i := range m.Configs {
		if own.load(i).err != nil || other.load(i).err != nil || !own.load(i).study.SameRuns(other.load(i).study) {
			return false
		}
	}
	return true
}

// Config loads the latest config that was trained into the folder.
func (m *Manifest) Config(dir string) (*configs.Study, error) {
	config := m.storedConfigs(dir, m.Version).load(0)
	return config.study, config.err
}

// Config loads the latest config that was trained into the folder. If it names an algorithm or a
// world that this program lacks, the result has only its name and its report section.
func (s *Study) Config() (*configs.Study, error) {
	s.defining.Lock()
	defer s.defining.Unlock()
	if config := s.stored.load(0); config.err == nil {
		return config.study, nil
	}
	return &configs.Study{Name: s.Name, Report: s.rules(), Version: s.stored.version}, nil
}

// Adopt spares Config and Configs the building of worlds that the caller already has.
func (s *Study) Adopt(study *configs.Study) {
	s.defining.Lock()
	defer s.defining.Unlock()
	s.stored.adopt(study)
	s.definitions = nil
}

// Configs returns the world and settings of every group, the confirmation's and earlier commands'
// included. Where this program lacks an algorithm, there is no Agent; see also Lacks.
// The first call builds the worlds. It then waits for any summary, and gives the groups today's descriptions.
func (s *Study) Configs() (map[*Group]*configs.Group, error) {
	s.defining.Lock()
	defer s.defining.Unlock()
	if s.definitions != nil {
		return s.definitions, nil
	}
	groups := map[*Group]*configs.Group{}
	for _, group := range slices.Concat(s.Groups, s.Confirmation) {
		defined, err := s.stored.define(&group.GroupPlan)
		if err != nil {
			if defined = s.outline(group); defined == nil {
				return nil, err
			}
		}
		groups[group] = defined
	}
	s.restating.Lock()
	defer s.restating.Unlock()
	for group, defined := range groups {
		if group.restate(defined.Description) {
			s.kept = conclusions{}
		}
	}
	s.definitions = groups
	return groups, nil
}
