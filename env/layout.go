package env

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// The actions of every world that has a Layout.
const (
	Left = iota
	Down
	Right
	Up
	Directions // their number
)

// Kind is what a cell is, whatever character the map has for it.
type Kind uint8

// The kinds of cell.
const (
	Floor Kind = iota
	Start
	Wall
	Goal
	Hole  // ends the episode and is no goal
	Cliff // sends the agent back to a start
	Key
	Door // locked
	OpenDoor
	Special // pays a reward or teleports
)

func (k Kind) String() string {
	return [...]string{"floor", "start", "wall", "goal", "hole", "cliff", "key", "door", "open door", "special"}[k]
}

// Cell is one square of a board.
type Cell struct {
	Tile rune
	Kind Kind
	Live bool // an agent can stand and act here, so a policy and a value mean something
}

// Board is one level as it is with or without the key. Each of its cells is a state.
type Board struct {
	Level         int
	Carrying      bool // the key is held: it is gone from the map, and the doors are open
	Height, Width int
	Cells         []Cell // row by row
	FirstState    int    // the state of cell 0; the others follow in order
}

// Layout places a world's states on maps.
type Layout struct {
	Boards []Board // in the order of their states: by level, then without and with the key
}

// Locate returns the index of a state's board, and of its cell there.
func (l *Layout) Locate(state int) (board, cell int) {
	board = sort.Search(len(l.Boards), func(i int) bool { return l.Boards[i].FirstState > state }) - 1
	return board, state - l.Boards[board].FirstState
}

// State returns the state of a cell.
func (b *Board) State(cell int) int { return b.FirstState + cell }

// Arrows draws the likeliest action of each live cell, given the whole world's policy by state.
// Tied actions stand side by side, and "+" is a tie of all four.
func (b *Board) Arrows(policy []float64) string {
	return b.Draw(func(state int) string {
		row := policy[state*Directions:][:Directions]
		tied := slices.Max(row) - 1e-9
		var arrows []rune
		for action, arrow := range []rune("←↓→↑") {
			if row[action] >= tied {
				arrows = append(arrows, arrow)
			}
		}
		switch len(arrows) {
		case 0: // the row holds NaN
			return "?"
		case Directions:
			return "+"
		}
		return string(arrows)
	})
}

// Values draws the value of each live cell, given the whole world's values by state.
// All have the same decimals: three, or fewer where the largest is 10 or more.
func (b *Board) Values(values []float64) string {
	largest := 1.0
	for cell, c := range b.Cells {
		if value := values[b.State(cell)]; c.Live && Finite(value) {
			largest = max(largest, math.Abs(value))
		}
	}
	decimals := max(3-int(math.Log10(largest)), 0)
	return b.Draw(func(state int) string { return fmt.Sprintf("%.*f", decimals, values[state]) })
}

// Draw returns the board in aligned columns, each row ending in a newline. A live cell shows
// its state's label, and any other its tile.
func (b *Board) Draw(label func(state int) string) string {
	labels := make([]string, len(b.Cells))
	widest := 0
	for cell, c := range b.Cells {
		labels[cell] = string(c.Tile)
		if c.Live {
			labels[cell] = label(b.State(cell))
		}
		widest = max(widest, utf8.RuneCountInString(labels[cell]))
	}
	var text strings.Builder
	for cell, label := range labels {
		end := " "
		if (cell+1)%b.Width == 0 {
			end = "\n"
		}
		fmt.Fprintf(&text, "%*s%s", widest, label, end)
	}
	return text.String()
}
