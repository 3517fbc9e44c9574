package results

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/internal/output"
)

// Folder is one run's folder. Whoever writes there holds its lock.
type Folder struct {
	path     string
	identity [16]byte // of the config and seed, so that no run takes another's files for its own
	blank    Run
	lock     *flock.Flock
}

// RunDir returns where one of the group's runs is, relative to the study's folder.
func (g *GroupPlan) RunDir(seed uint64) string {
	return path.Join(g.Dir, "seed-"+strconv.FormatUint(seed, 10))
}

// Folder returns the folder of one of the group's runs, in the study's folder dir.
func (g *GroupPlan) Folder(dir string, seed uint64) *Folder {
	return g.stampedFolder(dir, seed, g.stampText())
}

func (g *GroupPlan) stampText() string {
	if g.Stamp != nil {
		return fmt.Sprintf("%q", g.Stamp) // fmt sorts a map's keys
	}
	return fmt.Sprintf("%q", g.Description)
}

func (g *GroupPlan) stampedFolder(dir string, seed uint64, stamp string) *Folder {
	relative := g.RunDir(seed)
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %s", seed, stamp))
	none := Number(math.NaN())
	return &Folder{
		path: filepath.Join(dir, filepath.FromSlash(relative)), identity: [16]byte(digest[:]),
		blank: Run{
			Variant: g.Variant, Settings: g.Settings, Oracle: g.Oracle, Seed: seed, Status: Unfinished, Dir: relative,
			Optimal: none, BestKnown: none, Floor: none, Score: none,
		},
	}
}

// Path returns where a file of the run is; with no name, the folder itself.
func (f *Folder) Path(file string) string { return filepath.Join(f.path, file) }

// TryLock creates the folder and takes it for this process, unless another has it.
// The system releases the lock when its process dies.
func (f *Folder) TryLock() (locked bool, err error) {
	if err = os.MkdirAll(f.path, output.FolderMode); err == nil {
		f.lock = output.NewLock(f.path)
		locked, err = f.lock.TryLock()
	}
	if err != nil {
		return false, fmt.Errorf("cannot write to %s: %w", f.path, err)
	}
	return locked, nil
}

// Unlock gives the folder up.
func (f *Folder) Unlock() error { return f.lock.Unlock() }

// record is run.json. It is written last, so a run that has one is whole.
type record struct {
	Identity    string                `json:"identity"`
	Status      Status                `json:"status"`
	Oracle      agent.Oracle          `json:"oracle,omitempty"`
	Cause       string                `json:"cause,omitempty"`
	Steps       int64                 `json:"steps"`
	Optimal     textNumber            `json:"optimal"`
	Final       map[string]textNumber `json:"final"`
	SawReward   bool                  `json:"saw_reward"`
	ReachedGoal bool                  `json:"reached_goal"`
	Files       map[string]Checksum   `json:"files"`
	ValueErrors []float32             `json:"value_errors,omitempty"`
	PlanLosses  []PlanLoss            `json:"plan_losses,omitempty"`
	Yardstick   *storedYardstick      `json:"yardstick,omitempty"`
	Tallies     map[string]textNumber `json:"tallies,omitempty"`

	shortCurve bytes.Buffer // metrics.csv as it was verified, unless it is long
}

// textNumber is a float64 in a JSON string, which can hold infinities.
type textNumber float64

func (n textNumber) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(n), 'g', -1, 64), nil
}

func (n *textNumber) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	*n = textNumber(value)
	return err
}

// Ending is what a run leaves behind.
type Ending struct {
	Run                           // from Status on, but for Dir
	Metrics     Checksum          // of the whole metrics.csv
	Files       map[string][]byte // by name
	ValueErrors []float32         // all finite
	PlanLosses  []PlanLoss
}

// Finish saves how the run ended, and removes the checkpoint if the run has its result.
func (f *Folder) Finish(run *Ending) error {
	saved := record{
		Identity: fmt.Sprintf("%x", f.identity), Status: run.Status, Cause: run.Cause, Steps: run.Steps,
		Oracle: f.blank.Oracle, Optimal: textNumber(run.Optimal), Final: convertValues[textNumber](run.Final),
		SawReward: run.SawReward, ReachedGoal: run.ReachedGoal, Files: map[string]Checksum{},
		ValueErrors: run.ValueErrors,
		PlanLosses:  run.PlanLosses,
		Yardstick:   storeYardstick(run.Yardstick), Tallies: convertValues[textNumber](run.Tallies),
	}
	if run.Status.Finished() {
		saved.Files[MetricsFile] = run.Metrics
	}
	for name, data := range run.Files {
		saved.Files[name] = Checksum{int64(len(data)), crc32.ChecksumIEEE(data)}
		if err := output.Replace(f.Path(name), false, output.Bytes(data)); err != nil {
			return err
		}
	}
	text, err := seal(Format, saved)
	if err != nil {
		return err
	}
	if err := output.Replace(f.Path(RecordFile), false, output.Bytes(text)); err != nil || !run.Status.Finished() {
		return err
	}
	return f.Remove(CheckpointFile, CheckpointFile+output.PartSuffix)
}

// Remove deletes those of the named files that exist.
func (f *Folder) Remove(files ...string) error {
	for _, file := range files {
		if err := os.Remove(f.Path(file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Read returns the run as it stands. With damaged files it is unfinished, and Cause says why.
func (f *Folder) Read() (*Run, error) {
	run := f.blank
	saved, err := f.readRecord()
	var damage *DamageError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		run.Steps = f.checkpointSteps()
		return &run, nil
	case errors.As(err, &damage):
		run.Cause = damage.Error()
		return &run, nil
	case err != nil:
		return nil, err
	}
	run.Status, run.Cause, run.Steps, run.Optimal = saved.Status, saved.Cause, saved.Steps, Number(saved.Optimal)
	run.SawReward, run.ReachedGoal, run.Final = saved.SawReward, saved.ReachedGoal, convertValues[float64](saved.Final)
	run.Yardstick, run.Tallies = saved.Yardstick.restore(saved.Optimal), convertValues[float64](saved.Tallies)
	run.shortCurve = saved.shortCurve.Bytes()
	return &run, nil
}

func (f *Folder) readRecord() (*record, error) {
	saved := &record{}
	content := struct {
		*record
		ValueErrors json.RawMessage `json:"value_errors"` // left as text, being most of the numbers
	}{record: saved}
	if err := readSealed(f.Path(RecordFile), Format, &content); err != nil {
		return nil, err
	}
	if saved.Identity != fmt.Sprintf("%x", f.identity) {
		return nil, f.foreign(RecordFile)
	}
	for _, name := range slices.Sorted(maps.Keys(saved.Files)) {
		checksum := saved.Files[name]
		var copies []io.Writer
		if name == MetricsFile && checksum.Size <= longestKept {
			copies = append(copies, &saved.shortCurve)
		}
		if err := checksum.verify(f.Path(filepath.Base(name)), false, copies...); err != nil {
			return nil, err
		}
	}
	return saved, nil
}

// lostRecord returns the damage of a run without run.json that has the look of having finished, or "".
func (f *Folder) lostRecord() string {
	if _, err := os.Stat(f.Path(PolicyFile)); err != nil || f.checkpointSteps() > 0 {
		return ""
	}
	return (&DamageError{f.Path(RecordFile), "it is missing"}).Error()
}

func (f *Folder) foreign(file string) error {
	return &env.InputError{File: f.Path(file), Cause: "belongs to another config or seed: " +
		"move this run's folder away, or choose another --out"}
}

// ValueErrors reads a finished run's last estimates minus their targets, over the entries that
// exact/value_error covers. They are nil if the agent has no values, too many, or any not finite.
func (s *Study) ValueErrors(run *Run) ([]float32, error) {
	var saved record
	err := readSealed(s.Path(run, RecordFile), Format, &saved)
	return saved.ValueErrors, err
}
