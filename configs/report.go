package configs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/agent"
)

// Report is the `report:` section. It never changes a run.
type Report struct {
	RankBy    string  `yaml:"rank_by" doc:"The final metric that ranks settings; by default the one that suits the algorithm"`
	Solved    float64 `yaml:"solved" doc:"A run is solved if its final exact/gap is at most this share of the optimum's magnitude"`
	Collapsed float64 `yaml:"collapsed" doc:"A run has collapsed if it diverged, or gave back at least this share of its best gain in value or in success"`
}

// DefaultReport returns the section's defaults.
func DefaultReport() Report { return Report{Solved: 0.1, Collapsed: 0.5} }

func (r Report) check() error {
	switch {
	case r.Solved < 0 || r.Solved > 1:
		return fmt.Errorf("solved is a share from 0 to 1, not %v", r.Solved)
	case r.Collapsed <= 0 || r.Collapsed > 1:
		return fmt.Errorf("collapsed is a share above 0 and at most 1, not %v", r.Collapsed)
	}
	return nil
}

// metrics are the columns that metrics.csv can have with the built-in algorithms.
var metrics = strings.Fields(`
	exact/behavior_value exact/best_arm exact/gap exact/gradient_cosine exact/greedy_value exact/improvement exact/kl_max
	exact/kl_mean exact/length exact/model_error exact/model_error_max exact/predicted_improvement exact/ratio_max
	exact/regret exact/return exact/reward_error exact/success exact/test_gap exact/test_success exact/test_value
	exact/value exact/value_error exact/value_error_max rollout/ep_len_mean rollout/ep_rew_mean rollout/episodes
	rollout/exploration_rate train/approx_kl train/backtracks train/cg_residual train/clip_fraction train/clip_range
	train/clip_range_vf train/entropy_loss train/explained_variance train/grad_clip_fraction train/grad_norm
	train/is_line_search_success train/kl_divergence_loss train/learning_rate train/loss train/n_updates
	train/planning_sweeps train/policy_gradient_loss train/policy_loss train/policy_objective train/skipped_updates
	train/step_fisher_norm train/step_norm train/target_kl train/value_loss`)

// checkRankBy refuses a metric that no run can have. A program's own algorithm may log any name outside exact/.
func (r Report) checkRankBy(variants []*variant) error {
	ownAlgorithm := slices.ContainsFunc(variants, func(v *variant) bool {
		return slices.ContainsFunc(v.algorithms, func(a agent.Algorithm) bool {
			return settingsType(a).PkgPath() != reflect.TypeFor[agent.Task]().PkgPath()
		})
	})
	if r.RankBy == "" || slices.Contains(metrics, r.RankBy) || ownAlgorithm && !strings.HasPrefix(r.RankBy, "exact/") {
		return nil
	}
	name := r.RankBy
	if !strings.Contains(name, "/") {
		name = "exact/" + name
	}
	return fmt.Errorf("unknown metric %q; the nearest is %s", brief(r.RankBy), nearest(name, metrics))
}
