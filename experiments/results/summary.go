package results

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gridtruth/gridtruth/experiments/stats"
)

// Summary is summary.json.
type Summary struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	Stage
	Confirmation *Stage `json:"confirmation,omitempty"`
}

// Stage is a set of runs and their groups.
type Stage struct {
	Runs   []*Run         `json:"runs"`
	Groups []GroupSummary `json:"groups"`
}

// GroupSummary describes a group's final metrics over its finished runs.
type GroupSummary struct {
	Variant    string               `json:"variant"`
	Settings   Settings             `json:"settings"`
	Runs       int                  `json:"runs"` // of any status
	Diverged   int                  `json:"diverged"`
	Failed     int                  `json:"failed"`
	Unfinished int                  `json:"unfinished"`
	Metrics    map[string]Statistic `json:"metrics"`
}

// Statistic is a stats.Summary as JSON holds it.
type Statistic struct {
	Mean Number `json:"mean"`
	IQM  Number `json:"iqm"`
	Low  Number `json:"low"`
	High Number `json:"high"`
	Runs int    `json:"runs"`
	Last int    `json:"ranked_last"`
}

// Summary computes the groups' statistics.
func (s *Study) Summary() *Summary {
	summary := &Summary{Format: Format, Name: s.Name, Stage: *summarize(s.Groups)}
	if len(s.Confirmation) > 0 {
		summary.Confirmation = summarize(s.Confirmation)
	}
	return summary
}

func summarize(groups []*Group) *Stage {
	stage := &Stage{Runs: runsOf(groups), Groups: make([]GroupSummary, len(groups))}
	for i, group := range groups {
		counts := map[Status]int{}
		for _, run := range group.Runs {
			counts[run.Status]++
		}
		metrics := map[string]Statistic{}
		for name, s := range stats.Summarize(group.Finals()) {
			metrics[name] = Statistic{Number(s.Mean), Number(s.IQM), Number(s.Low), Number(s.High), s.Runs, s.Last}
		}
		stage.Groups[i] = GroupSummary{group.Variant, group.Settings, len(group.Runs), counts[Diverged], counts[Failed], counts[Unfinished], metrics}
	}
	return stage
}

// WriteSummary writes summary.json and curves.csv from the study as it was read.
func (s *Study) WriteSummary(ctx context.Context) error {
	return Locked(ctx, s.Dir, func() error {
		curves := make(chan error)
		go func() { curves <- replaceBuffered(filepath.Join(s.Dir, CurvesFile), s.writeCurves) }()
		err := replaceBuffered(filepath.Join(s.Dir, SummaryFile), func(w *bufio.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return encoder.Encode(s.Summary())
		})
		return errors.Join(err, <-curves)
	})
}

// writeCurves joins the metrics.csv of every finished run of Groups. It copies numbers as text.
func (s *Study) writeCurves(w *bufio.Writer) error {
	var keys, metrics []string
	columns := make([][]string, len(s.Groups)) // a group's runs have the same ones
	for i, group := range s.Groups {
		for _, setting := range group.Settings {
			keys = appendNew(keys, setting.Key)
		}
		if at := slices.IndexFunc(group.Runs, func(run *Run) bool { return run.Status.Finished() }); at >= 0 {
			text, err := os.ReadFile(s.Path(group.Runs[at], MetricsFile))
			if err == nil {
				columns[i], err = csv.NewReader(bytes.NewReader(text)).Read()
			}
			if err != nil {
				return err
			}
			metrics = appendNew(metrics, columns[i]...)
		}
	}
	_, _ = w.Write(append(csvRow(slices.Concat([]string{"group", "variant"}, keys, []string{"seed", "status"}, metrics)), '\n'))
	for i, group := range s.Groups {
		lead := []string{group.Label(), group.Variant}
		for _, key := range keys {
			value, _ := Settings(group.Settings).Value(key)
			lead = append(lead, value)
		}
		for _, run := range group.Runs {
			if !run.Status.Finished() {
				continue
			}
			text, err := os.ReadFile(s.Path(run, MetricsFile))
			if err != nil {
				return err
			}
			copyRows(w, csvRow(append(lead, strconv.FormatUint(run.Seed, 10), string(run.Status))), text, columns[i], metrics)
		}
	}
	return nil
}

// copyRows writes each row of a metrics.csv after lead, with its cells moved from the columns
// that it has to those wanted.
func copyRows(w *bufio.Writer, lead, text []byte, has, wanted []string) {
	from := make([]int, len(wanted))
	for i, name := range wanted {
		from[i] = slices.Index(has, name)
	}
	_, rows, _ := bytes.Cut(text, []byte("\n"))
	var cells [][]byte
	for row := range bytes.Lines(rows) {
		cells = slices.AppendSeq(cells[:0], bytes.SplitSeq(row[:len(row)-1], []byte(",")))
		line := append(w.AvailableBuffer(), lead...)
		for _, at := range from {
			if line = append(line, ','); at >= 0 && at < len(cells) {
				line = append(line, cells[at]...)
			}
		}
		_, _ = w.Write(append(line, '\n')) // w keeps the error for Flush
	}
}

func appendNew(list []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}
