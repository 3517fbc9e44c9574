package experiments

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// resultsDir holds the studies that were given no folder.
const resultsDir = "results"

// Load is configs.Load for training into dir or, if that is empty, into the default folder, which
// it returns. A folder that an earlier version began keeps that version's defaults and meanings,
// also where today's would refuse the config.
func Load(source string, overrides []string, dir string) (*configs.Study, string, error) {
	return loadBy(configs.LoadToRun, source, overrides, dir)
}

// LoadToSubmit is Load for a study that other machines will train, so this one need not have the memory.
func LoadToSubmit(source string, overrides []string, dir string) (*configs.Study, string, error) {
	return loadBy(configs.Load, source, overrides, dir)
}

func loadBy(
	load func(string, []string) (*configs.Study, error), source string, overrides []string, dir string,
) (*configs.Study, string, error) {
	study, err := load(source, overrides)
	if err != nil {
		return loadEarlier(source, overrides, dir, err)
	}
	if dir == "" {
		dir = DefaultDir(study)
	}
	if manifest, unread := results.ReadManifest(dir); unread == nil { // else Prepare says why
		study, err = asFolderReads(study, dir, manifest)
	}
	return study, dir, err
}

// loadEarlier returns refusal, unless the config continues a folder of an earlier version.
func loadEarlier(source string, overrides []string, dir string, refusal error) (*configs.Study, string, error) {
	folders := []string{dir}
	if dir == "" {
		folders, _ = filepath.Glob(filepath.Join(resultsDir, "*")) // the pattern is valid
	}
	for version := configs.Version - 1; version > 0; version-- {
		began := func(dir string) bool {
			manifest, err := results.ReadManifest(dir)
			return err == nil && manifest.Version == version
		}
		if !slices.ContainsFunc(folders, began) {
			continue
		}
		study, err := configs.Load(source, append(slices.Clone(overrides), fmt.Sprintf("version=%d", version)))
		if err != nil {
			continue
		}
		if dir := cmp.Or(dir, DefaultDir(study)); began(dir) {
			return study, dir, nil
		}
	}
	return nil, "", refusal
}

// DefaultDir names a study's folder from its name and content. Seeds and sweep values are left
// out, so a study that grows stays where it is. So does one that an earlier release named.
func DefaultDir(study *configs.Study) string {
	stem := filepath.Join(resultsDir, results.Slug(study.Name)+"-")
	dir := fmt.Sprintf("%s%.8s", stem, study.Hash)
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	readings := map[int]*configs.Study{}
	namesakes, _ := filepath.Glob(stem + strings.Repeat("[0-9a-f]", 8)) // a slug has no special character
	for _, other := range namesakes {
		manifest, err := results.ReadManifest(other)
		if err != nil || study.Pinned && manifest.Version > study.Version {
			continue
		}
		if _, tried := readings[manifest.Version]; !tried {
			readings[manifest.Version], _ = study.AsOf(manifest.Version)
		}
		reading := readings[manifest.Version]
		if reading == nil || study.Pinned && !study.SameRuns(reading) || !resembles(manifest, reading) {
			continue
		}
		if manifest.Hash == reading.Hash {
			return other
		}
		if stored, err := manifest.Config(other); err == nil && stored.Hash == reading.Hash {
			return other
		}
	}
	return dir
}

// resembles is a quick test, which builds no world, of whether a folder could be the study's.
func resembles(manifest *results.Manifest, study *configs.Study) bool {
	return len(manifest.Groups) > 0 && slices.ContainsFunc(study.Groups, func(group *configs.Group) bool {
		first := &manifest.Groups[0]
		var added []string
		for key := range group.Description {
			if _, had := first.Description[key]; !had {
				added = append(added, key)
			}
		}
		swept := len(first.Settings) > 0 // then any default may differ
		return group.Variant == first.Variant &&
			(swept || difference(first.Description, group.Description, added) == "")
	})
}

// asFolderReads returns the study with the defaults and meanings that a folder's runs have. A folder
// that no change since its version touches moves on to the study's.
func asFolderReads(study *configs.Study, dir string, manifest *results.Manifest) (*configs.Study, error) {
	if manifest.Version == study.Version {
		return study, nil
	}
	earlier, err := study.AsOf(manifest.Version)
	if manifest.Version < study.Version && manifest.ReadsAlike(dir, study.Version) {
		manifest.Restate(dir, study)
		if hadMeaning := err == nil; !hadMeaning || continued(manifest, study) >= continued(manifest, earlier) {
			return study, nil
		}
	}
	if err == nil && study.Pinned && !study.SameRuns(earlier) {
		err = &env.InputError{File: dir, Cause: fmt.Sprintf("holds runs with the defaults and meanings of version %d, "+
			"and the config has those of version %d. Choose another --out", manifest.Version, study.Version)}
	}
	return earlier, err
}

// continued counts the study's groups that a folder already has.
func continued(manifest *results.Manifest, study *configs.Study) (count int) {
	has := map[string]bool{}
	for _, plan := range manifest.Groups {
		has[plan.Identity()] = true
	}
	for _, group := range study.Groups {
		if plan := newPlan(group, nil); has[plan.Identity()] {
			count++
		}
	}
	return count
}
