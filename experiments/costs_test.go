package experiments

import (
	"path"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/experiments/results"
)

// evaluations returns how many follow step 0 in a study's first run, in a folder that begins with it.
func evaluations(t *testing.T, config string, overrides ...string) int64 {
	t.Helper()
	study := parse(t, config, overrides...)
	run, err := newRunner(t.Context(), study.Groups[0], 0, &commons{spacing: spacingFor(study)})
	check(t, err)
	return (run.end.steps + run.evalEvery.steps - 1) / run.evalEvery.steps
}

func TestAStepWithoutHiddenLayersIsCostedAsATables(t *testing.T) {
	const config = "{env: {generate: {family: lake, size: 30}}, steps: 1e7, seeds: 1}"
	table := evaluations(t, config, "agent=q_learning")
	for _, algo := range []string{"td0", "reinforce", "actor_critic"} {
		for hidden, alike := range map[string]bool{"null": true, "[]": true, "[4]": false} {
			if got := evaluations(t, config, "agent="+algo, "agent.hidden="+hidden); (got == table) != alike {
				t.Errorf("%s with hidden %s has %d evaluations, and q_learning %d", algo, hidden, got, table)
			}
		}
		if got := evaluations(t, config, "agent="+algo, "agent.hidden=null", "version=1"); got != 100 {
			t.Errorf("%s has %d evaluations under version 1, which gave it 100", algo, got)
		}
	}
}

func TestALongTimeLimitIsCostedInFull(t *testing.T) {
	const config = "{env: {generate: {family: maze, size: 41}, max_steps: 1e6}, steps: 1e5, agent: {algo: q_learning}}"
	if now, before := evaluations(t, config), evaluations(t, config, "version=1"); now != 1 || before != 5 {
		t.Errorf("there are %d evaluations, and under version 1 %d", now, before)
	}
}

func TestThousandsOfRunsHaveFewerRowsUnlessTheirFolderBeganSmall(t *testing.T) {
	const config = "{env: {name: bandit-10}, steps: 1000, seeds: 1, agent: {algo: epsilon_greedy}}"
	for seeds, want := range map[string]int{"2000 2001": 101, "2001 2000": 21} {
		dir := t.TempDir()
		for shard, count := range strings.Fields(seeds) { // each trains one seed
			saved, _ := train(t, parse(t, config, "seeds="+count), Options{Dir: dir, Shard: Shard{shard, 5000}})
			metrics := files(t, dir)[path.Join(saved.Runs()[0].Dir, results.MetricsFile)]
			if rows := strings.Count(metrics, "\n") - 1; rows != want {
				t.Errorf("seeds %s: the run of command %d has %d rows, want %d", seeds, shard+1, rows, want)
			}
		}
	}
}

func TestARunThatCannotFitInMemoryIsRefused(t *testing.T) {
	groups := parse(t, lakeQ).Groups
	check(t, checkMemory(groups, 0))
	groups[0].Plan.Bytes = 3e9
	check(t, checkMemory(groups, 4e9))
	mustRefuse(t, checkMemory(groups, 2e9), "needs about 3.0 GB", "2.0 GB is free", "smaller network")
}

func TestVersionOneGivesNEnvsToThoseThatThenTookIt(t *testing.T) {
	const config = "{env: {name: windy}, agent: {n_envs: 4}, sweep: {agent.algo: [dqn, ppo]}}"
	for version, want := range map[string]string{"1": " 4", "2": "4 4"} {
		groups := parse(t, config, "version="+version).Groups
		if got := groups[0].Description["agent.n_envs"] + " " + groups[1].Description["agent.n_envs"]; got != want {
			t.Errorf("under version %s dqn and ppo have n_envs %s", version, got)
		}
	}
}

func TestTheForecastDoesNotRepeatARunThatHasBegun(t *testing.T) {
	groups := parse(t, "{env: windy, steps: 100, sweep: {agent.algo: [sarsa, q_learning]}}").Groups
	tasks := []task{{group: groups[0]}, {group: groups[1]}}
	m := newMeter(tasks, 1)
	m.count(&tasks[0], 0, 0)
	if untimed := m.untimed(groups); len(untimed) != 1 || untimed[0] != groups[1] {
		t.Errorf("%d groups get a trial, want only the one that waits", len(untimed))
	}
}
