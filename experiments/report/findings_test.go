package report_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/experiments/results"
)

func twoVariants(seeds int) string {
	return fmt.Sprintf("seeds: %d\nagent: {algo: ppo}\nvariants: {a: {}, b: {agent: {clip_range: 0.1}}}", seeds)
}

// bLeadsBy gives scores that vary far more by seed than by variant, so only a paired test sees the lead.
func bLeadsBy(lead func(seed uint64) float64) func(*results.GroupPlan, uint64) []float64 {
	return func(group *results.GroupPlan, seed uint64) []float64 {
		score := 0.3 + 0.05*float64(seed)
		if group.Variant == "b" {
			score += lead(seed)
		}
		return []float64{0, score}
	}
}

func steady(seed uint64) float64 { return 0.01 + 0.001*float64(seed%3) }

func TestAVerdictNeedsAnIntervalOffZero(t *testing.T) {
	clearly := write(t, invent(t, twoVariants(10), bLeadsBy(steady)))
	clearly.says("b ends with higher true value than a: 0.536 against 0.525")
	clearly.hasColumn("ranking", "Setting", "b a")
	clearly.hasColumn("differences", "probability_of_improvement", "0.55")

	mixed := write(t, invent(t, twoVariants(10), bLeadsBy(func(seed uint64) float64 {
		return 0.02 * (float64(seed%2) - 0.45)
	})))
	mixed.says("no clear difference in final true value")
	mixed.omits("ends with higher")

	rounding := write(t, invent(t, twoVariants(10), bLeadsBy(func(uint64) float64 { return 1e-12 })))
	rounding.says("no clear difference in final true value")
}

func TestNoVerdictBelowFiveSeeds(t *testing.T) {
	four := write(t, invent(t, twoVariants(4), bLeadsBy(steady)))
	four.says("No verdict on b against a: they share 4 seeds")
	four.omits("ends with higher", "clear difference", "more seeds than")
	write(t, invent(t, twoVariants(5), bLeadsBy(steady))).says("b ends with higher")
}

func TestStabilityLeadsWithCollapsesThatTheIQMHides(t *testing.T) {
	w := write(t, invent(t, twoVariants(40), func(group *results.GroupPlan, seed uint64) []float64 {
		switch {
		case group.Variant == "a" && seed < 10:
			return []float64{0, 0.95, 0.1}
		case seed == 39:
			return []float64{0.001, 0.004, 0.002} // gives back most of a gain that is only jitter
		}
		return []float64{0, 0.9, 0.95}
	}))
	_, finding, _ := strings.Cut(w.terminal, "Finding: frozenlake-4x4 - ")
	if want := "b solved 39 of 40 seeds [87%, 99.6%], collapsed on 0 [0%, 9%] and stalled on 1; a " +
		"solved 29 of 40"; !strings.HasPrefix(finding, want) {
		t.Errorf("the finding does not open with %q:\n%s", want, finding)
	}
	w.says("b collapses less often than a: 0% against 25%", "no clear difference in final true value")
	w.hasColumn("stability", "never_solved", "1 1")
}

func TestWorstUpdatesGetAVerdictOfTheirOwn(t *testing.T) {
	w := write(t, train(t, `
env: {name: frozenlake-4x4}
steps: 8192
eval_every: update
seeds: 8
confirm: 8
agent: {algo: ppo, n_steps: 128, hidden: []}
variants:
  bold: {sweep: {agent.learning_rate: [0.05, 0.1]}}
  timid: {sweep: {agent.learning_rate: [1e-5, 1e-4]}}`))
	w.says("- On the reserved seeds: bold", "timid (learning_rate=0.0001) loses less value in its worst drop than bold")
}

func TestEachVariantsWinnerIsSetAgainstItsLast(t *testing.T) {
	w := write(t, invent(t, twoVariants(10)+"\nsweep: {agent.learning_rate: [0.1, 0.2, 0.3]}",
		func(group *results.GroupPlan, seed uint64) []float64 {
			if group.Variant == "a" && group.Settings[0].Value == "0.3" {
				return []float64{0, 0.5 - steady(seed)}
			}
			return []float64{0, 0.5}
		}))
	w.says("ahead of the last, a (learning_rate=0.3): 0.500 against 0.489")
	w.omits("ahead of the last, b")
}

func TestARateAndARadiusAreNotRivalSchedules(t *testing.T) {
	const config = "variants: {a: {agent: {algo: trpo}}, b: {agent: {algo: ppo, learning_rate: linear 1e-3 to 0}}"
	for rest, want := range map[string]bool{"}": false, ", c: {agent: {algo: ppo}}}": true} {
		if got := strings.Contains(write(t, invent(t, config+rest, bLeadsBy(steady))).html,
			"Step-size schedules"); got != want {
			t.Errorf("%s: a section on schedules is %t, want %t", config+rest, got, want)
		}
	}
}

func TestRoundingIsNotShownAsAnIntervalsEnd(t *testing.T) {
	w := write(t, invent(t, twoVariants(10), bLeadsBy(func(seed uint64) float64 {
		if seed >= 7 {
			return 0.1
		}
		return -1e-13
	})))
	w.says("a difference of 0.0167 [")
	w.omits("e−1")
}

func TestDivergedAndEndlessRunsRankLastAndAreCounted(t *testing.T) {
	w := write(t, invent(t, "seeds: 5\nagent: {algo: ppo}\nsweep: {agent.clip_range: [0.1, 0.2, 0.3]}",
		func(group *results.GroupPlan, seed uint64) []float64 {
			switch setting := group.Settings[0].Value; {
			case setting == "0.1" && seed < 2:
				return []float64{0, 1, math.NaN()}
			case setting == "0.2" && seed == 0:
				return []float64{0, 1, math.Inf(-1)}
			case setting == "0.3":
				return []float64{0, 0.25, 0.25}
			}
			return []float64{0, 1, 1}
		}))
	w.hasColumn("ranking", "exact/value", "1 0.25 -inf")
	w.hasColumn("ranking", "exact/value_mean", "-inf 0.25 -inf")
	w.hasColumn("ranking", "seeds", "5 5 5")
	w.hasColumn("ranking", "diverged", "0 0 2")
	w.hasColumn("ranking", "infinite", "1 0 0")
	w.hasColumn("ranking", "collapsed", "0.2 0 0.4")
	w.says("2 runs diverged: ppo (clip_range=0.1) on seeds 0 and 1", "the weights overflowed",
		"1 run ended with a policy worth −∞", "This winner is unconfirmed")
}

func TestPartialStudySaysWhatIsMissing(t *testing.T) {
	w := write(t, invent(t, twoVariants(6), func(group *results.GroupPlan, seed uint64) []float64 {
		if group.Variant == "a" && seed == 1 || group.Variant == "b" && seed == 4 {
			return nil
		}
		return bLeadsBy(steady)(group, seed)
	}))
	w.says("partial, with 2 of 12 runs missing", "2 runs did not finish: a on seed 1; b on seed 4",
		"they share 4 seeds")
	w.hasColumn("ranking", "missing", "1 1")

	write(t, invent(t, twoVariants(2), func(*results.GroupPlan, uint64) []float64 {
		return nil
	})).says("4 of 4 runs missing", "No run has finished")
}

func TestOnlyLikeIsComparedWithLike(t *testing.T) {
	w := write(t, invent(t, "seeds: 6\nagent: {algo: ppo}\nvariants: {a: {gamma: 0.9}, b: {gamma: 0.99}}",
		bLeadsBy(steady)))
	w.says("Finding: frozenlake-4x4 gamma=0.9 -", "Finding: frozenlake-4x4 gamma=0.99 -")
	w.omits("against")

	early, late := invent(t, "seeds: 6\nagent: {algo: ppo}", bLeadsBy(steady)),
		invent(t, "seeds: [5, 6, 7, 8, 9, 10]\nsteps: 50000\nagent: {algo: ppo}", bLeadsBy(steady))
	write(t, early, late).says("they share 1 seed,", "different numbers of steps (100,000 and 50,000)")
}

func TestConfirmedWinnerQuotesItsFreshSeeds(t *testing.T) {
	study := train(t, "env: {name: random-walk}\nsteps: 2000\nseeds: 5\nconfirm: 6\nagent: {algo: "+
		"td0}\nsweep: {agent.learning_rate: [1/n^2, 0.05]}")
	w := write(t, study)
	w.says("td0 (learning_rate=0.05) ranks first of 2 settings", "Run again on 6 reserved seeds")
	w.omits("unconfirmed")
	summary := study.Summary()
	w.hasColumn("confirmation", "exact/value_error_high",
		fmt.Sprint(summary.Confirmation.Groups[0].Metrics["exact/value_error"].High))
	w.hasColumn("ranking", "exact/value_error_low", fmt.Sprint(summary.Groups[1].Metrics["exact/value_error"].Low,
		summary.Groups[0].Metrics["exact/value_error"].Low))
}

func TestFlagsRunsThatNeverSawARewardOrAGoal(t *testing.T) {
	const corridor = "steps: 200\nagent: {algo: q_learning}\nenv: {map: [S......G], max_steps: 3"
	write(t, train(t, corridor+"}")).says("1 run never saw a reward")
	costly := write(t, train(t, corridor+", step_reward: -1}"))
	costly.says("1 run never reached a goal", "reaches a goal in 0% of episodes")
	costly.omits("never saw a reward")
}

func TestOptimumIsAnUpperBoundWhereStatesLookAlike(t *testing.T) {
	const rest = "steps: 200\nagent: {algo: q_learning}\n"
	write(t, train(t, rest+"env: {name: short-corridor}")).says("is an upper bound")
	write(t, train(t, rest+"env: {name: frozenlake-4x4}")).omits("upper bound")
}

func TestAMeanOfFewSeedsSaysWhatItsIntervalCannotKnow(t *testing.T) {
	const warning = "the intervals of mean regret are too narrow if rare runs lie far from the rest"
	bandit := func(seeds string) written {
		return write(t, train(t, "env: {name: bandit-10}\nagent: epsilon_greedy\nsteps: 20\nseeds: "+seeds))
	}
	few, many := bandit("10"), bandit("100")
	few.says("With 10 seeds, "+warning, "a run that comes 1 time in 10,")
	many.omits(warning)
	many.captions(true, "That of a mean is right less often where rare runs lie far from the rest")
	bandit("4").omits(warning) // which has no intervals
}
