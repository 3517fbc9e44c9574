package env

import (
	"math"
	"testing"
)

func twoBoards() *Layout {
	live := Cell{Tile: '.', Live: true}
	return &Layout{Boards: []Board{
		{Height: 1, Width: 1, Cells: []Cell{live}},
		{Height: 2, Width: 2, FirstState: 1, Cells: []Cell{live, live, live, {Tile: 'G', Kind: Goal}}},
	}}
}

func TestLocate(t *testing.T) {
	for state, want := range [][2]int{{0, 0}, {1, 0}, {1, 1}, {1, 2}, {1, 3}} {
		if board, cell := twoBoards().Locate(state); [2]int{board, cell} != want {
			t.Errorf("state %d is at board %d, cell %d", state, board, cell)
		}
	}
}

func TestArrowsShowTies(t *testing.T) {
	got := twoBoards().Boards[1].Arrows([]float64{
		1, 0, 0, 0,
		0, 0.5, 0.5, 0,
		0.1, 0.2, 0.3, 0.4,
		0.25, 0.25, 0.25, 0.25,
		1, 0, 0, 0,
	})
	if want := "↓→  ↑\n +  G\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestValuesAlign(t *testing.T) {
	got := twoBoards().Boards[1].Values([]float64{1e9, 24.4194, 0.5, math.Inf(-1), 1e9})
	if want := "24.42  0.50\n -Inf     G\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
