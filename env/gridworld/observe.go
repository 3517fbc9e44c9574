package gridworld

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/internal/simd"
)

// MaxViewSize is the widest window of a view.
const MaxViewSize = 31

// viewChannels are the kinds of cell that a view tells from floor, in the order of their inputs.
var viewChannels = [...]env.Kind{env.Wall, env.Goal, env.Hole, env.Cliff, env.Key, env.Door, env.Special}

// An Observer says what an agent sees of a board.
type Observer interface {
	kind() string
	width() int
	// looks returns a function that appends a cell's look to key. Looks are equal just when their features are.
	looks(board *env.Board) func(key []byte, cell int) []byte
	// features fills in a row of zeros from a look.
	features(row []float32, look string)
}

// Observe returns the observations of each layout. All have the same numbers and features,
// with the first layout's looks first, and differ only in Of.
func Observe(observer Observer, layouts ...*env.Layout) ([]*env.Observations, error) {
	width := observer.width()
	numbers := map[string]int32{}
	var key []byte
	of := make([][]int32, len(layouts))
	for i, layout := range layouts {
		for b := range layout.Boards {
			board := &layout.Boards[b]
			look := observer.looks(board)
			for cell := range board.Cells {
				key = look(key[:0], cell)
				number, found := numbers[string(key)]
				if !found {
					if number = int32(len(numbers)); int(number) == env.MaxFeatures/width {
						return nil, env.Invalid("observation", fmt.Sprintf(
							"more than %d distinct observations of %d inputs are past the limit; use fewer levels "+
								"or a smaller view_size",
							number, width))
					}
					numbers[string(key)] = number
				}
				of[i] = append(of[i], number)
			}
		}
	}
	const featureBytes = 6 // a float32, and its share of the sparse copy
	work := "storing " + env.Count(len(numbers), "observation")
	if err := env.CheckMemory(work, featureBytes*int64(len(numbers)*width)); err != nil {
		return nil, err
	}
	shared := env.Observations{
		Kind: observer.kind(), Actions: slices.Repeat([]int32{env.Directions}, len(numbers)),
		MaxActions: env.Directions, Width: width, Features: make([]float32, len(numbers)*width),
	}
	for look, number := range numbers {
		observer.features(shared.Features[int(number)*width:][:width], look)
	}
	shared.Sparse = simd.Compress(shared.Features, width)
	all := make([]*env.Observations, len(layouts))
	for i := range all {
		all[i] = new(shared)
		all[i].Of = of[i]
	}
	return all, nil
}

// Coords observes the row and the column, each scaled to −1..1.
type Coords struct {
	Key bool // adds a third input: 1 with the key and −1 without
}

func (Coords) kind() string { return env.KindCoords }

func (c Coords) width() int {
	if c.Key {
		return 3
	}
	return 2
}

func (c Coords) looks(board *env.Board) func([]byte, int) []byte {
	scale := func(index, count int) float64 { return float64(2*index-(count-1)) / float64(max(count-1, 1)) }
	return func(key []byte, cell int) []byte {
		key = appendFloats(key, scale(cell/board.Width, board.Height), scale(cell%board.Width, board.Width))
		if c.Key {
			key = appendFloats(key, 2*carrying(board)-1)
		}
		return key
	}
}

func (Coords) features(row []float32, look string) { readFloats(row, look) }

// View observes a square window centred on the agent. Its inputs are, for each cell row by row,
// a 0 or 1 for each of wall, goal, hole, cliff, key, locked door and special tile; then 1 if the key
// is held. They are the same for every map. Beyond the edge is wall, and walls hide nothing.
type View struct {
	Size          int  // odd, from 1 to MaxViewSize
	GoalDirection bool // adds two inputs: the unit vector (down, right) to the nearest goal
}

func (View) kind() string { return env.KindView }

func (v View) width() int {
	width := v.Size*v.Size*len(viewChannels) + 1
	if v.GoalDirection {
		width += 2
	}
	return width
}

// looks gives a byte for each cell of the window and then the other inputs. Cells where no agent
// acts all have the look of zeros, since no policy or value there is ever used.
func (v View) looks(board *env.Board) func([]byte, int) []byte {
	stride := board.Width + v.Size - 1
	padded := slices.Repeat([]byte{channel(env.Wall)}, (board.Height+v.Size-1)*stride)
	for cell, c := range board.Cells {
		padded[(cell/board.Width+v.Size/2)*stride+cell%board.Width+v.Size/2] = channel(c.Kind)
	}
	var goals []int32
	if v.GoalDirection {
		goals = nearestGoals(board)
	}
	zeros := make([]byte, v.Size*v.Size+4*(v.width()-v.Size*v.Size*len(viewChannels)))
	return func(key []byte, cell int) []byte {
		if !board.Cells[cell].Live {
			return append(key, zeros...)
		}
		row, column := cell/board.Width, cell%board.Width
		for i := range v.Size {
			key = append(key, padded[(row+i)*stride+column:][:v.Size]...)
		}
		key = appendFloats(key, carrying(board))
		if !v.GoalDirection {
			return key
		}
		goal := int(goals[cell])
		down, right := goal/board.Width-row, goal%board.Width-column
		length := max(math.Sqrt(float64(down*down+right*right)), 1)
		return appendFloats(key, float64(down)/length, float64(right)/length)
	}
}

func (v View) features(row []float32, look string) {
	cells := v.Size * v.Size
	for cell := range cells {
		if look[cell] > 0 {
			row[cell*len(viewChannels)+int(look[cell])-1] = 1
		}
	}
	readFloats(row[cells*len(viewChannels):], look[cells:])
}

// channel numbers viewChannels from 1, and gives 0 for what looks like floor.
func channel(kind env.Kind) byte { return byte(slices.Index(viewChannels[:], kind) + 1) }

// nearestGoals returns, by cell, the goal fewest moves away were there no walls.
// With no goal on the board, that is the cell itself.
func nearestGoals(board *env.Board) []int32 {
	nearest := make([]int32, len(board.Cells))
	found := make([]bool, len(board.Cells))
	var queue []int
	for cell, c := range board.Cells {
		nearest[cell] = int32(cell)
		if c.Kind == env.Goal {
			found[cell], queue = true, append(queue, cell)
		}
	}
	for head := 0; head < len(queue); head++ {
		for _, next := range neighbours(queue[head], board.Height, board.Width) {
			if !found[next] {
				found[next], nearest[next], queue = true, nearest[queue[head]], append(queue, next)
			}
		}
	}
	return nearest
}

// neighbours returns the cell in each direction, or the cell itself at an edge.
func neighbours(cell, height, width int) [env.Directions]int {
	row, column := cell/width, cell%width
	return [...]int{
		row*width + max(column-1, 0), min(row+1, height-1)*width + column,
		row*width + min(column+1, width-1), max(row-1, 0)*width + column,
	}
}

func carrying(board *env.Board) float64 {
	if board.Carrying {
		return 1
	}
	return 0
}

func appendFloats(key []byte, values ...float64) []byte {
	for _, value := range values {
		key = binary.LittleEndian.AppendUint32(key, math.Float32bits(float32(value)))
	}
	return key
}

func readFloats(row []float32, look string) {
	for i := range row {
		row[i] = math.Float32frombits(binary.LittleEndian.Uint32([]byte(look[4*i : 4*i+4])))
	}
}
