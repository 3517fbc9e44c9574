package stats

import (
	"flag"
	"math/rand/v2"
	"testing"
)

var (
	coverageStudies = flag.Int("studies", 200, "simulated studies for each case of TestCoverage")
	coverageSeeds   = flag.Int("seeds", 20, "seeds in each of those studies")
)

// scores draws two paired samples. Half of a healthy run's variance is its seed's, and so
// shared; a collapse strikes each side on its own.
func scores(random *rand.Rand, n int, collapseA, collapseB float64) (a, b []float64) {
	for range n {
		shared := random.NormFloat64()
		score := func(mean, collapse float64) float64 {
			if random.Float64() < collapse {
				return 0.05 + 0.03*random.NormFloat64()
			}
			return mean + 0.04*(shared+random.NormFloat64())
		}
		a, b = append(a, score(0.85, collapseA)), append(b, score(0.8, collapseB))
	}
	return a, b
}

func TestCoverage(t *testing.T) {
	for _, c := range []struct {
		name                 string
		collapseA, collapseB float64
	}{{"no collapses", 0, 0}, {"10% of one side", 0.1, 0}, {"30% of one side", 0.3, 0}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, 2))
			allA, allB := scores(random, 400_000, c.collapseA, c.collapseB)
			trueIQM := IQM(allA)
			trueDifference := trueIQM - IQM(allB)
			covered := func(truth float64, estimates ...Estimate) (share float64) {
				for _, e := range estimates {
					if e.Low <= truth && truth <= e.High {
						share += 1 / float64(*coverageStudies)
					}
				}
				return share
			}
			var samples [][]float64
			var differences []Estimate
			for range *coverageStudies {
				a, b := scores(random, *coverageSeeds, c.collapseA, c.collapseB)
				samples, differences = append(samples, a), append(differences, comparePair(ByIQM, a, b))
			}
			iqm, difference := covered(trueIQM, ByIQM.Intervals(samples)...), covered(trueDifference, differences...)
			mean := covered(Mean(allA), ByMean.Intervals(samples)...)
			share := covered(Mean(allA), ShareIntervals(samples, ByMean.Intervals)...)
			t.Logf("| %d | %s | %.0f%% | %.0f%% | %.0f%% | %.0f%% |",
				*coverageSeeds, c.name, 100*iqm, 100*difference, 100*share, 100*mean)
			if lowest := min(iqm, difference, share); lowest < 0.9 {
				t.Errorf("a 95%% interval covers the truth in only %.1f%% of studies", 100*lowest)
			}
		})
	}
}

// The report says that a mean's interval misses the runs that its seeds did not show, and that more seeds mend it.
func TestAMeansIntervalKnowsOnlyTheRunsItSaw(t *testing.T) {
	const studies, usual, stuck = 600, 50.0, 1000.0 // regrets
	for _, c := range []struct {
		seeds       int
		rate        float64 // of runs that hold to a wrong arm
		least, most float64
	}{
		{5, 0, 0.9, 1}, {10, 0, 0.9, 1},
		{5, 1.0 / 5, 0.58, 0.72}, {10, 1.0 / 10, 0.58, 0.72}, {50, 1.0 / 50, 0.58, 0.72},
		{100, 1.0 / 10, 0.9, 1},
	} {
		random, samples := rand.New(rand.NewPCG(3, 4)), make([][]float64, studies)
		for i := range samples {
			for range c.seeds {
				regret := usual + 10*random.NormFloat64()
				if random.Float64() < c.rate {
					regret += stuck
				}
				samples[i] = append(samples[i], regret)
			}
		}
		truth, hits := usual+c.rate*stuck, 0.0
		for _, e := range ByMean.RoughIntervals(samples) {
			if e.Low <= truth && truth <= e.High {
				hits += 1.0 / studies
			}
		}
		t.Logf("%d seeds, %.0f%% of runs stuck: %.0f%% covered", c.seeds, 100*c.rate, 100*hits)
		if hits < c.least || hits > c.most {
			t.Errorf("that is not from %g to %g", c.least, c.most)
		}
	}
}
