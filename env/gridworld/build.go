package gridworld

import (
	"fmt"
	"slices"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/internal/memory"
)

// maxWind bounds a column's push, each cell of which is checked for a wall.
const maxWind = 100

// When rewards are paid, by whose course or book has it so.
const (
	SuttonBarto   = "sutton-barto"   // a tile pays on the move that enters it
	RussellNorvig = "russell-norvig" // a tile pays on each step taken from it, and an exit on one last step
	Berkeley      = "berkeley"       // an exit pays on one last step, and any other tile on entering
)

// Rules say how an agent moves on a map, and what that pays.
type Rules struct {
	Legend     Legend
	Slip       float64 // the chance of moving sideways instead, half to each side
	StepReward float64 // added on every move but a fall
	BumpReward float64 // added on a move into a wall, a locked door or the edge
	Wind       []int   // by column: cells pushed upward; nil for none
	Convention string  // empty for SuttonBarto
}

// exitsLater reports whether an agent stands on a terminal tile, and ends the episode with its next action.
func (r *Rules) exitsLater() bool { return r.Convention == RussellNorvig || r.Convention == Berkeley }

// paysOnLeaving reports whether a tile's reward comes with an action taken there, and not on entering.
func (r *Rules) paysOnLeaving(t *tile) bool {
	if t.terminal {
		return r.exitsLater()
	}
	return t.leaveTo != 0 || r.Convention == RussellNorvig && !t.key && !t.passesOn()
}

func (r *Rules) check(width int) error {
	switch {
	case !(r.Slip >= 0 && r.Slip <= 1):
		return env.Invalid("slip", fmt.Sprintf("%v is not a probability from 0 to 1", r.Slip))
	case len(r.Wind) > 0 && len(r.Wind) != width:
		return env.Invalid("wind", fmt.Sprintf("it has %d entries, but the map has %d columns", len(r.Wind), width))
	case slices.ContainsFunc(r.Wind, func(push int) bool { return push < -maxWind || push > maxWind }):
		return env.Invalid("wind", fmt.Sprintf("a push is at most %d cells, up or down", maxWind))
	}
	if err := checkReward("step_reward", r.StepReward); err != nil {
		return err
	}
	return checkReward("bump_reward", r.BumpReward)
}

// DefaultMaxSteps is env.DefaultMaxSteps of a map's cells, but never less than a walk around its edge.
func DefaultMaxSteps(height, width int) int {
	return max(env.DefaultMaxSteps(height*width), 2*(height+width))
}

// Build returns the world in which each episode is played on one of the maps, drawn uniformly.
// Its observations are one-hot. A map with a key has twice as many states as cells.
func Build(maps []Map, rules Rules) (*env.World, error) {
	levels := make([]*level, len(maps))
	states, maxSteps := 0, 0
	for i, m := range maps {
		if err := rules.check(m.Width); err != nil {
			return nil, err
		}
		if err := rules.Legend.check(m); err != nil {
			return nil, err
		}
		levels[i] = newLevel(m, &rules, states)
		states += levels[i].layers * len(m.Tiles)
		maxSteps = max(maxSteps, DefaultMaxSteps(m.Height, m.Width))
	}
	if err := env.CheckSize(states, env.Directions, 0); err != nil {
		return nil, err
	}
	layout := &env.Layout{}
	outcomes := 0
	for i, l := range levels {
		for layer := range l.layers {
			layout.Boards = append(layout.Boards, l.board(i, layer == 1))
			outcomes += l.countOutcomes(&layout.Boards[len(layout.Boards)-1])
		}
	}
	if outcomes > env.MaxOutcomes { // only moves that land on one of many cells can make so many
		return nil, env.Invalid("", fmt.Sprintf("the world has %d transitions; the limit is %d. A move onto a cliff "+
			"or a teleport has one for each cell that it may lead to, so use fewer starts, cliffs or targets",
			outcomes, env.MaxOutcomes))
	}
	size := memory.Size{States: states, Actions: env.Directions, Outcomes: outcomes}
	if err := env.CheckMemory("building "+env.Count(states, "state"), size.Table()); err != nil {
		return nil, err
	}

	var builder env.Builder
	builder.Grow(states, states*env.Directions, outcomes)
	for i := range layout.Boards {
		levels[layout.Boards[i].Level].addStates(&builder, &layout.Boards[i])
	}
	start := make([]float64, states)
	for _, l := range levels {
		for _, cell := range l.starts {
			start[l.firstState+cell] = 1 / float64(len(levels)*len(l.starts))
		}
	}
	table, err := builder.Build(start)
	if err != nil {
		return nil, err
	}
	// A goal that is walled in makes exact/success 0, not empty.
	table.HasGoals = slices.ContainsFunc(levels, func(l *level) bool { return l.hasGoal })
	world := env.NewWorld(table)
	world.Layout, world.MaxSteps, world.Summary = layout, maxSteps, summarize(levels)
	return world, nil
}
