package experiments

import "testing"

// BenchmarkSmallRuns times a study of 1,000 short bandit runs, which is mostly scoring and files.
func BenchmarkSmallRuns(b *testing.B) {
	study := parse(b, "{env: {name: bandit-10}, steps: 1000, seeds: 1000, agent: {algo: epsilon_greedy}}")
	for b.Loop() {
		_, err := Train(b.Context(), study, Options{Dir: b.TempDir()})
		check(b, err)
	}
}
