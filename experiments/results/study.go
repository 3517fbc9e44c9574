// Package results reads and writes a study's folder. docs/formats.md describes the files.
package results

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/exact"
	"github.com/gridtruth/gridtruth/experiments/measure"
)

// Format is the version of the folder's layout and of every file in it but the manifest.
const Format = 1

// The files of a study's folder, and of a run's.
const (
	ManifestFile = "gridtruth.json"
	ConfigFile   = "config.yaml"
	SummaryFile  = "summary.json"
	CurvesFile   = "curves.csv"

	MetricsFile    = "metrics.csv"
	PolicyFile     = "policy.safetensors"
	SnapshotsFile  = "snapshots.safetensors"
	RecordFile     = "run.json"
	CheckpointFile = "checkpoint.bin"
)

// Status is how a run ended.
type Status string

// The statuses of a run.
const (
	Done       Status = "done"
	Diverged   Status = "diverged"   // a weight or estimate stopped being finite; this is a result
	Failed     Status = "failed"     // an error or a panic; the next `train` tries again
	Unfinished Status = "unfinished" // not started, interrupted, or its files are damaged
)

// Finished reports whether a run has its result, and so a curve.
func (s Status) Finished() bool { return s == Done || s == Diverged }

// Study is what a folder holds. It may be partial. Config, Configs, Summary and WriteSummary may run in parallel.
type Study struct {
	Dir          string
	Name         string
	Groups       []*Group
	Confirmation []*Group // winning settings again, on reserved seeds; never part of Groups

	inputs map[string]string // the names in inputs/, by the start of their digests

	restating sync.RWMutex // keeps the groups' descriptions, and what follows from them, still during a summary
	kept      conclusions

	defining    sync.Mutex // guards the loading of the rest
	stored      storedConfigs
	definitions map[*Group]*configs.Group // once Configs has found them
	// The worlds of groups whose config this program cannot load.
	worlds  map[string]*env.World
	lacking map[*env.World]bool // true if even the table is not the one that its runs had
}

// Group is one variant and one choice of swept settings, over all its seeds.
type Group struct {
	GroupPlan
	Runs []*Run
}

// Run is one seed of a group, as summary.json gives it.
type Run struct {
	Variant  string       `json:"variant"`
	Settings Settings     `json:"settings"`
	Oracle   agent.Oracle `json:"oracle,omitempty"`
	Seed     uint64       `json:"seed"`
	Status   Status       `json:"status"`
	Cause    string       `json:"cause,omitempty"` // why it diverged or failed, or which file is damaged
	Earlier  bool         `json:"-"`               // the latest command did not ask for it
	Steps    int64        `json:"steps"`
	Dir      string       `json:"dir"` // relative to the study's folder, with forward slashes
	Optimal  Number       `json:"optimal"`
	// What package measure makes of a finished run. docs/metrics.md defines them.
	BestKnown Number          `json:"best_known"`
	Floor     Number          `json:"floor"`
	Score     Number          `json:"score"`
	Outcome   measure.Outcome `json:"outcome"`
	Measures  Metrics         `json:"measures"`
	// What the run stores for that purpose.
	Yardstick *exact.Yardstick `json:"-"`
	Tallies   Metrics          `json:"-"`
	// Final is the last row of metrics.csv, without the columns that never had a value.
	Final Metrics `json:"final"`
	// Whether training ever met a reward other than 0, and a goal. The second is false in a world with no goal.
	SawReward   bool `json:"saw_reward"`
	ReachedGoal bool `json:"reached_goal"`

	shortCurve []byte // metrics.csv, if it has at most longestKept bytes
}

// Read opens a study's folder and verifies every run's files. A run whose files are damaged
// counts as unfinished, and its Cause names the file.
func Read(dir string) (*Study, error) {
	manifest, err := openManifest(dir)
	if err != nil {
		return nil, err
	}
	study := newStudy(dir, manifest)
	if err := study.readRuns(manifest.Groups, manifest.Confirmation); err != nil {
		return nil, err
	}
	return study, study.assess(manifest)
}

// ReadWithConfig is Read for a caller that will ask for Config or Configs: it loads the config beside the runs.
func ReadWithConfig(dir string) (*Study, error) {
	manifest, err := openManifest(dir)
	if err != nil {
		return nil, err
	}
	study := newStudy(dir, manifest)
	var loading sync.WaitGroup
	loading.Go(func() { study.stored.load(0) })
	err = study.readRuns(manifest.Groups, manifest.Confirmation)
	if loading.Wait(); err == nil {
		err = study.assess(manifest)
	}
	return study, err
}

// ReadPart is Read for some of a folder's runs. It leaves the others' files alone.
func ReadPart(dir string, manifest *Manifest, plans []GroupPlan) (*Study, error) {
	study := newStudy(dir, manifest)
	if err := study.readRuns(plans, nil); err != nil {
		return nil, err
	}
	return study, study.assess(manifest)
}

func newStudy(dir string, manifest *Manifest) *Study {
	return &Study{Dir: dir, Name: manifest.Name, stored: manifest.storedConfigs(dir, manifest.Version)}
}

func (s *Study) readRuns(plans, confirmation []GroupPlan) (err error) {
	if s.Groups, err = readGroups(s.Dir, plans); err == nil {
		s.Confirmation, err = readGroups(s.Dir, confirmation)
	}
	return err
}

// assess names the files of the groups that were read, and measures their runs.
func (s *Study) assess(manifest *Manifest) error {
	s.nameFiles(manifest.Groups)
	return s.Measure(s.rules())
}

func readGroups(dir string, plans []GroupPlan) ([]*Group, error) {
	var readers errgroup.Group
	readers.SetLimit(8 * runtime.GOMAXPROCS(0)) // they wait on the disk, for many small files
	groups := make([]*Group, len(plans))
	for i, plan := range plans {
		seeds := slices.Concat(plan.Seeds, plan.EarlierSeeds)
		slices.Sort(seeds)
		group := &Group{GroupPlan: plan, Runs: make([]*Run, len(seeds))}
		groups[i] = group
		stamp := plan.stampText()
		for first := 0; first < len(seeds); first += 64 {
			readers.Go(func() (err error) {
				for j := first; j < min(first+64, len(seeds)) && err == nil; j++ {
					group.Runs[j], err = group.stampedFolder(dir, seeds[j], stamp).Read()
				}
				return err
			})
		}
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	// What an earlier command left unfinished, and the latest does not ask for, is not missing.
	// What it finished and is now damaged is.
	for _, group := range groups {
		group.Runs = slices.DeleteFunc(group.Runs, func(run *Run) bool {
			if _, run.Earlier = slices.BinarySearch(group.EarlierSeeds, run.Seed); !run.Earlier {
				return false
			}
			if run.Status == Unfinished && run.Cause == "" {
				run.Cause = group.Folder(dir, run.Seed).lostRecord()
			}
			return run.Status == Failed || run.Status == Unfinished && run.Cause == ""
		})
	}
	return slices.DeleteFunc(groups, func(g *Group) bool { return len(g.Runs) == 0 }), nil
}

// Runs returns the runs of every group in order, without the confirmation's.
func (s *Study) Runs() []*Run { return runsOf(s.Groups) }

func runsOf(groups []*Group) []*Run {
	runs := []*Run{}
	for _, group := range groups {
		runs = append(runs, group.Runs...)
	}
	return runs
}

// Count returns how many runs have a status, the confirmation's included.
func (s *Study) Count(status Status) int {
	count := 0
	for _, run := range runsOf(slices.Concat(s.Groups, s.Confirmation)) {
		if run.Status == status {
			count++
		}
	}
	return count
}

// Path returns where one of a run's files is.
func (s *Study) Path(run *Run, file string) string {
	return filepath.Join(s.Dir, filepath.FromSlash(run.Dir), file)
}

// Number is a float64 that JSON holds as null unless it is finite. Null reads back as NaN.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if !env.Finite(float64(n)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(data []byte) error {
	*n = Number(math.NaN())
	return json.Unmarshal(data, (*float64)(n))
}

// Metrics maps a metric's name to its value, which may be infinite, or NaN for none.
type Metrics map[string]float64

// MarshalJSON writes each value as a Number would be, without a call and a copy for each.
func (m Metrics) MarshalJSON() ([]byte, error) {
	finite, values := make(map[string]*float64, len(m)), make([]float64, 0, len(m))
	for name, value := range m {
		if finite[name] = nil; env.Finite(value) {
			values = append(values, value)
			finite[name] = &values[len(values)-1]
		}
	}
	return json.Marshal(finite)
}

// DamageError names a file that is not as it was written.
type DamageError struct {
	Path, Cause string
}

func (e *DamageError) Error() string { return fmt.Sprintf("%s is damaged: %s", e.Path, e.Cause) }

func checkFormat(path string, format, known int) error {
	if format > known {
		return &env.InputError{File: path, Cause: fmt.Sprintf(
			"has format %d, and this gridtruth reads up to %d: use a newer version", format, known)}
	}
	return nil
}
