// Package worlds builds a world from the env section of a config, and holds the named worlds.
package worlds

import (
	"strings"

	"github.com/gridtruth/gridtruth/env/bandit"
	"github.com/gridtruth/gridtruth/env/gridworld"
)

// Spec is the env section of a config. It has one source: Name, Map, MapFile, MDPFile,
// Generate or Bandit. A nil or empty field is unset.
type Spec struct {
	Name     string               `yaml:"name,omitempty" doc:"A built-in or registered world"`
	Map      Rows                 `yaml:"map,omitempty" doc:"A map, as a text block or a list of rows"`
	MapFile  string               `yaml:"map_file,omitempty" doc:"A file that holds a map"`
	MDPFile  string               `yaml:"mdp_file,omitempty" doc:"A JSON file that holds a transition table in Gymnasium's form"`
	Generate *gridworld.Generator `yaml:"generate,omitempty" doc:"A seeded set of generated levels"`
	Bandit   *bandit.Spec         `yaml:"bandit,omitempty" doc:"A multi-armed bandit"`

	Start         *int   `yaml:"start,omitempty" doc:"The start state of an mdp_file, in place of the file's own"`
	MaxSteps      *int   `yaml:"max_steps,omitempty" doc:"The time limit: it truncates an episode and never changes a value target"`
	Observation   string `yaml:"observation,omitempty" enum:"onehot,coords,view,features" doc:"What the agent sees: onehot, coords, view or features"`
	ViewSize      *int   `yaml:"view_size,omitempty" doc:"The odd height and width of the view's window"`
	GoalDirection *bool  `yaml:"goal_direction,omitempty" doc:"Whether the view includes the direction to the nearest goal"`

	Slip       *float64                  `yaml:"slip,omitempty" doc:"The chance of moving sideways instead, half to each side"`
	StepReward *float64                  `yaml:"step_reward,omitempty" doc:"Added on every move but a fall"`
	BumpReward *float64                  `yaml:"bump_reward,omitempty" doc:"Added on a move into a wall or the edge"`
	Wind       []int                     `yaml:"wind,omitempty" doc:"The upward push in each column, in cells"`
	Tiles      map[string]gridworld.Tile `yaml:"tiles,omitempty" doc:"Defines or changes map characters"`
}

// Rows are the lines of a map.
type Rows []string

// UnmarshalText splits a text block into rows. It keeps blank lines, so that errors count them.
func (r *Rows) UnmarshalText(text []byte) error {
	*r = strings.Split(strings.TrimRight(string(text), "\n"), "\n")
	return nil
}

// Uses reports whether the spec's source has a use for a top-level key of the section.
func (s Spec) Uses(key string) bool {
	if definition, found := Lookup(s.Name); found {
		return key != "start" && definition.Spec.Uses(key)
	}
	switch key {
	case "start":
		return s.MDPFile != ""
	case "slip", "step_reward", "bump_reward", "wind", "tiles", "view_size", "goal_direction":
		return s.Map != nil || s.MapFile != "" || s.Generate != nil || s.Name != "" // an unknown name is the fault to report
	}
	return true
}

// key is a key of the section, and whether a spec sets it.
type key struct {
	name string
	set  bool
}

func given(keys ...key) (names []string) {
	for _, k := range keys {
		if k.set {
			names = append(names, k.name)
		}
	}
	return names
}

func (s *Spec) sources() []string {
	return given(key{"name", s.Name != ""}, key{"map", s.Map != nil}, key{"map_file", s.MapFile != ""},
		key{"mdp_file", s.MDPFile != ""}, key{"generate", s.Generate != nil}, key{"bandit", s.Bandit != nil})
}

// gridKeys returns the keys that are set and that only a map can use.
func (s *Spec) gridKeys() []string {
	return given(key{"slip", s.Slip != nil}, key{"step_reward", s.StepReward != nil}, key{"bump_reward", s.BumpReward != nil},
		key{"wind", len(s.Wind) > 0}, key{"tiles", len(s.Tiles) > 0})
}
