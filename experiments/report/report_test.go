package report_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/report"
	"github.com/gridtruth/gridtruth/experiments/results"
)

const trustRegions = `
env: {name: frozenlake-4x4}
steps: 1024
eval_every: update
seeds: 2
agent: {hidden: [8], n_steps: 128}
variants:
  ppo: {agent: {algo: ppo}, sweep: {agent.learning_rate: [1e-3, 1e-2], agent.clip_range: [0.1, 0.2]}}
  trpo: {agent: {algo: trpo}}
`

func TestShowsOnlyTheSectionsThatFit(t *testing.T) {
	for _, c := range []struct{ name, config, figures string }{
		{"trust regions", trustRegions, "belief-error beliefs curves heat-map improvement " +
			"logged-return policies score-against-kl seeds sensitivity step-length worst-update-map"},
		{"one table", "env: {name: frozenlake-4x4}\nsteps: 500\nagent: {algo: sarsa}",
			"belief-error beliefs curves logged-return policies"},
		{"bandit", "env: {name: bandit-10}\nsteps: 100\nseeds: 3\nagent: {algo: ucb}", "curves seeds"},
		{"diverging predictor", "env: {name: baird}\nsteps: 20000\nseeds: 2\nagent: {algo: td0, " +
			"hidden: [], policy: [0, 1], behavior: [0.9, 0.1], learning_rate: 0.5, initial_weights: [1, 1, 1, 1, 1, 1, 10, 1]}", "curves seeds"},
		{"world sweep", "env: {map: [SFG]}\nsteps: 100\nagent: {algo: sarsa}\nsweep: {env.slip: [0, " +
			"0.5]}", "across-worlds belief-error belief-error-2 beliefs beliefs-2 curves curves-2 " +
			"logged-return logged-return-2 policies policies-2 world-curves world-sweep"},
	} {
		t.Run(c.name, func(t *testing.T) { write(t, train(t, c.config)).hasFigures(c.figures) })
	}
}

// With γ = 0 and a step of 1/n, an estimate is a sample mean: no bias, and an error that falls as 1/√n.
func TestScheduleTable(t *testing.T) {
	w := write(t, train(t,
		"env: {bandit: {means: [1], noise: 1}}\nsteps: 10000\nseeds: 100\nagent: {algo: epsilon_greedy}\n"+
			"report: {rank_by: exact/value_error}\nsweep: {agent.learning_rate: [1/n, 0.5, 0.1/n^2]}"))
	w.hasColumn("schedules", "Robbins–Monro", "met fails: Σα²=∞ fails: Σα<∞")
	for header, want := range map[string][3]float64{
		"error_slope":  {-0.5, 0, 0},
		"variance":     {0, 0.5 / (2 - 0.5), 0.01},
		"squared_bias": {0, 0, 0.71}, // Π(1 − 0.1/n²) of the starting error is left
	} {
		var got [3]float64
		must(fmt.Sscan(w.column("schedules", header), &got[0], &got[1], &got[2]))(t)
		for i := range got {
			if math.Abs(got[i]-want[i]) > 0.15 {
				t.Errorf("%s is %v, want about %v", header, got, want)
			}
		}
	}
}

func TestGeneralisation(t *testing.T) {
	w := write(t, train(t,
		"env: {generate: {family: lake, size: 5, test_levels: 10}, observation: view, view_size: 3}\n"+
			"steps: 20000\nseeds: 2\nagent: {algo: q_learning}\nsweep: {env.generate.levels: [1, 20]}"))
	w.says("Trained on 1 level, q_learning succeeds in 100% of episodes there", "Trained on 20,", "upper bound")
	var few, many float64
	if must(fmt.Sscan(w.column("held-out", "success_gap"), &few, &many))(t); few < 0.3 {
		t.Errorf("one training level gives a generalisation gap of only %v", few)
	}
	w.file("figures/generalisation.svg")
}

func TestSameResultsGiveTheSameBytes(t *testing.T) {
	first, second := write(t, train(t, trustRegions)), write(t, train(t, trustRegions))
	check(t, fs.WalkDir(os.DirFS(first.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && first.file(path) != second.file(path) {
			t.Errorf("%s differs", path)
		}
		return err
	}))
}

// A study keeps its verdicts and intervals for its summary and its report, but not past a change of its rules.
func TestTheSummaryAndTheReportShareTheirConclusions(t *testing.T) {
	study := invent(t, "seeds: 20\nvariants: {high: {agent: q_learning}, low: {agent: sarsa}}",
		func(group *results.GroupPlan, seed uint64) []float64 {
			return []float64{0, map[string]float64{"high": 0.95, "low": 0.7}[group.Variant] + 0.001*float64(seed)}
		})
	summaries := make(chan *results.Summary)
	go func() { summaries <- study.Summary() }()
	w, summary := write(t, study), <-summaries
	lows := make([]string, len(summary.Groups))
	for i, group := range summary.Groups {
		lows[i] = fmt.Sprint(group.Metrics["exact/value"].Low)
	}
	w.hasColumn("ranking", "exact/value_low", strings.Join(lows, " "))

	aboutSolving := func(v results.Verdict) bool { return v.Metric == "solved" }
	if !slices.ContainsFunc(summary.Verdicts, aboutSolving) {
		t.Errorf("only one variant solves, and the verdicts are %v", summary.Verdicts)
	}
	lenient := configs.DefaultReport()
	lenient.Solved = 0.5
	check(t, study.Measure(lenient))
	if verdicts := study.Summary().Verdicts; slices.ContainsFunc(verdicts, aboutSolving) {
		t.Errorf("both variants solve by the new rule, and the verdicts are %v", verdicts)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	w := write(t, train(t, hostile))
	if strings.Count(w.html, "<script>") != 1 || strings.Count(w.html, "</script>") != 1 ||
		strings.Contains(w.html, "<img") {
		t.Error("a name became markup in the page")
	}
	if names := w.column("ranking", "Setting"); !strings.Contains(names, "'=1+1") ||
		!strings.Contains(names, "<script>") {
		t.Errorf("the CSV has %q", names)
	}
	if settings := w.file("tables/settings.csv"); !strings.Contains(settings, ",'=1+1,") {
		t.Errorf("the CSV's header is not guarded:\n%s", settings)
	}
	if latex := w.file("tables/ranking.tex"); !strings.Contains(latex, `\textless{}/script\textgreater{}\textbackslash{}input\{x\}\&\%`) {
		t.Errorf("the LaTeX is not escaped:\n%s", latex)
	}
	var text strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(w.file("figures/curves.svg"))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		check(t, err)
		if data, ok := token.(xml.CharData); ok {
			text.Write(data)
		}
	}
	if !strings.Contains(text.String(), `</script>\input{x}&%`) {
		t.Errorf("the SVG's text is %q", text.String())
	}
}

func thousandRuns(t testing.TB) *results.Study {
	config := "seeds: 10\nagent: {algo: ppo}\nsweep: {env.slip: [0, 0.1, 0.2, 0.3], " +
		"agent.clip_range: [0.1, 0.2, 0.3, 0.4, 0.5], agent.n_epochs: [1, 2, 3, 4, 5]}"
	return invent(t, config, func(group *results.GroupPlan, seed uint64) []float64 {
		values := make([]float64, 101)
		for i := range values {
			values[i] = float64(i) / 100 * math.Abs(math.Sin(float64(i*int(seed+1)+int(group.Dir[len(group.Dir)-1]))))
		}
		return values
	})
}

// manyWorlds has two settings on each of more worlds than a config can have variants.
func manyWorlds(t testing.TB) *results.Study {
	limits := make([]string, 1001)
	for i := range limits {
		limits[i] = fmt.Sprint(10 + i)
	}
	return invent(t, "seeds: 1\nagent: {algo: q_learning}\nsweep: {agent.epsilon: [0.1, 0.2], env.max_steps: ["+
		strings.Join(limits, ", ")+"]}", func(*results.GroupPlan, uint64) []float64 { return []float64{0, 1} })
}

func TestEveryWinnersConfigLoads(t *testing.T) {
	if testing.Short() {
		t.Skip("saves 2,000 runs")
	}
	w := write(t, manyWorlds(t))
	files := strings.Fields(w.column("winners", "Config"))
	for _, file := range files {
		must(configs.Parse(file, []byte(w.file(file)), nil))(t)
	}
	if len(files) != 199 { // of 200 winners, all but the one for all worlds
		t.Errorf("%d configs", len(files))
	}
}

func TestSizeIsBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("saves 1,000 runs")
	}
	field := "env: {generate: {family: rooms, size: 127}}\nsteps: 1000\nseeds: 2\nagent: {algo: " +
		"q_learning}\nsweep: {agent.epsilon: [0.1, 0.2, 0.3]}"
	for name, study := range map[string]*results.Study{"1,000 runs": thousandRuns(t), "a large map": train(t, field)} {
		if size := len(write(t, study).html); size > 10e6 {
			t.Errorf("the report of %s has %d bytes", name, size)
		}
	}
}

// BenchmarkWrite does all that `gridtruth report` does.
func BenchmarkWrite(b *testing.B) {
	const short = "steps: 100\neval_every: 50\nagent: {algo: q_learning}\n" +
		"sweep: {env.name: [frozenlake-4x4, russell-norvig]}\n"
	const trials = "seeds: 1\nsearch: {trials: 10000, agent.learning_rate: log 0.01 to 1, agent.epsilon: 0.05 to 1}"
	for name, study := range map[string]func() *results.Study{
		"one run": func() *results.Study {
			return train(b, "env: {name: frozenlake-8x8}\nsteps: 20480\nagent: {algo: ppo}")
		},
		"1,000 runs":                 func() *results.Study { return thousandRuns(b) },
		"1,001 worlds":               func() *results.Study { return manyWorlds(b) },
		"20,000 runs of many seeds":  func() *results.Study { return train(b, short+"seeds: 10000") },
		"20,000 runs of many trials": func() *results.Study { return train(b, short+trials) },
		"6,000 bandit runs": func() *results.Study {
			return train(b, "env: {name: bandit-10}\nsteps: 1000\nseeds: 2000\nagent: {algo: "+
				"epsilon_greedy}\nsweep: {agent.epsilon: [0, 0.01, 0.1]}")
		},
	} {
		b.Run(name, func(b *testing.B) {
			dir := study().Dir
			for b.Loop() {
				saved := must(results.Read(dir))(b)
				if err := saved.WriteSummary(b.Context()); err != nil {
					b.Fatal(err)
				}
				must(report.Write(b.Context(), dir, saved))(b)
			}
		})
	}
}
