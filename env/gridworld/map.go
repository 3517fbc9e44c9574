package gridworld

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gridtruth/gridtruth/env"
)

// Map is a rectangle of tile characters.
type Map struct {
	Height, Width int
	Tiles         []rune // row by row
}

// String returns the rows, each ending in a newline.
func (m Map) String() string {
	var text strings.Builder
	for row := range slices.Chunk(m.Tiles, m.Width) {
		text.WriteString(string(row) + "\n")
	}
	return text.String()
}

// Parse reads a map, a row to a line. It skips blank lines and the space around a row. Cells
// stand side by side or are all set apart, by spaces, tabs, commas or semicolons. A lower-case letter
// that no tile claims is its capital. The error is an *env.InputError with the key "map".
func (l Legend) Parse(text string) (Map, error) {
	var m Map
	number := 0
	for line := range strings.Lines(text) {
		number++
		row := strings.TrimRightFunc(strings.TrimSpace(line), isSeparator)
		if row == "" {
			continue
		}
		cause := l.parseRow(&m, row)
		if width := len(m.Tiles) - m.Height*m.Width; m.Height == 0 {
			m.Width = width
		} else if cause == "" && width != m.Width {
			cause = fmt.Sprintf("the map is ragged: this row has %d cells, but the first has %d", width, m.Width)
			if strings.Contains(row, " ") {
				cause += `; a space is not a cell, so write "." for floor`
			}
		}
		if cause != "" {
			return Map{}, &env.InputError{Key: "map", Line: number, Cause: cause}
		}
		m.Height++
	}
	if m.Height == 0 {
		return Map{}, env.Invalid("map", "the map is empty")
	}
	return m, l.check(m)
}

// parseRow appends a row's tiles to the map, or returns what is wrong with it.
func (l Legend) parseRow(m *Map, row string) (cause string) {
	var touching, apart, inGap bool
	cells, delimiters := 0, 0
	for _, character := range row {
		if isSeparator(character) {
			inGap = true
			if character == ',' || character == ';' || character == '\t' {
				delimiters++
			}
			continue
		}
		if delimiters > min(cells, 1) {
			return fmt.Sprintf(`cell %d is empty; write "." for floor`, cells+1)
		}
		touching, apart = touching || cells > 0 && !inGap, apart || inGap
		known := character
		if l.tiles[known] == nil {
			known = unicode.ToUpper(known)
		}
		switch {
		case l.tiles[known] == nil:
			return fmt.Sprintf("unknown tile %q in cell %d; the tiles are %s, and env.tiles defines more",
				character, cells+1, l.characters())
		case touching && apart:
			return `some cells of this row touch and some are set apart; write "." for floor, not a space, ` +
				`and give each row a line (in YAML, after "map: |")`
		case len(m.Tiles) == env.MaxStates:
			return fmt.Sprintf("the map has more cells than the limit of %d states", env.MaxStates)
		}
		m.Tiles = append(m.Tiles, known)
		cells, delimiters, inGap = cells+1, 0, false
	}
	return ""
}

// check requires a start, and a cell for every teleport on the map to land on.
func (l Legend) check(m Map) error {
	present := map[rune]bool{}
	var characters []rune // in the order met, so that the message is always the same
	for i, character := range m.Tiles {
		if (i == 0 || character != m.Tiles[i-1]) && !present[character] {
			present[character] = true
			characters = append(characters, character)
		}
	}
	hasStart := false
	for _, character := range characters {
		t := l.tiles[character]
		if t == nil {
			return env.Invalid("map", fmt.Sprintf("unknown tile %q", character))
		}
		hasStart = hasStart || t.start
		if target := max(t.enterTo, t.leaveTo); target != 0 && !present[target] {
			return env.Invalid("map", fmt.Sprintf("the tile %q teleports to %q, which is not on the map", character, target))
		}
	}
	if !hasStart {
		return env.Invalid("map", "the map has no start; mark one with S")
	}
	return nil
}

func isSeparator(character rune) bool {
	return character == ',' || character == ';' || unicode.IsSpace(character)
}
