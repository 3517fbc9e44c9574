package experiments

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/report"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// disguise gives a study's algorithm and, if it has a name, its world names that no program knows.
func disguise(study *configs.Study) *configs.Study {
	rename := strings.NewReplacer("q_learning", "home_made", "frozenlake-4x4", "my-lake")
	study.Portable = []byte(rename.Replace(string(study.Portable)))
	for _, group := range study.Groups {
		group.Algorithm.Name = "home_made"
		group.Algorithm.Metrics = agent.Metrics{{Name: "train/joy", Label: "joy", Better: agent.Higher}}
		for key, value := range group.Description {
			group.Description[key] = rename.Replace(value)
		}
	}
	return study
}

func TestAnyProgramReportsOnAnyFolder(t *testing.T) {
	mapFile := filepath.Join(t.TempDir(), "maze.txt")
	check(t, os.WriteFile(mapFile, []byte("S.\n.G\n"), 0o600))
	long := "S" + strings.Repeat(".", 20) + strings.Repeat(","+strings.Repeat(".", 21), 19) + ",G" +
		strings.Repeat(".", 20)
	for name, c := range map[string]struct {
		env    string
		states int
	}{
		"a stored world": {"frozenlake-4x4", 16}, "a world not stored": {"frozenlake-4x4", 0},
		"a map file": {"{map_file: '" + mapFile + "'}", 4}, "a long map": {"{map: [" + long + "]}", 441},
	} {
		t.Run(name, func(t *testing.T) {
			study := parse(t, "{steps: 200, eval_every: 100, seeds: 2, agent: q_learning, env: "+c.env+"}")
			trained, _ := train(t, disguise(study), Options{})
			if c.states == 0 { // as in format 1
				check(t, os.RemoveAll(filepath.Join(trained.Dir, "inputs")))
			}
			saved, err := results.Read(trained.Dir)
			check(t, err)
			_, err = report.Write(t.Context(), saved.Dir, saved)
			check(t, err)
			groups, err := saved.Configs()
			check(t, err)
			layout := groups[saved.Groups[0]].World.Layout
			if (layout == nil) != (c.states == 0) || layout != nil && len(layout.Boards[0].Cells) != c.states {
				t.Errorf("the map is %+v", layout)
			}
			if joy, _ := saved.Metrics().Lookup("train/joy"); joy.Better != agent.Higher {
				t.Errorf("the algorithm's metric is %+v", joy)
			}
		})
	}
}

func TestADamagedEarlierRunIsNamed(t *testing.T) {
	first, _ := train(t, parse(t, lakeQ, "agent.epsilon=0.1,0.2"), Options{})
	rewrite(t, first.Path(first.Runs()[0], results.MetricsFile), func(text string) string { return text[1:] })
	check(t, os.Remove(first.Path(first.Runs()[1], results.RecordFile)))
	saved, log := train(t, parse(t, lakeQ, "agent.epsilon=0.2,0.3", "confirm=1"), Options{Dir: first.Dir})
	for _, text := range []string{log, files(t, saved.Dir)[results.SummaryFile]} {
		mustContain(t, text, "metrics.csv is damaged", "run.json is damaged: it is missing")
	}
	if len(saved.Confirmation) != 1 {
		t.Error("the damage held up the confirmation")
	}
}

func TestSweptFilesAreNamedAndOldVersionsMarked(t *testing.T) {
	t.Chdir(t.TempDir())
	var saved *results.Study
	for _, edited := range []string{"S.G", "S..G"} {
		check(t, os.WriteFile("a.txt", []byte(edited), 0o600))
		check(t, os.WriteFile("b.txt", []byte("S...G"), 0o600))
		saved, _ = train(t, parse(t, "{steps: 9, agent: sarsa, sweep: {env.map_file: [a.txt, b.txt]}}"),
			Options{Dir: "out"})
	}
	for i, want := range []string{"a.txt", "b.txt", "a.txt (earlier version"} {
		group := saved.Groups[i]
		if name := group.Named("env.map_file"); !strings.HasPrefix(name, want) || group.Outdated != (i == 2) ||
			i < 2 && group.Label() != "sarsa env.map_file="+want {
			t.Errorf("group %d is %s, on %s", i, group.Label(), name)
		}
	}
}

func TestEditsInAStudysFolderAreKept(t *testing.T) {
	study := parse(t, lakeQ)
	saved, _ := train(t, study, Options{})
	for _, name := range []string{results.ConfigFile, results.CurvesFile} {
		rewrite(t, filepath.Join(saved.Dir, name), func(text string) string { return text + "# mine\n" })
	}
	_, log := train(t, study, Options{Dir: saved.Dir})
	mustContain(t, log, "kept as config.edited-", "kept as curves.edited-")
	for name, text := range files(t, saved.Dir) {
		if strings.Contains(name, ".edited-") != strings.HasSuffix(text, "# mine\n") {
			t.Errorf("%s holds %.40q", name, text)
		}
	}

	dir := t.TempDir()
	train(t, study, Options{Dir: dir, Shard: Shard{0, 2}})
	check(t, os.WriteFile(filepath.Join(dir, results.SummaryFile), []byte(`{"mine": 1}`), 0o600))
	before := files(t, dir)
	_, err := Train(t.Context(), study, Options{Dir: dir})
	mustRefuse(t, err, results.SummaryFile)
	sameFiles(t, files(t, dir), before)
}

func TestCurvesSuitPandasAndExcel(t *testing.T) {
	saved, _ := train(t, parse(t, `{env: frozenlake-4x4, steps: 64, `+smallPPO+`,
		variants: {ε: {sweep: {agent.target_kl: [null, 0.1]}}, NA: {}}}`), Options{})
	curves := files(t, saved.Dir)[results.CurvesFile]
	mustContain(t, curves, "\ufeffgroup,", "ε target_kl=null,ε,off,0,done", "'NA,'NA,,0,done")
}

func TestProgressOfAShardedStudy(t *testing.T) {
	study, dir, now := parse(t, lakeQ, "seeds=4"), t.TempDir(), time.Now()
	train(t, study, Options{Dir: dir, Shard: Shard{0, 4}})
	read := func(now time.Time, state results.State) *results.Progress {
		t.Helper()
		p, err := results.ReadProgress(dir, now)
		if check(t, err); p.State != state {
			t.Fatalf("the study is %+v, not %s", p, state)
		}
		return p
	}
	if p := read(now, results.Stopped); p.Done != 1 || p.Runs != 4 || p.StepsDone != 2000 || p.Steps != 8000 {
		t.Errorf("after one shard: %+v", p)
	}

	// One shard has 1,000 steps left at 100 a second, and two more wait with 2,000 each.
	manifest, err := results.ReadManifest(dir)
	check(t, err)
	running := map[string]int64{manifest.Groups[0].RunDir(1): 1000}
	beat := results.Heartbeat{StepsDone: 1000, Steps: 2000, SecondsLeft: 10, Running: running}
	check(t, beat.Write(results.HeartbeatPath(dir, 1, 4)))
	if p := read(now, results.Training); p.Running != 1 || p.SecondsLeft != 50 {
		t.Errorf("during the second: %+v", p)
	}
	read(now.Add(time.Hour), results.Stopped)

	train(t, study, Options{Dir: dir})
	read(now, results.Complete)
	if left, _ := filepath.Glob(filepath.Join(dir, "*progress*")); left != nil {
		t.Errorf("%v is left", left)
	}
}

func TestTimeLeftGoesByEachAlgorithmsOwnPace(t *testing.T) {
	groups := parse(t, lakeQ, "steps=1000", "agent.algo=q_learning,sarsa", "agent.epsilon=0.1,0.2").Groups
	var tasks []task
	for _, group := range groups {
		tasks = append(tasks, task{group: group, plan: &results.GroupPlan{}})
	}
	m := newMeter(tasks, 1)
	m.count(&tasks[0], 1000, time.Second)
	m.count(&tasks[2], 100, 10*time.Second)
	if left := m.read().SecondsLeft; left != 1+90+100 {
		t.Errorf("%v seconds are left", left)
	}
}

func TestAReportNamesOnlyTheWinnersConfigsThatItWrites(t *testing.T) {
	const config = "{steps: 200, seeds: 2, agent: sarsa, " +
		"sweep: {env.name: [dyna-maze, frozenlake-8x8], agent.epsilon: [0.1, 0.2], agent.algo: [%s]}}"
	first, _ := train(t, parse(t, fmt.Sprintf(config, "sarsa")), Options{})
	train(t, disguise(parse(t, fmt.Sprintf(config, "q_learning"))), Options{Dir: first.Dir})
	saved, err := results.Read(first.Dir)
	check(t, err)
	_, err = report.Write(t.Context(), saved.Dir, saved)
	check(t, err)
	written := files(t, saved.Dir)
	table := written["tables/winners.csv"]
	mustContain(t, table, "sarsa")
	for _, name := range regexp.MustCompile(`winners/\S+\.yaml`).FindAllString(table, -1) {
		if written[name] == "" {
			t.Errorf("the table names %s, which is not there", name)
		}
	}
}
