package configs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/minigrid"
)

// document is a config before its overrides.
type document struct {
	*origin
	root *yaml.Node

	next *job // what its worlds must leave room for; may be nil
}

// open returns the config that a source stands for: a file of fsys, or else a built-in name.
func open(fsys fs.FS, source string, use purpose) (document, error) {
	info, err := statFile(fsys, source)
	// A folder does not hide a preset of the same name.
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return builtIn(fsys, source, use, err == nil)
	}
	if isBinaryTable(source) {
		return worldDocument(fsys, source, "mdp_file", source), nil
	}
	text, err := env.ReadTextFS(fsys, source)
	if err != nil {
		if doc, unknown := builtIn(fsys, source, use, false); unknown == nil {
			return doc, nil // a program may be named for its world
		}
		return document{}, err
	}
	if key := worldFileKey(source, text); key != "" {
		return worldDocument(fsys, source, key, source), nil
	}
	return parseDocument(fsys, source, text)
}

func statFile(fsys fs.FS, path string) (fs.FileInfo, error) {
	if fsys == nil {
		return os.Stat(path)
	}
	return fs.Stat(fsys, path)
}

func isBinaryTable(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npz") }

var (
	anyKey      = regexp.MustCompile(`\w["']?\s*:(\s|["'\[{\d])`)
	worldKey    = regexp.MustCompile(`\benv(\.\w+)*["']?\s*:`)
	tableKey    = regexp.MustCompile(`^\s*(\{\s*"?\d+"?\s*:|\[\s*\[\s*\[)|"P"\s*:`) // a bare P, or a named one
	tableHeader = regexp.MustCompile(`(?i)next[ _-]?state|probability|\baction\b|\bs[",;\t ]+a[",;\t ]+s(['’′2]|_\w)`)
)

// worldFileKey returns the env key that reads a file, or "" if the file is a config.
func worldFileKey(path, text string) string {
	head := text[:min(len(text), 1<<16)]
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".yaml" || extension == ".yml" || worldKey.MatchString(head):
		return ""
	case extension == ".pomdp" || extension == ".mdp" || tableKey.MatchString(head):
		return "mdp_file"
	case extension == ".json" && len(text) > len(head) && strings.Contains(text, `"P"`):
		return "mdp_file"
	case anyKey.MatchString(head) || extension == ".json" && !strings.HasPrefix(strings.TrimSpace(head), "["):
		return ""
	case tableHeader.MatchString(head):
		return "mdp_file"
	}
	return "map_file"
}

// worldDocument returns a config that has only a world's source.
func worldDocument(fsys fs.FS, name, key, value string) document {
	return document{origin: &origin{name: name, fsys: fsys}, root: mapping(word("env."+key), word(value))}
}

func parseDocument(fsys fs.FS, name, text string) (document, error) {
	if len(text) > MaxBytes {
		return document{}, tooLarge(name)
	}
	file := &origin{name: name, fsys: fsys, dir: filepath.Dir(name), lines: strings.SplitN(text, "\n", MaxValues+1)}
	root, err := file.parse(forYAML(text), nil)
	if err == nil && root.Kind != yaml.MappingNode && !isNull(root) {
		err = file.errorf(root, nil, "a config is keys and values, such as env: {name: frozenlake-4x4}; "+
			"a map goes in a .txt file, or in env.map")
	}
	if err == nil {
		root = withZooBlocks(root)
	}
	return document{origin: file, root: root}, err
}

func tooLarge(name string) error {
	cause := fmt.Sprintf("the config is larger than the limit of %d MiB; put a large map in a map_file", MaxBytes>>20)
	return &env.InputError{File: name, Cause: cause}
}

var gymnasiumVersion = regexp.MustCompile(`-v\d+$`)

// builtIn returns the config that a name stands for. For solving, a world comes before a preset of its name.
func builtIn(fsys fs.FS, source string, use purpose, isFolder bool) (document, error) {
	presets := presetNames()
	world, isWorld := match(source, worldNames())
	preset, isPreset := match(source, presets)
	algorithm, notAlgorithm := findAlgorithm(source)
	var cause string
	switch {
	case isWorld && (use == toSolve || !isPreset):
		return worldDocument(fsys, world, "name", world), nil
	case isPreset:
		return parseDocument(fsys, preset, Presets()[slices.Index(presets, preset)].Text)
	case isFolder:
		cause = "this is a folder; name a config file, such as the config.yaml in a results folder"
	case minigrid.IsID(source) && filepath.Ext(source) == "" &&
		!strings.HasPrefix(nearest(source, presets), "minigrid"):
		return worldDocument(fsys, source, "name", source), nil // which says what would work
	case notAlgorithm == nil:
		cause = "this is an algorithm; name a world first, as in: cliff-walking agent=" + algorithm.Name
	case strings.Contains(source, "="):
		cause = "no such file or preset; the config comes before its overrides"
	default:
		cause = "no such file, preset or world; "
		stem := gymnasiumVersion.ReplaceAllString(source, "")
		if name := cmp.Or(spelledLike(source, presets), nearest(stem, append(worldNames(), presets...))); name != "" {
			cause += "the nearest built-in name is " + name + ", and "
		}
		cause += "`gridtruth list` names the built-in ones"
	}
	return document{}, &env.InputError{File: source, Cause: cause}
}
