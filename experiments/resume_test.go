package experiments

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/internal/cores"
)

var update = flag.Bool("update", false, "rewrite testdata/format1")

// interrupt leaves a group's last seed as a kill would: a checkpoint at or just after the given
// step, and half a row beyond it. It returns the run's folder.
func interrupt(t *testing.T, study *configs.Study, dir string, group int, step int64) *results.Folder {
	t.Helper()
	return interruptBeside(t, study, dir, group, step, nil)
}

func interruptBeside(
	t *testing.T, study *configs.Study, dir string, group int, step int64, idle *cores.Idle,
) *results.Folder {
	t.Helper()
	_, manifest, err := prepare(t.Context(), study, dir)
	check(t, err)
	task := &task{group: study.Groups[group], plan: &manifest.Groups[group], seed: study.Seeds[len(study.Seeds)-1]}
	folder := task.plan.Folder(dir, task.seed)
	_, err = folder.TryLock()
	check(t, errors.Join(err, folder.Remove(results.RecordFile, results.PolicyFile, results.SnapshotsFile)))
	run, kept, err := new(trainer).resume(t.Context(), task, folder)
	check(t, err)
	rows, err := openRows(folder, kept, false)
	check(t, err)
	run.write, run.aside.idle = rows.append, idle
	for run.agent.Steps() < step {
		_, err := run.Step(t.Context(), step-run.agent.Steps())
		check(t, err)
	}
	check(t, errors.Join(checkpoint(run, folder, rows), rows.close(), folder.Unlock()))
	rewrite(t, folder.Path(results.MetricsFile), func(text string) string { return text + "9999,0." })
	return folder
}

func rewrite(t *testing.T, path string, change func(string) string) {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, []byte(change(string(text))), 0o600))
}

func TestEveryAlgorithmResumesToTheSameBytes(t *testing.T) {
	const rollout = "agent.n_steps=50 agent.hidden=[8] eval_every=update"
	special := map[string]string{
		"ppo": rollout + " agent.batch_size=25 agent.n_epochs=2",
		"dqn": "agent.hidden=[8] agent.buffer_size=500 agent.target_update_interval=300",
	}
	for _, algorithm := range agent.Algorithms() {
		if algorithm.Name == "imitator" { // the example's, which takes only its own world
			continue
		}
		t.Run(algorithm.Name, func(t *testing.T) {
			own, asRollout := special[algorithm.Name], []string{"agent.algo=" + algorithm.Name, "agent.gae_lambda=0.9"}
			if _, err := configs.Parse("a.yaml", []byte("env: frozenlake-4x4"), asRollout); err == nil && own == "" {
				own = rollout
			}
			overrides := append(strings.Fields(own), "agent.algo="+algorithm.Name)
			var studies []*configs.Study
			for _, world := range []string{"frozenlake-4x4", "bandit-drifting"} {
				config := "{steps: 2000, eval_every: 300, env: {name: " + world + "}}"
				if study, err := configs.Parse("a.yaml", []byte(config), overrides); err == nil {
					studies = append(studies, study)
				}
			}
			if len(studies) == 0 {
				t.Fatal("it takes neither world")
			}
			for _, study := range studies {
				unbroken, _ := train(t, study, Options{})
				dir := t.TempDir()
				interrupt(t, study, dir, 0, 700)
				interrupt(t, study, dir, 0, 1500)
				_, log := train(t, study, Options{Dir: dir})
				mustContain(t, log, "resuming from a checkpoint")
				sameFiles(t, files(t, dir), files(t, unbroken.Dir))
			}
		})
	}
}

func TestCancellingSavesACheckpointAndASummary(t *testing.T) {
	study := parse(t, lakeQ, "agent.algo=faulty", "agent.fault=interrupt")
	unbroken, _ := train(t, study, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	interruptTraining = cancel
	saved, err := Train(ctx, study, Options{Dir: t.TempDir(), Workers: 1})
	interruptTraining = nil
	if runs := saved.Runs(); !errors.Is(err, context.Canceled) || saved.Count(results.Unfinished) != 2 ||
		runs[0].Steps != 1000 || runs[1].Steps != 0 {
		t.Fatalf("got %v, %+v and %+v", err, runs[0], runs[1])
	}
	mustContain(t, files(t, saved.Dir)[results.SummaryFile], `"status": "unfinished"`)
	_, log := train(t, study, Options{Dir: saved.Dir})
	mustContain(t, log, `"step":1000,"message":"resuming`)
	sameFiles(t, files(t, saved.Dir), files(t, unbroken.Dir))
}

func TestADamagedFileIsNamedAndItsRunRedone(t *testing.T) {
	study := parse(t, lakeQ)
	unbroken, _ := train(t, study, Options{})
	finished, unfinished := unbroken.Runs()[0].Dir, unbroken.Runs()[1].Dir
	for _, file := range []string{
		results.ManifestFile, finished + "/run.json", finished + "/metrics.csv", finished + "/policy.safetensors",
		finished + "/snapshots.safetensors", unfinished + "/checkpoint.bin", unfinished + "/metrics.csv",
	} {
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS(unbroken.Dir)))
		interrupt(t, study, dir, 0, 1200)
		rewrite(t, filepath.Join(dir, file), func(text string) string { return text[:len(text)/2] })
		_, log := train(t, study, Options{Dir: dir})
		mustContain(t, log, filepath.Base(file)+" is damaged")
		sameFiles(t, files(t, dir), files(t, unbroken.Dir))
	}
}

func TestAFullDiskStopsTheStudyAndLosesNothing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	study := parse(t, lakeQ)
	unbroken, _ := train(t, study, Options{})
	for _, file := range []string{results.CheckpointFile, results.PolicyFile, results.RecordFile} {
		dir := t.TempDir()
		folder := interrupt(t, study, dir, 0, 1200)
		check(t, os.Symlink("/dev/full", folder.Path(file+".part")))
		_, err := Train(t.Context(), study, Options{Dir: dir, Workers: 1, CheckpointEvery: 1})
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("%s: got %v", file, err)
		}
		mustContain(t, err.Error(), "cannot save "+folder.Path(file))
		_, log := train(t, study, Options{Dir: dir})
		kept := strings.Contains(log, "resuming") || strings.Contains(log, `"runs":0`)
		if strings.Contains(log, "damaged") || !kept {
			t.Errorf("%s: work was lost:\n%s", file, log)
		}
		sameFiles(t, files(t, dir), files(t, unbroken.Dir))
	}
}

const fixtureConfig = `
name: format1
env: {map: [SFF, FHF, FFG], slip: 0.2}
steps: 512
eval_every: 128
seeds: 2
variants:
  table: {agent: {algo: q_learning}}
  replay: {agent: {algo: dqn, hidden: [4], buffer_size: 64, batch_size: 8}}
  rollout: {agent: {algo: ppo, hidden: [4], n_steps: 64, batch_size: 32}}
`

// TestFormat1StillResumes guards the folders that users have. If it fails, teach the code to read
// the old folder: -update is for a format that no release has written yet.
func TestFormat1StillResumes(t *testing.T) {
	fixture := filepath.Join("testdata", "format1")
	if *update {
		check(t, os.RemoveAll(fixture))
		study := parse(t, fixtureConfig)
		train(t, study, Options{Dir: fixture})
		for group := range study.Groups {
			interrupt(t, study, fixture, group, 440)
		}
		check(t, errors.Join(os.Remove(filepath.Join(fixture, results.SummaryFile)),
			os.Remove(filepath.Join(fixture, results.CurvesFile))))
	}
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(fixture)))
	old, err := results.Read(dir)
	check(t, err)
	study, err := configs.Load(filepath.Join(dir, results.ConfigFile), nil)
	check(t, err)
	saved, log := train(t, study, Options{Dir: dir})
	if old.Count(results.Done) != 3 || saved.Count(results.Done) != 6 || strings.Count(log, "resuming") != 3 ||
		strings.Contains(log, "damaged") {
		t.Fatalf("%d runs were done and %d are:\n%s", old.Count(results.Done), saved.Count(results.Done), log)
	}

	unbroken, _ := train(t, study, Options{})
	before, after, fresh := files(t, fixture), files(t, dir), files(t, unbroken.Dir)
	for i, run := range saved.Runs() {
		name := run.Dir + "/" + results.MetricsFile
		rows := before[name][:strings.LastIndex(before[name], "\n")]
		if steps := curveOf(t, saved, i).Steps; !strings.HasPrefix(after[name], rows) || len(steps) != 5 ||
			steps[4] != 512 {
			t.Errorf("%s lost its rows or its way:\n%s", name, after[name])
		}
		// A machine that repeats the old rows rounds as the fixture's did, so it must repeat the rest.
		if again := withoutAccount(fresh[name]); strings.HasPrefix(again, rows) && again != after[name] {
			t.Errorf("%s is not the unbroken run's", name)
		}
	}
}
