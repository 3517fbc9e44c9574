package results

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/internal/output"
	"github.com/gridtruth/gridtruth/experiments/stats"
	"github.com/gridtruth/gridtruth/experiments/verdict"
)

// Summary is summary.json.
type Summary struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	Stage
	Confirmation *Stage    `json:"confirmation,omitempty"`
	Verdicts     []Verdict `json:"verdicts"` // every difference that the report declares
	// With two worlds or more.
	AcrossWorlds []AcrossWorlds `json:"across_worlds,omitempty"`
	Tuning       []Tuning       `json:"tuning,omitempty"`
}

// Stage is a set of runs and their groups.
type Stage struct {
	Runs   []*Run         `json:"runs"`
	Groups []GroupSummary `json:"groups"`
}

// GroupSummary describes a group's final metrics over its finished runs.
type GroupSummary struct {
	Variant  string   `json:"variant"`
	Settings Settings `json:"settings"`
	Trial    int      `json:"trial,omitempty"` // of a search, from 1
	// A file that it was trained on has been edited since.
	Outdated   bool                 `json:"earlier_version,omitempty"`
	Oracle     agent.Oracle         `json:"oracle,omitempty"`
	MainCause  string               `json:"main_cause,omitempty"` // the measure that clearly lost its updates the most
	Runs       int                  `json:"runs"`                 // of any status
	Diverged   int                  `json:"diverged"`
	Failed     int                  `json:"failed"`
	Unfinished int                  `json:"unfinished"`
	Metrics    map[string]Statistic `json:"metrics"`
}

// Statistic describes one final metric over a group's seeds. Any of its averages may be infinite.
type Statistic struct {
	Average string `json:"average"` // which of the next two ranks groups and has the interval: mean or iqm
	Mean    Number `json:"mean"`
	IQM     Number `json:"iqm"`
	Low     Number `json:"low"`
	High    Number `json:"high"`
	Runs    int    `json:"runs"`        // with a value
	Last    int    `json:"ranked_last"` // of those: diverged, or at the metric's bad infinity
}

// Summary computes the groups' statistics and the verdicts.
func (s *Study) Summary() *Summary {
	s.restating.RLock()
	defer s.restating.RUnlock()
	return s.summary()
}

func (s *Study) summary() *Summary {
	summary := &Summary{Format: Format, Name: s.Name}
	var describing sync.WaitGroup
	describing.Go(func() { summary.Stage = *s.summarize(s.Groups) })
	judgement := Judge(s)
	summary.Verdicts = verdictsOf(judgement.Decision)
	summary.AcrossWorlds, summary.Tuning = s.acrossWorlds(judgement.Entries)
	describing.Wait()
	for i, blame := range judgement.Blames {
		if blame.Clear {
			summary.Groups[i].MainCause = blame.Cause
		}
	}
	if len(s.Confirmation) > 0 {
		summary.Confirmation = s.summarize(s.Confirmation)
	}
	return summary
}

func (s *Study) summarize(groups []*Group) *Stage {
	const together = 64 // groups, whose estimates share their resamples
	stage, declared := &Stage{Runs: runsOf(groups), Groups: make([]GroupSummary, 0, len(groups))}, s.Metrics()
	for batch := range slices.Chunk(groups, together) {
		finals := make([][]Quantity, len(batch))
		for i, group := range batch {
			finals[i] = group.finals(declared)
		}
		estimates := s.Estimates(slices.Concat(finals...)...)
		for i, group := range batch {
			stage.Groups = append(stage.Groups, group.summary(finals[i], estimates))
			estimates = estimates[len(finals[i]):]
		}
	}
	return stage
}

// finals returns every final metric that any of the group's finished runs has.
func (g *Group) finals(declared agent.Metrics) (quantities []Quantity) {
	seen := map[string]bool{}
	for _, run := range g.finished() {
		for name := range run.Final {
			if !seen[name] {
				metric, _ := declared.Lookup(name)
				seen[name], quantities = true, append(quantities, Quantity{g, metric})
			}
		}
	}
	return quantities
}

// summary describes the group, given an estimate for each of its finals.
func (g *Group) summary(finals []Quantity, estimates []stats.Estimate) GroupSummary {
	counts := map[Status]int{}
	for _, run := range g.Runs {
		counts[run.Status]++
	}
	statistics := make(map[string]Statistic, len(finals))
	for i, q := range finals {
		if sample := q.Sample(); len(sample) > 0 {
			statistics[q.Metric.Name] = Statistic{
				Average: averageName(q.Metric), Mean: Number(stats.ByMean.Of(sample)), IQM: Number(stats.IQM(sample)),
				Low: Number(estimates[i].Low), High: Number(estimates[i].High), Runs: len(sample), Last: q.rankedLast(),
			}
		}
	}
	return GroupSummary{
		Variant: g.Variant, Settings: g.Settings, Trial: g.Trial, Outdated: g.Outdated, Oracle: g.Oracle,
		Runs: len(g.Runs), Diverged: counts[Diverged], Failed: counts[Failed], Unfinished: counts[Unfinished],
		Metrics: statistics,
	}
}

// rankedLast counts the runs that have a value, and diverged or ended at the metric's bad infinity.
func (q Quantity) rankedLast() (count int) {
	for _, run := range q.Group.Runs {
		worst := run.Status.Finished() && run.Counted(q.Metric) == verdict.Worst(q.Metric)
		if worst && (run.Status == Diverged || math.IsInf(verdict.Worst(q.Metric), 0)) {
			count++
		}
	}
	return count
}

// mostIndented is the most groups of a summary.json that is indented, for the sake of its size.
const mostIndented = 5000

// WriteSummary writes summary.json and curves.csv from the study as it was read: both or neither.
func (s *Study) WriteSummary(ctx context.Context) error {
	s.restating.RLock()
	defer s.restating.RUnlock()
	summary := s.summary()
	return output.Stream(ctx, s.Dir, output.Summary, map[string]output.Content{
		CurvesFile:  s.writeCurves,
		SummaryFile: func(w io.Writer) error { return summary.stream(w, len(s.Groups) <= mostIndented) },
	})
}

// stream writes what a json.Encoder would, but holds the text of only one run or group at a time.
func (s *Summary) stream(w io.Writer, indented bool) error {
	frame := *s
	frame.Stage = Stage{}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	if indented {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(frame); err != nil {
		return err
	}
	// The name may hold anything, but no quote without a backslash.
	opening, rest, _ := bytes.Cut(text.Bytes(), []byte(`"runs":`))
	parts := bytes.SplitN(rest, []byte("null"), 3) // around the empty runs and the empty groups
	return cmp.Or(
		output.Bytes(slices.Concat(opening, []byte(`"runs":`), parts[0]))(w), writeArray(w, s.Runs, indented),
		output.Bytes(parts[1])(w), writeArray(w, s.Groups, indented),
		output.Bytes(parts[2])(w),
	)
}

// writeArray writes a field of summary.json's outermost object.
func writeArray[T *Run | GroupSummary](w io.Writer, elements []T, indented bool) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	var beforeElement, beforeEnd string
	if indented && len(elements) > 0 {
		beforeElement, beforeEnd = "\n    ", "\n  "
		encoder.SetIndent("    ", "  ")
	}
	text.WriteByte('[')
	for i, element := range elements {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString(beforeElement)
		if err := encoder.Encode(element); err != nil {
			return err
		}
		text.Truncate(text.Len() - 1) // the encoder's line end
		if _, err := text.WriteTo(w); err != nil {
			return err
		}
	}
	text.WriteString(beforeEnd + "]")
	_, err := text.WriteTo(w)
	return err
}
