package gridworld

import (
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env"
)

// family is a kind of generated level.
type family struct {
	smallest int     // size
	odd      bool    // the size must be odd
	layers   int     // states for each cell
	density  float64 // the default
	// fits reports whether levels have room for that density of obstacles beside a solution.
	fits func(size int, density float64) bool
	// draw returns a solvable level, or false if this one had no room for its obstacles.
	draw func(size int, density float64, stream *env.Stream) (Map, bool)
}

var families = map[string]family{
	"lake": {smallest: 2, layers: 1, density: 0.2, draw: drawLake,
		fits: func(size int, density float64) bool { return share(density, size*size) <= (size-1)*(size-1) }},
	"maze": {smallest: 5, odd: true, layers: 1, density: 1, draw: drawMaze,
		fits: func(int, float64) bool { return true }},
	"rooms":    {smallest: 5, layers: 1, draw: drawRooms, fits: pillarsFit},
	"door-key": {smallest: 5, layers: 2, draw: drawDoorKey, fits: pillarsFit},
}

// drawLake makes a FrozenLake: start and goal in opposite corners, and that share of all cells holes.
func drawLake(size int, density float64, stream *env.Stream) (Map, bool) {
	m := filled(size, 'F')
	start, goal := 0, size*size-1
	m.Tiles[start], m.Tiles[goal] = 'S', 'G'
	return m, m.scatter('F', 'H', share(density, size*size), stream, start, goal)
}

// drawMaze carves a maze by depth-first search, which leaves one way between any two cells,
// and then keeps that share of the walls between passages.
func drawMaze(size int, density float64, stream *env.Stream) (Map, bool) {
	m := filled(size, '#')
	start, side := size+1, size/2 // junctions lie at odd rows and columns, side × side of them
	cellOf := func(junction int) int { return start + 2*(junction/side*size+junction%side) }
	root := stream.IntN(side * side)
	m.Tiles[cellOf(root)] = '.'
	var fresh []int
	for trail := []int{root}; len(trail) > 0; {
		here := trail[len(trail)-1]
		fresh = fresh[:0]
		for _, next := range neighbours(here, side, side) {
			if m.Tiles[cellOf(next)] == '#' {
				fresh = append(fresh, next)
			}
		}
		if len(fresh) == 0 {
			trail = trail[:len(trail)-1]
			continue
		}
		next := fresh[stream.IntN(len(fresh))]
		m.Tiles[cellOf(next)], m.Tiles[(cellOf(here)+cellOf(next))/2] = '.', '.'
		trail = append(trail, next)
	}
	m.Tiles[start], m.Tiles[cellOf(side*side-1)] = 'S', 'G'
	walls := slices.DeleteFunc(m.cells('#', 1, size-1), func(cell int) bool {
		return cell < size || cell >= size*(size-1) || cell%2 == 0 // the border, and the posts where walls meet
	})
	m.fill(sample(walls, len(walls)-share(density, len(walls)), stream), '.')
	return m, true
}

// drawRooms makes four rooms with a gap in each wall between them, and a start and a goal
// on opposite sides of the upright wall.
func drawRooms(size int, density float64, stream *env.Stream) (Map, bool) {
	m, column := divided(size, stream)
	row := between(2, size-2, stream)
	for i := range size {
		m.Tiles[row*size+i] = '#'
	}
	start, goal := m.pickFloor(1, column, stream), m.pickFloor(column+1, size-1, stream)
	if stream.IntN(2) == 0 {
		start, goal = goal, start
	}
	m.Tiles[start], m.Tiles[goal] = 'S', 'G'
	m.fill([]int{
		between(1, row, stream)*size + column, between(row+1, size-1, stream)*size + column,
		row*size + between(1, column, stream), row*size + between(column+1, size-1, stream),
	}, '.')
	return m, m.scatter('.', '#', pillars(size, density), stream, start, goal)
}

// drawDoorKey makes two rooms: the start and the key in the left one, and beyond a locked door the goal.
func drawDoorKey(size int, density float64, stream *env.Stream) (Map, bool) {
	m, column := divided(size, stream)
	door, goal := between(1, size-1, stream)*size+column, size*(size-1)-2
	start := m.pickFloor(1, column, stream)
	m.Tiles[door], m.Tiles[goal], m.Tiles[start] = 'D', 'G', 'S'
	key := m.pickFloor(1, column, stream)
	m.Tiles[key] = 'K'
	// The door is the only way from one room to the other, so a path to the key never needs it.
	return m, m.scatter('.', '#', pillars(size, density), stream, start, key, goal)
}

// pillars is the number of obstacles in a walled level: a share of the cells inside the border.
func pillars(size int, density float64) int { return share(density, (size-2)*(size-2)) }

// pillarsFit sets aside, in lengths of the inner side, two for walls and one for a solution.
func pillarsFit(size int, density float64) bool {
	return pillars(size, density) <= (size-3)*(size-4)
}

// scatter turns count floor cells into obstacles, and leaves a way from each waypoint to the next.
// It draws them uniformly among the placements that do. Where a few tries find none,
// as at a high density, it keeps a random shortest way clear instead. It reports whether they fit.
func (m Map) scatter(floor, obstacle rune, count int, stream *env.Stream, waypoints ...int) bool {
	free := m.cells(floor, 0, m.Width)
	if count > len(free) {
		return false
	}
	for range min(max(1_000_000/len(m.Tiles), 1), 20) {
		chosen := sample(free, count, stream)
		m.fill(chosen, obstacle)
		distances := m.distances(waypoints[0])
		if !slices.ContainsFunc(waypoints, func(cell int) bool { return distances[cell] < 0 }) {
			return true
		}
		m.fill(chosen, floor)
	}
	onWay := make([]bool, len(m.Tiles))
	var nearer []int
	for i, cell := range waypoints[1:] {
		for distances := m.distances(waypoints[i]); distances[cell] > 0; onWay[cell] = true {
			nearer = nearer[:0]
			for _, next := range neighbours(cell, m.Height, m.Width) {
				if distances[next] == distances[cell]-1 {
					nearer = append(nearer, next)
				}
			}
			cell = nearer[stream.IntN(len(nearer))]
		}
	}
	if free = slices.DeleteFunc(free, func(cell int) bool { return onWay[cell] }); count > len(free) {
		return false
	}
	m.fill(sample(free, count, stream), obstacle)
	return true
}

// distances returns, by cell, the moves from a given one around walls and holes, or −1.
func (m Map) distances(from int) []int32 {
	distances := slices.Repeat([]int32{-1}, len(m.Tiles))
	distances[from] = 0
	queue := append(make([]int, 0, len(m.Tiles)), from)
	for head := 0; head < len(queue); head++ {
		for _, next := range neighbours(queue[head], m.Height, m.Width) {
			if distances[next] < 0 && m.Tiles[next] != '#' && m.Tiles[next] != 'H' {
				distances[next], queue = distances[queue[head]]+1, append(queue, next)
			}
		}
	}
	return distances
}

func filled(size int, tile rune) Map {
	return Map{Height: size, Width: size, Tiles: slices.Repeat([]rune{tile}, size*size)}
}

// divided returns a walled floor that an upright wall cuts in two, and that wall's column.
func divided(size int, stream *env.Stream) (Map, int) {
	m, column := filled(size, '.'), between(2, size-2, stream)
	for i := range size {
		m.fill([]int{i, size*(size-1) + i, i * size, i*size + size - 1, i*size + column}, '#')
	}
	return m, column
}

func (m Map) fill(cells []int, tile rune) {
	for _, cell := range cells {
		m.Tiles[cell] = tile
	}
}

// cells returns those that hold a tile, in the columns from low up to but not including high.
func (m Map) cells(tile rune, low, high int) (cells []int) {
	for row := range m.Height {
		for cell := row*m.Width + low; cell < row*m.Width+high; cell++ {
			if m.Tiles[cell] == tile {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

func (m Map) pickFloor(low, high int, stream *env.Stream) int {
	return sample(m.cells('.', low, high), 1, stream)[0]
}

// sample moves count random entries to the front of cells, and returns them.
func sample(cells []int, count int, stream *env.Stream) []int {
	for i := range count {
		j := between(i, len(cells), stream)
		cells[i], cells[j] = cells[j], cells[i]
	}
	return cells[:count]
}

// between draws from low up to but not including high.
func between(low, high int, stream *env.Stream) int { return low + stream.IntN(high-low) }

func share(density float64, count int) int { return int(math.Round(density * float64(count))) }
