package results

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
)

// Config loads the latest config that was trained into the folder.
func (s *Study) Config() (*configs.Study, error) { return s.config(0) }

// Adopt spares Config and Configs the building of worlds that the caller already has.
func (s *Study) Adopt(study *configs.Study) {
	if at := slices.Index(s.configs, string(study.Portable)); at >= 0 {
		s.loaded[at] = study
	}
}

func (s *Study) config(index int) (*configs.Study, error) {
	if s.loaded[index] != nil {
		return s.loaded[index], nil
	}
	for _, group := range s.Groups {
		if _, known := agent.Lookup(group.Algorithm); !known {
			return nil, &env.InputError{File: s.Dir, Cause: fmt.Sprintf("was trained with the algorithm %q, which this program lacks: "+
				"call report.Write from the program that registers it. %s and %s need no program", group.Algorithm, SummaryFile, CurvesFile)}
		}
	}
	var err error
	s.loaded[index], err = configs.Parse(filepath.Join(s.Dir, ConfigFile), []byte(s.configs[index]), nil)
	return s.loaded[index], err
}

// Configs returns the world and settings of every group, the confirmation's and earlier commands'
// included. Like Config, it builds the worlds once and is not for concurrent use.
func (s *Study) Configs() (map[*Group]*configs.Group, error) {
	groups, defined := map[*Group]*configs.Group{}, map[string]*configs.Group{}
	for _, group := range slices.Concat(s.Groups, s.Confirmation) {
		if defined[group.Identity()] == nil {
			study, err := s.config(group.Config)
			if err != nil {
				return nil, err
			}
			for _, loaded := range study.Groups {
				plan := GroupPlan{Variant: loaded.Variant, Description: loaded.Description}
				defined[plan.Identity()] = loaded
			}
		}
		if groups[group] = defined[group.Identity()]; groups[group] == nil {
			return nil, fmt.Errorf("%s: the files that its config names have changed since %q was trained: train it again to restore them", s.Dir, group.Label())
		}
	}
	return groups, nil
}
