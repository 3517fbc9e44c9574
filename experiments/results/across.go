package results

import (
	"slices"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/stats"
	"github.com/gridtruth/gridtruth/experiments/verdict"
)

// AcrossWorlds is one setting's score over all its worlds and seeds.
type AcrossWorlds struct {
	Variant  string       `json:"variant"`
	Settings Settings     `json:"settings"` // without the world's
	Trial    int          `json:"trial,omitempty"`
	Oracle   agent.Oracle `json:"oracle,omitempty"`
	Groups   []int        `json:"groups"` // one for each world on which it has a score
	Score    Aggregate    `json:"score"`
}

// Aggregate holds stats.Aggregate for JSON.
type Aggregate struct {
	Mean     Number `json:"mean"`
	IQM      Number `json:"iqm"`
	Low      Number `json:"low"` // of the IQM
	High     Number `json:"high"`
	MeanLow  Number `json:"mean_low"`
	MeanHigh Number `json:"mean_high"`
}

// Tuning says what a variant gains from being tuned for each world apart.
type Tuning struct {
	Variant        string       `json:"variant"`
	Oracle         agent.Oracle `json:"oracle,omitempty"` // only where every variant has one
	PerWorld       Number       `json:"per_world"`
	Shared         Number       `json:"shared"`
	Sensitivity    Number       `json:"sensitivity"`
	SharedSettings Settings     `json:"shared_settings"`
}

// OfWorld reports whether a key says which world a group is on. A searched key never does: it is being tuned.
func (g *GroupPlan) OfWorld(key string) bool {
	searched := func(setting Setting) bool { return setting.Key == key && setting.Range != nil }
	return DefinesTask(key) && !slices.ContainsFunc(g.Settings, searched)
}

// OwnSettings returns the swept and searched keys but the world's.
func (g *GroupPlan) OwnSettings() Settings {
	return slices.DeleteFunc(slices.Clone(g.Settings), func(setting Setting) bool { return g.OfWorld(setting.Key) })
}

// Aggregate returns a setting's scores over its worlds. A study of many runs takes fewer resamples.
func (s *Study) Aggregate(scores stats.Strata) stats.Aggregate {
	const work, fewest, most = 10_000_000, 400, 10_000
	runs := len(s.Groups) * len(s.Groups[0].Runs)
	return scores.Aggregate(min(max(work/runs, fewest), most))
}

// ByVariant makes the entries of a study treat a sweep of algorithms as one variant, as its config does.
func (s *Study) ByVariant(entries verdict.Study) verdict.Study {
	entries.Groups = slices.Clone(entries.Groups)
	for i, group := range s.Groups {
		entries.Groups[i].Variant = group.Variant
	}
	return entries
}

// acrossWorlds returns nothing for a study of one world.
func (s *Study) acrossWorlds(entries verdict.Study) (across []AcrossWorlds, tunings []Tuning) {
	if !slices.ContainsFunc(entries.Groups, func(g verdict.Group) bool { return g.World != entries.Groups[0].World }) {
		return nil, nil
	}
	for _, t := range s.ByVariant(entries).Tunings() {
		for _, setting := range t.Settings {
			first, score := s.Groups[setting.First], s.Aggregate(setting.Scores)
			across = append(across, AcrossWorlds{
				Variant: first.Variant, Settings: first.OwnSettings(), Trial: first.Trial, Oracle: first.Oracle,
				Groups: append([]int{}, setting.Groups...),
				Score: Aggregate{
					Mean: Number(score.Mean.Value), MeanLow: Number(score.Mean.Low), MeanHigh: Number(score.Mean.High),
					IQM: Number(score.IQM.Value), Low: Number(score.IQM.Low), High: Number(score.IQM.High),
				},
			})
		}
		if entries.Aside(t.PerWorld.First) {
			continue
		}
		first := s.Groups[t.PerWorld.First]
		tuning := Tuning{Variant: first.Variant, Oracle: first.Oracle, PerWorld: Number(t.PerWorld.Scores.Mean())}
		var shared stats.Strata
		if t.Shared != nil {
			shared, tuning.SharedSettings = t.Shared.Scores, s.Groups[t.Shared.First].OwnSettings()
		}
		tuning.Shared = Number(shared.Mean())
		tuning.Sensitivity = max(tuning.PerWorld-tuning.Shared, 0)
		tunings = append(tunings, tuning)
	}
	return across, tunings
}
