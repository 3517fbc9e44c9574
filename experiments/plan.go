package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// DefaultDir names a study's folder from its name and content. Seeds and sweep values are left
// out, so a study that grows stays where it is.
func DefaultDir(study *configs.Study) string {
	return filepath.Join("results", fmt.Sprintf("%s-%.8s", results.Slug(study.Name), study.Hash))
}

// Prepare makes dir the study's folder, or adds the study's new runs to it, and trains nothing.
// It refuses a folder that holds something else or a config that differs. The manifest's first
// groups are the study's, in order; groups that only earlier commands asked for follow.
func Prepare(ctx context.Context, study *configs.Study, dir string, log zerolog.Logger) (manifest *results.Manifest, err error) {
	if err := results.Claim(dir); err != nil {
		return nil, err
	}
	err = results.Locked(ctx, dir, func() error {
		old, err := results.ReadManifest(dir)
		var damage *results.DamageError
		switch {
		case errors.As(err, &damage):
			// Each run knows its own config, so none can be taken for another's.
			if saved, err := configs.Load(filepath.Join(dir, results.ConfigFile), nil); err == nil && saved.Hash != study.Hash {
				return &env.InputError{File: dir, Cause: fmt.Sprintf("%v. Train the folder's own %s into it first, or choose another --out", damage, results.ConfigFile)}
			}
			log.Warn().Msgf("%v; rebuilding it from the config", damage)
			fallthrough
		case errors.Is(err, fs.ErrNotExist):
			old = &results.Manifest{}
		case err != nil:
			return err
		}
		if manifest, err = extend(old, study); err != nil {
			return &env.InputError{File: dir, Cause: fmt.Sprintf("holds runs of another config, which are kept as they are: %v. Choose another --out", err)}
		}
		if err := manifest.Write(dir); err != nil { // first, since it marks the folder as ours
			return err
		}
		for name, data := range study.Files {
			file := filepath.Join(dir, filepath.FromSlash(name))
			if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
				return err
			}
			if err := results.WriteFile(file, data); err != nil {
				return err
			}
		}
		return results.WriteFile(filepath.Join(dir, results.ConfigFile), study.Portable)
	})
	return manifest, err
}

// extend returns the manifest of a folder that holds old's runs and the study's. The error is
// the difference that keeps them apart.
func extend(old *results.Manifest, study *configs.Study) (*results.Manifest, error) {
	manifest := &results.Manifest{Name: study.Name, Hash: study.Hash, Configs: []string{string(study.Portable)}}
	for _, group := range study.Groups {
		plan := results.GroupPlan{Variant: group.Variant, Algorithm: group.Algorithm.Name, Description: group.Description, Seeds: study.Seeds}
		for _, setting := range group.Settings {
			plan.Settings = append(plan.Settings, results.Setting{Key: setting.Key, Value: setting.Value, JSON: setting.JSON})
		}
		manifest.Groups = append(manifest.Groups, plan)
	}
	earlier := slices.Clone(old.Groups)
	swept := sweptKeys(slices.Concat(manifest.Groups, earlier))
	if old.Hash != study.Hash && len(earlier) > 0 {
		if err := checkRelated(earlier, manifest.Groups, swept); err != nil {
			return nil, err
		}
	}

	byName, byDescription := map[string]int{}, map[string]int{}
	for i := range earlier {
		addSwept(&earlier[i], swept)
		byName[earlier[i].FolderName()], byDescription[earlier[i].Identity()] = i, i
	}
	taken := make([]bool, len(earlier))
	for i := range manifest.Groups {
		plan := &manifest.Groups[i]
		addSwept(plan, swept)
		plan.Dir = path.Join("runs", plan.FolderName())
		at, found := byName[plan.FolderName()]
		if found {
			if changes := difference(earlier[at].Description, plan.Description, nil); changes != "" {
				return nil, errors.New(changes)
			}
		} else {
			at, found = byDescription[plan.Identity()]
		}
		if found && !taken[at] {
			taken[at] = true
			plan.Dir, plan.EarlierSeeds = earlier[at].Dir, seedsBeyond(&earlier[at], plan.Seeds)
		}
	}
	for i, plan := range earlier {
		if taken[i] {
			continue
		}
		if !slices.Contains(manifest.Configs, old.Configs[plan.Config]) {
			manifest.Configs = append(manifest.Configs, old.Configs[plan.Config])
		}
		plan.Config = slices.Index(manifest.Configs, old.Configs[plan.Config])
		plan.Seeds, plan.EarlierSeeds = nil, seedsBeyond(&plan, nil)
		manifest.Groups = append(manifest.Groups, plan)
	}
	if reflect.DeepEqual(old.Configs, manifest.Configs) { // else the winners may change
		manifest.Confirmation = old.Confirmation
	}
	return manifest, nil
}

// sweptKeys returns, by variant, the keys that any of its groups sweeps.
func sweptKeys(plans []results.GroupPlan) map[string][]string {
	swept := map[string][]string{}
	for _, plan := range plans {
		for _, setting := range plan.Settings {
			if !slices.Contains(swept[plan.Variant], setting.Key) {
				swept[plan.Variant] = append(swept[plan.Variant], setting.Key)
			}
		}
	}
	return swept
}

// addSwept gives a group its value of each key that only another command swept, so that its
// label tells it from that command's groups.
func addSwept(plan *results.GroupPlan, swept map[string][]string) {
	for _, key := range swept[plan.Variant] {
		_, has := results.Settings(plan.Settings).Value(key)
		if value, applies := plan.Description[key]; applies && !has {
			plan.Settings = append(slices.Clip(plan.Settings), results.NewSetting(key, value))
		}
	}
}

// checkRelated returns nil if the fresh groups continue the earlier ones: they share a variant,
// and in each shared variant two groups differ in swept keys alone.
func checkRelated(earlier, fresh []results.GroupPlan, swept map[string][]string) error {
	changes := map[string]string{} // by shared variant: its smallest difference
	for _, plan := range fresh {
		for _, before := range earlier {
			least, known := changes[plan.Variant]
			if known && least == "" {
				break
			}
			if before.Variant != plan.Variant {
				continue
			}
			if found := difference(before.Description, plan.Description, swept[plan.Variant]); !known || len(found) < len(least) {
				changes[plan.Variant] = found
			}
		}
	}
	if len(changes) == 0 {
		variants := fmt.Sprintf("variant %q is now %q", earlier[0].Variant, fresh[0].Variant)
		return errors.New(strings.TrimSuffix(variants+"; "+difference(earlier[0].Description, fresh[0].Description, nil), "; "))
	}
	for _, variant := range slices.Sorted(maps.Keys(changes)) {
		if changes[variant] != "" {
			return errors.New(strings.TrimPrefix(variant+": "+changes[variant], ": "))
		}
	}
	return nil
}

// difference lists the keys whose values differ, but for the ignored ones and those below them.
func difference(before, now map[string]string, ignored []string) string {
	const most = 8
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(now))
	slices.Sort(keys)
	var changes []string
	for _, key := range slices.Compact(keys) {
		if before[key] != now[key] && !slices.ContainsFunc(ignored, func(swept string) bool { return strings.HasPrefix(key+".", swept+".") }) {
			changes = append(changes, fmt.Sprintf("%s was %s and is now %s", key, cmp.Or(before[key], "unset"), cmp.Or(now[key], "unset")))
		}
	}
	if len(changes) > most {
		changes = append(changes[:most], fmt.Sprintf("and %d more", len(changes)-most))
	}
	return strings.Join(changes, "; ")
}

// seedsBeyond returns, ascending, the group's seeds of any command that are not among asked.
func seedsBeyond(plan *results.GroupPlan, asked []uint64) []uint64 {
	return without(slices.Sorted(slices.Values(slices.Concat(plan.Seeds, plan.EarlierSeeds))), asked)
}

// without returns a copy of seeds that lacks the unwanted ones.
func without(seeds, unwanted []uint64) []uint64 {
	unwanted = slices.Sorted(slices.Values(unwanted))
	return slices.DeleteFunc(slices.Clone(seeds), func(seed uint64) bool {
		_, found := slices.BinarySearch(unwanted, seed)
		return found
	})
}
