package experiments

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

// confirm runs the best setting of each sweep again on the reserved seeds. The score that made
// a setting the winner flatters it, and these runs had no part in the choice.
func (t *trainer) confirm(ctx context.Context, study *configs.Study) error {
	saved, err := results.Read(t.Dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(saved.Runs(), func(run *results.Run) bool { return !run.Status.Finished() }) {
		t.Log.Warn().Msg("the confirmation waits until every run of the sweep has its result")
		return nil
	}
	saved.Adopt(study)
	groups, err := saved.Configs()
	if err != nil {
		return err
	}
	objective := func(group *results.Group) string {
		return group.Objective(study.Report.RankBy, groups[group].World.Bandit)
	}
	var plans []results.GroupPlan
	var winners []*configs.Group
	for _, rivals := range contests(saved.Groups, objective) {
		finals, seeds := make([][]stats.Final, len(rivals)), study.Confirm
		for i, rival := range rivals {
			finals[i], seeds = rival.Finals(), without(seeds, rival.EarlierSeeds)
		}
		winner := rivals[stats.Rank(finals, objective(rivals[0]))[0]]
		plan := winner.GroupPlan
		plan.Dir, plan.Seeds, plan.EarlierSeeds = path.Join("confirmation", path.Base(plan.Dir)), seeds, nil
		plans, winners = append(plans, plan), append(winners, groups[winner])
		t.Log.Info().Str("group", plan.Label()).Int("seeds", len(seeds)).Msgf("confirming the best of %d settings by %s", len(rivals), objective(rivals[0]))
	}
	if len(plans) == 0 {
		t.Log.Warn().Msg("nothing to confirm: no variant has two settings on one world")
	}
	err = results.Locked(ctx, t.Dir, func() error {
		manifest, err := results.ReadManifest(t.Dir)
		if err != nil {
			return err
		}
		if manifest.Configs[0] != string(study.Portable) {
			return fmt.Errorf("another command has changed the study in %s: run this one again to confirm its winners", t.Dir)
		}
		manifest.Confirmation = plans
		return manifest.Write(t.Dir)
	})
	if err != nil {
		return err
	}
	return t.runAll(ctx, winners, plans)
}

// contests returns the sets of two or more groups that share a variant, a task and an objective.
func contests(groups []*results.Group, objective func(*results.Group) string) [][]*results.Group {
	var sets [][]*results.Group
	index := map[string]int{}
	for _, group := range groups {
		problem := maps.Clone(group.Description)
		maps.DeleteFunc(problem, func(key, _ string) bool { return !results.DefinesTask(key) })
		key := fmt.Sprintf("%q %q %q", group.Variant, problem, objective(group))
		if _, known := index[key]; !known {
			index[key], sets = len(sets), append(sets, nil)
		}
		sets[index[key]] = append(sets[index[key]], group)
	}
	return slices.DeleteFunc(sets, func(set []*results.Group) bool { return len(set) < 2 })
}
