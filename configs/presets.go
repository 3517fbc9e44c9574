package configs

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
)

//go:embed presets/*.yaml
var presetFiles embed.FS

// Preset is a config built into the program.
type Preset struct {
	Name    string
	Summary string // its first line, which is a comment
	Text    string
}

// Presets returns the built-in configs, by name.
func Presets() []Preset {
	var presets []Preset
	for _, file := range must(presetFiles.ReadDir("presets")) {
		text := must(env.DecodeText(file.Name(), must(fs.ReadFile(presetFiles, "presets/"+file.Name()))))
		summary, _, _ := strings.Cut(text, "\n")
		presets = append(presets, Preset{strings.TrimSuffix(file.Name(), ".yaml"), strings.TrimPrefix(summary, "# "), text})
	}
	slices.SortFunc(presets, func(a, b Preset) int { return strings.Compare(a.Name, b.Name) })
	return presets
}

func presetNames() []string {
	var names []string
	for _, preset := range Presets() {
		names = append(names, preset.Name)
	}
	return names
}

func worldNames() []string {
	var names []string
	for _, world := range worlds.List() {
		names = append(names, world.Name)
	}
	return names
}

// CompleteSource returns the presets whose names begin with prefix, for a shell's completion.
func CompleteSource(prefix string) []string { return startingWith(prefix, presetNames()) }

// CompleteWorldSource is CompleteSource for LoadWorlds, which also takes a world's name.
func CompleteWorldSource(prefix string) []string {
	return startingWith(prefix, slices.Compact(slices.Sorted(slices.Values(append(worldNames(), presetNames()...)))))
}

func startingWith(prefix string, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

// builtIn returns the config that a name stands for. For solving, a world comes before a preset of its name.
func builtIn(source string, worldsOnly, isFolder bool) (name, text string, err error) {
	world, isWorld := match(source, worldNames())
	if isWorld && worldsOnly {
		return world, fmt.Sprintf("env: {name: %q}", world), nil
	}
	names := presetNames()
	if name, ok := match(source, names); ok {
		return name, Presets()[slices.Index(names, name)].Text, nil
	}
	if worldsOnly {
		names = append(names, worldNames()...)
	}
	cause := fmt.Sprintf("no such file or preset; the nearest built-in name is %s, and `gridtruth list` names them all", nearest(source, names))
	switch {
	case isFolder:
		cause = "this is a folder; name a config file, such as the config.yaml in a results folder"
	case isWorld:
		cause = fmt.Sprintf("this is a world, not a config; to train on it, write: ppo-frozenlake env.name=%s", world)
	case strings.Contains(source, "="):
		cause = "no such file or preset; the config comes before its overrides"
	}
	return "", "", &env.InputError{File: source, Cause: cause}
}
