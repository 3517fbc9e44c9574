package results

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/gridtruth/gridtruth/env"
)

const (
	lockFile      = "gridtruth.lock"
	lockRetryTime = 20 * time.Millisecond
)

// Manifest marks a folder as a study's and lists the runs that belong there.
type Manifest struct {
	Name         string      `json:"name"`
	Hash         string      `json:"hash"` // of the latest config, without seeds and sweep values
	Groups       []GroupPlan `json:"groups"`
	Confirmation []GroupPlan `json:"confirmation,omitempty"`
	// Configs holds config.yaml, then its earlier versions that define groups which it does not.
	Configs []string `json:"configs"`
}

// GroupPlan is what the manifest says of a group.
type GroupPlan struct {
	Variant   string    `json:"variant"`
	Settings  []Setting `json:"settings"`
	Algorithm string    `json:"algorithm"`
	Dir       string    `json:"dir"`    // relative to the study's folder, with forward slashes
	Config    int       `json:"config"` // the index in Configs of one that defines the group
	// Description has every resolved key that a run's result depends on, but for the seed.
	Description  map[string]string `json:"description"`
	Seeds        []uint64          `json:"seeds"`                   // that the latest command asked for
	EarlierSeeds []uint64          `json:"earlier_seeds,omitempty"` // that only earlier ones did, ascending
}

// Identity is equal for two groups that are one variant's and give the same runs.
func (g *GroupPlan) Identity() string { return fmt.Sprintf("%q %q", g.Variant, g.Description) }

// ReadManifest returns an error that is fs.ErrNotExist if dir holds no study.
func ReadManifest(dir string) (*Manifest, error) {
	path := filepath.Join(dir, ManifestFile)
	manifest := &Manifest{}
	if err := readSealed(path, manifest); err != nil {
		return nil, err
	}
	if len(manifest.Configs) == 0 {
		return nil, &DamageError{path, "it holds no config"}
	}
	for _, group := range slices.Concat(manifest.Groups, manifest.Confirmation) {
		if !filepath.IsLocal(group.Dir) || group.Config < 0 || group.Config >= len(manifest.Configs) {
			return nil, &DamageError{path, "it points outside its folder"}
		}
	}
	return manifest, nil
}

// Write replaces the folder's manifest. The caller holds the folder's lock.
func (m *Manifest) Write(dir string) error {
	sealed, err := seal(m)
	if err != nil {
		return err
	}
	return WriteFile(filepath.Join(dir, ManifestFile), sealed)
}

// Claim makes dir a study's folder, unless it holds something else.
func Claim(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return &env.InputError{File: dir, Cause: "is a file, and results need a folder"}
	}
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return fmt.Errorf("cannot create the results folder: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	// Asked after the listing, since another process may be starting the same study.
	if _, err := os.Stat(filepath.Join(dir, ManifestFile)); !errors.Is(err, fs.ErrNotExist) {
		// Someone's own gridtruth.json reads as a damaged one, but has no lock file beside it.
		if _, err := os.Stat(filepath.Join(dir, lockFile)); err == nil {
			return nil
		}
		var damage *DamageError
		if _, err := ReadManifest(dir); !errors.As(err, &damage) {
			return err
		}
	}
	for _, entry := range entries {
		if !slices.Contains([]string{lockFile, ManifestFile + partSuffix, ".DS_Store"}, entry.Name()) {
			return &env.InputError{File: dir, Cause: fmt.Sprintf("holds %s and is not a gridtruth results folder: choose a new or empty one with --out", entry.Name())}
		}
	}
	return nil
}

// Locked calls write while no other process changes the files at the top of a study's folder.
func Locked(ctx context.Context, dir string, write func() error) error {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(fileMode))
	if _, err := lock.TryLockContext(ctx, lockRetryTime); err != nil {
		return fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	return errors.Join(write(), lock.Unlock())
}
