package verdict

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/measure"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

// Percentile is the scale of a suite whose objective has no common unit: the share of its world's runs that
// a run beats, with ties as half (Patterson et al., 2024).
const Percentile = "percentile"

// Suite is the variants that ran on the same worlds, with every run on one scale from 0 to 1.
type Suite struct {
	Worlds   int
	Scale    string    // measure.Score or Percentile
	Variants []*Tuning // in the study's order
	// Confirmed says that every variant's best settings have been run again on reserved seeds.
	Confirmed bool

	study Study
	pools map[string][]float64 // by world and objective: all runs, ascending
}

// Tuning is the settings of a variant, and the two ways to choose among them (Adkins et al., 2024).
// Both go by means over the study's own seeds.
type Tuning struct {
	Settings []*Setting // in the study's order
	Shared   *Setting   // the best of those that ran on every world; nil if none did
	PerWorld *Setting   // each world's best group, as if they were one setting
}

// Setting is a variant with one value for each swept or searched key but the world's.
type Setting struct {
	First  int          // its first group
	Groups []int        // those that have runs on the scale, in the order of the worlds
	Scores stats.Strata // of those groups
}

// Tunings returns each variant's settings by score, whatever the study ranks by.
func (s Study) Tunings() []*Tuning {
	suite, worlds := &Suite{Scale: measure.Score, study: s}, s.worldNumbers()
	var tunings []*Tuning
	for _, groups := range s.variants() {
		tunings = append(tunings, suite.tune(groups, worlds))
	}
	return tunings
}

// Suites sorts the variants that have a finished run into suites. It resamples nothing.
func (s Study) Suites() []*Suite {
	var suites []*Suite
	index, worlds, pools := map[string]*Suite{}, s.worldNumbers(), map[string][]float64{}
	for _, groups := range s.variants() {
		if s.Aside(groups[0]) {
			continue
		}
		suite := &Suite{Scale: s.scaleOf(groups), study: s, pools: pools, Confirmed: true}
		if suite.Scale == Percentile && len(pools) == 0 {
			s.fill(pools)
		}
		tuning := suite.tune(groups, worlds)
		if suite.Worlds = len(tuning.PerWorld.Groups); tuning.Shared == nil {
			continue
		}
		text := []byte(suite.Scale)
		for _, group := range tuning.Shared.Groups {
			text = fmt.Append(text, " ", worlds[s.Groups[group].World], s.Groups[group].Objective)
		}
		key := string(text)
		if index[key] == nil {
			index[key], suites = suite, append(suites, suite)
		}
		suite = index[key]
		suite.Variants = append(suite.Variants, tuning)
		suite.Confirmed = suite.Confirmed && suite.Again(tuning.Shared) != nil && suite.Again(tuning.PerWorld) != nil
	}
	return suites
}

// Tuned reports whether any variant had settings to choose from.
func (u *Suite) Tuned() bool {
	return slices.ContainsFunc(u.Variants, func(t *Tuning) bool { return len(t.Settings) > 1 })
}

// Again returns a setting's scores on the reserved seeds, or nil if a world lacks them.
func (u *Suite) Again(setting *Setting) stats.Strata {
	var scores stats.Strata
	for _, group := range setting.Groups {
		sample := u.sample(group, u.study.Groups[group].Confirmation)
		if len(sample) == 0 {
			return nil
		}
		scores = append(scores, sample)
	}
	return scores
}

// Complete returns the settings that ran on all of the variant's worlds.
func (t *Tuning) Complete() []*Setting {
	return slices.DeleteFunc(slices.Clone(t.Settings), func(setting *Setting) bool {
		return len(setting.Groups) == 0 || len(setting.Groups) < len(t.PerWorld.Groups)
	})
}

func (s Study) variants() [][]int {
	var variants [][]int
	index := map[[2]string]int{}
	for i, group := range s.Groups {
		key := [2]string{group.Variant, string(group.Oracle)}
		if _, known := index[key]; !known {
			index[key], variants = len(variants), append(variants, nil)
		}
		variants[index[key]] = append(variants[index[key]], i)
	}
	return variants
}

func (s Study) worldNumbers() map[string]int {
	numbers := map[string]int{}
	for _, group := range s.Groups {
		if _, known := numbers[group.World]; !known {
			numbers[group.World] = len(numbers)
		}
	}
	return numbers
}

// scaleOf chooses the score where the groups are ranked by how good their final policy is.
func (s Study) scaleOf(groups []int) string {
	scored := false
	for _, i := range groups {
		if group := s.Groups[i]; len(group.Runs) > 0 {
			if group.Objective != measure.Score && group.Objective != group.ScoredBy {
				return Percentile
			}
			scored = scored || len(Sample(group.Runs[:1], agent.Metric{Name: measure.Score})) > 0
		}
	}
	if !scored {
		return Percentile
	}
	return measure.Score
}

func (s Study) fill(pools map[string][]float64) {
	for i, group := range s.Groups {
		if s.Aside(i) {
			continue
		}
		key := group.World + group.Objective
		pools[key] = append(pools[key], Sample(group.Runs, s.metric(group.Objective))...)
	}
	for _, pool := range pools {
		slices.Sort(pool)
	}
}

// scale returns the function that puts a group's runs on the suite's scale. It gives NaN for a run that has no place.
func (u *Suite) scale(group int) func(Run) float64 {
	if u.Scale == measure.Score {
		return func(run Run) float64 { return run.Value(agent.Metric{Name: measure.Score}) }
	}
	g := u.study.Groups[group]
	objective, pool := u.study.metric(g.Objective), u.pools[g.World+g.Objective]
	return func(run Run) float64 {
		x := run.Value(objective)
		if math.IsNaN(x) {
			return x
		}
		below := sort.Search(len(pool), func(i int) bool { return pool[i] > x || stats.Same(pool[i], x) })
		upTo := sort.Search(len(pool), func(i int) bool { return pool[i] > x && !stats.Same(pool[i], x) })
		share := float64(below+upTo) / float64(2*len(pool))
		if objective.Better != agent.Higher {
			return 1 - share
		}
		return share
	}
}

func (u *Suite) sample(group int, runs []Run) []float64 {
	scale, sample := u.scale(group), make([]float64, 0, len(runs))
	for _, run := range runs {
		if x := scale(run); !math.IsNaN(x) {
			sample = append(sample, x)
		}
	}
	return sample
}

// tune gathers one variant's groups into settings, and chooses among them. Ties go to the earlier.
func (u *Suite) tune(groups []int, worlds map[string]int) *Tuning {
	t, index := &Tuning{PerWorld: &Setting{First: groups[0]}}, map[string]*Setting{}
	for _, i := range groups {
		if key := u.study.Groups[i].Setting; index[key] == nil {
			index[key] = &Setting{First: i}
			t.Settings = append(t.Settings, index[key])
		}
	}
	worldOf := func(group int) int { return worlds[u.study.Groups[group].World] }
	byWorld := func(a, b int) int { return worldOf(a) - worldOf(b) }
	for _, i := range slices.SortedStableFunc(slices.Values(groups), byWorld) {
		sample := u.sample(i, u.study.Groups[i].Runs)
		if len(sample) == 0 {
			continue
		}
		for _, setting := range []*Setting{index[u.study.Groups[i].Setting], t.PerWorld} {
			switch last := len(setting.Groups) - 1; {
			case last < 0 || worldOf(setting.Groups[last]) != worldOf(i):
				setting.Groups, setting.Scores = append(setting.Groups, i), append(setting.Scores, sample)
			case setting == t.PerWorld && compareCosts(stats.Mean(sample), stats.Mean(setting.Scores[last])) > 0:
				setting.Groups[last], setting.Scores[last] = i, sample
			}
		}
	}
	for _, setting := range t.Complete() {
		if t.Shared == nil || compareCosts(setting.Scores.Mean(), t.Shared.Scores.Mean()) > 0 {
			t.Shared = setting
		}
	}
	return t
}
