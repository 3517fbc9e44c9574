package results

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"unique"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/measure"
	"github.com/gridtruth/gridtruth/experiments/verdict"
)

// Verdict is a difference that the study declares, as summary.json gives it.
type Verdict struct {
	Metric       string `json:"metric"`
	Better       int    `json:"better"` // an index into the groups
	Worse        int    `json:"worse"`
	Difference   Number `json:"difference"` // the better group's average minus the worse one's
	Low          Number `json:"low"`
	High         Number `json:"high"`
	Average      string `json:"average"`                // mean or iqm
	Confirmation bool   `json:"confirmation,omitempty"` // it rests on the two groups' reserved seeds
}

func verdictsOf(decision *verdict.Decision) []Verdict {
	verdicts := []Verdict{}
	for _, c := range decision.Verdicts() {
		verdicts = append(verdicts, Verdict{
			Metric: c.Metric.Name, Better: c.Better, Worse: c.Worse, Confirmation: c.Confirmation,
			Difference: Number(c.Difference.Value), Low: Number(c.Difference.Low), High: Number(c.Difference.High),
			Average: averageName(c.Metric),
		})
	}
	return verdicts
}

func averageName(metric agent.Metric) string {
	if metric.ByMean() {
		return "mean"
	}
	return "iqm"
}

// Entries returns the studies' groups, one study after another, as package verdict ranks and compares them.
// The first study's config says by what.
func Entries(studies ...*Study) verdict.Study {
	rules := studies[0].rules()
	entries := verdict.Study{Asked: rules.Compare, EqualKL: rules.EqualKL}
	for number, study := range studies {
		entries.Metrics = append(entries.Metrics, study.Metrics()...)
		confirmations := map[string][]verdict.Run{}
		for _, group := range study.Confirmation {
			if runs := group.Finished(); len(runs) == len(group.Runs) {
				confirmations[group.Identity()] = runs
			}
		}
		for _, group := range study.Groups {
			var confirmation []verdict.Run
			if len(confirmations) > 0 { // an identity is slow to spell out
				confirmation = confirmations[group.Identity()]
			}
			entries.Groups = append(entries.Groups, verdict.Group{
				Variant:      fmt.Sprintf("%d %s", number, group.Marked(cmp.Or(group.Variant, group.Algorithm))),
				Oracle:       group.Oracle,
				Task:         group.KeyOf(DefinesTask),
				Objective:    group.rankedBy(rules.RankBy),
				Runs:         group.Finished(),
				Confirmation: confirmation,
				Baseline:     rules.Baseline != "" && group.Variant == rules.Baseline,
				World:        group.KeyOf(group.OfWorld),
				Setting:      settingsKey("", group.OwnSettings()),
				Changes:      slices.ContainsFunc(group.Runs, (*Run).metChange),
				ScoredBy:     group.ScoredBy(),
				Steps:        group.Steps,
			})
		}
	}
	return entries
}

func (r *Run) metChange() bool {
	return r.Yardstick != nil && (r.Yardstick.Drifts || len(r.Yardstick.Before) > 0)
}

// Metrics declares the score, the measures, and the metrics of the study's algorithms.
func (s *Study) Metrics() agent.Metrics {
	metrics := slices.Concat(measure.Declared(), agent.BuiltinMetrics())
	for _, group := range s.Groups {
		for _, own := range group.Declared().Metrics {
			if _, declared := metrics.Lookup(own.Name); !declared {
				metrics = append(metrics, own)
			}
		}
	}
	return s.relabel(metrics)
}

// Declared returns what the group's algorithm declares: its Metrics and its RankBy. Format 1 stored neither.
func (g *GroupPlan) Declared() agent.Algorithm {
	if algorithm, known := agent.Lookup(g.Algorithm); known && g.Metrics == nil && g.RankBy == "" {
		return algorithm
	}
	return agent.Algorithm{Name: g.Algorithm, Metrics: g.Metrics, RankBy: g.RankBy}
}

// Task returns the keys of the group's description that define what is to be learned.
func (g *GroupPlan) Task() map[string]string {
	task := maps.Clone(g.Description)
	maps.DeleteFunc(task, func(key, _ string) bool { return !DefinesTask(key) })
	return task
}

// KeyOf is equal for two groups whose descriptions agree in the chosen keys.
func (g *GroupPlan) KeyOf(chosen func(key string) bool) string {
	keys := make([]string, 0, len(g.Description))
	for key := range g.Description {
		if chosen(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	text := make([]byte, 0, 256)
	for _, key := range keys {
		text = appendWord(appendWord(text, key), g.Description[key])
	}
	return unique.Make(string(text)).Value() // thousands of groups may share it
}

// appendWord puts a word's length before it, so that no two lists of words give one text.
func appendWord(text []byte, word string) []byte {
	return append(binary.AppendUvarint(text, uint64(len(word))), word...)
}

// Finished returns the group's finished runs as package verdict takes them.
func (g *Group) Finished() []verdict.Run {
	var runs []verdict.Run
	for _, run := range g.Runs {
		if run.Status.Finished() {
			runs = append(runs, verdict.Run{Seed: run.Seed, Value: run.Counted})
		}
	}
	return runs
}

// rankedBy returns rankBy if the group's runs have it, and otherwise the metric that suits its algorithm.
func (g *Group) rankedBy(rankBy string) string {
	has := func(name string) bool {
		return slices.ContainsFunc(g.Runs, func(run *Run) bool {
			return run.Status.Finished() && !math.IsNaN(run.Counted(agent.Metric{Name: name}))
		})
	}
	if rankBy != "" && has(rankBy) {
		return rankBy
	}
	objective := g.Declared().Objective(has("exact/regret")) // which only a bandit has
	if objective == "exact/value" {
		return g.ScoredBy()
	}
	return objective
}

// ScoredBy names the metric that the runs' optimum bounds and their scores measure.
func (g *Group) ScoredBy() string {
	for _, run := range g.Runs {
		if run.Yardstick != nil {
			return run.Yardstick.Metric()
		}
	}
	return "exact/value"
}

// Counted is Value as an average takes it: a diverged run's final metrics are at their bad end.
func (r *Run) Counted(metric agent.Metric) float64 {
	if r.Status == Diverged {
		if _, final := r.Final[metric.Name]; final {
			return verdict.Worst(metric)
		}
	}
	return r.Value(metric.Name)
}
