package worlds

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridtruth/gridtruth/env"
)

const tableFormats = "an mdp_file is JSON (Gymnasium's P, or pymdptoolbox's P and R), an .npz of P and R, " +
	"or a CSV with the columns state, action, next_state, probability, reward and optionally terminated"

// marks are env.start and env.goal, which replace a table's own. Either may be nil.
type marks struct{ start, goal *Places }

// readTable reads the mdp_file, in whichever format it has.
func (s *Spec) readTable() (*env.World, error) {
	path, given := s.MDPFile, marks{s.StartAt, s.GoalAt}
	raw, err := env.ReadFileFS(s.FS, path, env.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	const parsedBytes = 14 // for each of the file's
	if err := env.CheckMemory("reading "+path, parsedBytes*int64(len(raw))); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(raw, []byte("PK\x03\x04")) || strings.EqualFold(filepath.Ext(path), ".npz") {
		return parseNPZ(path, raw, given)
	}
	text, err := env.DecodeText(path, raw)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, tableFormats)
	}
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") {
		return parseTable(path, text, given)
	}
	return parseCSV(path, text, given)
}

// stateList is a table's states, for finding those that a user names.
type stateList struct {
	count int
	names []string // nil where the states have only numbers
}

// find returns the distinct states that a key names.
func (l stateList) find(key string, places *Places) (states []int, err error) {
	names := slices.Clone(places.States)
	for _, cell := range places.Cells {
		names = append(names, fmt.Sprintf("(%d, %d)", cell[0], cell[1]))
	}
	for _, name := range names {
		name = plainName(name)
		state, err := strconv.Atoi(name)
		if l.names != nil {
			if state = slices.Index(l.names, name); state < 0 {
				shown := strings.Join(l.names[:min(l.count, 8)], ", ")
				return nil, env.Invalid(key,
					fmt.Sprintf("the table has no state %q; its first are %.200s", name, shown))
			}
		} else if err != nil || state < 0 || state >= l.count {
			return nil, env.Invalid(key, fmt.Sprintf("%s is out of range: states are 0 to %d", name, l.count-1))
		}
		states = append(states, state)
	}
	slices.Sort(states)
	return slices.Compact(states), nil
}

// starts shares the start evenly among the states that env.start names.
func (l stateList) starts(file string, places *Places) ([]float64, error) {
	if places == nil {
		first := "0"
		if l.names != nil {
			first = l.names[0]
		}
		cause := fmt.Sprintf("the table has no start: set env.start to a state, as in env.start=%.40s", first)
		return nil, &env.InputError{File: file, Cause: cause}
	}
	states, err := l.find("start", places)
	start := make([]float64, l.count)
	for _, state := range states {
		start[state] = 1 / float64(len(states))
	}
	return start, err
}

// goals reports, by state, whether env.goal names it.
func (l stateList) goals(places *Places) ([]bool, error) {
	states, err := l.find("goal", cmp.Or(places, &Places{}))
	isGoal := make([]bool, l.count)
	for _, state := range states {
		isGoal[state] = true
	}
	return isGoal, err
}

// plainName returns a name without the ".0" that a column of floats gives a whole number, and with
// its accents in one form.
func plainName(name string) string {
	if whole, zeros, found := strings.Cut(name, "."); found && strings.Trim(zeros, "0") == "" {
		if _, err := strconv.Atoi(whole); err == nil {
			return whole
		}
	}
	return norm.NFC.String(name)
}
