package results

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"unique"

	"golang.org/x/sync/errgroup"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/exact"
	"github.com/gridtruth/gridtruth/experiments/measure"
)

// Value returns the run's score, one of its measures or a final metric, or NaN if it has no such number.
func (r *Run) Value(name string) float64 {
	if name == measure.Score {
		return float64(r.Score)
	}
	if x, measured := r.Measures[name]; measured {
		return x
	}
	if x, final := r.Final[name]; final {
		return x
	}
	return math.NaN()
}

// Judge sets the floor, score, outcome and measures of a finished run that has its Yardstick.
func (r *Run) Judge(curve *Curve, predicts, byEpisode bool, rules configs.Report) {
	result := measure.Of(measure.Run{
		Steps: curve.Steps, Column: curve.Column, Yardstick: *r.Yardstick, Tallies: r.Tallies,
		Diverged: r.Status == Diverged, Predicts: predicts, ByEpisode: byEpisode,
	}, rules)
	r.Floor, r.BestKnown = Number(r.Yardstick.Floor), Number(r.Yardstick.Best)
	if r.Yardstick.ByReturn {
		r.BestKnown = Number(math.NaN())
	}
	r.Score, r.Outcome, r.Measures = Number(result.Score), result.Outcome, result.Measures
}

// Measure judges every finished run. Read has done so by the study's own rules.
func (s *Study) Measure(rules configs.Report) error {
	groups := slices.Concat(s.Groups, s.Confirmation)
	if err := s.findYardsticks(groups); err != nil {
		return err
	}
	raiseBest(groups)
	s.kept = conclusions{}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, group := range groups {
		algorithm := group.Declared()
		for runs := range slices.Chunk(group.finished(), 64) {
			readers.Go(func() error {
				for _, run := range runs {
					curve, err := s.columns(run, measure.Reads)
					if err != nil {
						return err
					}
					run.Judge(curve, algorithm.Predicts(), group.ByEpisode(), rules)
				}
				return nil
			})
		}
	}
	return readers.Wait()
}

func (g *Group) finished() []*Run {
	return slices.DeleteFunc(slices.Clone(g.Runs), func(run *Run) bool { return !run.Status.Finished() })
}

// raiseBest makes a run that beat the best known policy the best known, for all the runs of its world.
func raiseBest(groups []*Group) {
	type best struct{ value, success float64 }
	byWorld := map[string][]*Run{}
	for _, group := range groups {
		aliased := slices.DeleteFunc(group.finished(), func(run *Run) bool {
			return !(run.Yardstick.Best < run.Yardstick.Optimal)
		})
		if len(aliased) > 0 {
			// A shorter run may end in an earlier world.
			key := fmt.Sprint(group.worldKey(), len(aliased[0].Yardstick.Before))
			byWorld[key] = append(byWorld[key], aliased...)
		}
	}
	for _, runs := range byWorld {
		highest := best{value: math.Inf(-1)}
		for _, run := range runs {
			if value := run.Value("exact/value"); value > highest.value {
				highest = best{min(value, run.Yardstick.Optimal), run.Value("exact/success")}
			}
		}
		for _, run := range runs {
			if raised := *run.Yardstick; highest.value > raised.Best {
				raised.Best, raised.Success = highest.value, highest.success
				run.Yardstick = &raised
			}
		}
	}
}

// findYardsticks solves the worlds of the runs that stored no yardstick, as those of format 1 did not.
// Where this program cannot build a world, its runs have no floor and no score.
func (s *Study) findYardsticks(groups []*Group) error {
	lacks := func(run *Run) bool { return run.Status.Finished() && run.Yardstick == nil }
	if !slices.ContainsFunc(runsOf(groups), lacks) {
		return nil
	}
	definitions, _ := s.Configs() // the report gives the cause
	solved := map[string]*exact.Yardstick{}
	for _, group := range groups {
		config, key := definitions[group], group.worldKey()
		for _, run := range group.Runs {
			if !lacks(run) {
				continue
			}
			if config == nil || s.lacking[config.World] {
				optimal := float64(run.Optimal)
				run.Yardstick = &exact.Yardstick{
					Floor: math.NaN(), Best: optimal, Optimal: optimal, Success: math.NaN(),
				}
				continue
			}
			if solved[key] == nil || config.World.Arms != nil {
				var err error
				if solved[key], err = yardstickOf(config, run); err != nil {
					return err
				}
			}
			run.Yardstick = solved[key]
		}
	}
	return nil
}

func yardstickOf(config *configs.Group, run *Run) (*exact.Yardstick, error) {
	world := config.World.ForSeed(run.Seed)
	if world.Drift > 0 { // arms drift alike whichever are pulled
		bandit := env.NewSimulator(world, run.Seed).Open(1)[0]
		for range run.Steps {
			bandit.Step(0)
		}
	}
	training := *world
	training.Test = nil
	truth, err := exact.Optimum(context.Background(), &training, config.Gamma)
	if err != nil {
		return nil, err
	}
	return truth.Yardstick(context.Background())
}

// storedYardstick is an exact.Yardstick in run.json.
type storedYardstick struct {
	Floor     textNumber `json:"floor"`
	Best      textNumber `json:"best"`
	Success   textNumber `json:"success"`
	Unsettled bool       `json:"unsettled,omitempty"`
	Drifts    bool       `json:"drifts,omitempty"`
	ByReturn  bool       `json:"by_return,omitempty"`

	Faint  *exact.Faint   `json:"faint,omitempty"`
	Before []storedFormer `json:"before,omitempty"`
}

type storedFormer struct {
	storedYardstick
	Optimal textNumber `json:"optimal"`
	Until   int64      `json:"until"`
}

func storeYardstick(y *exact.Yardstick) *storedYardstick {
	if y == nil {
		return nil
	}
	var before []storedFormer
	for _, former := range y.Before {
		stored := storeYardstick(&former.Yardstick)
		before = append(before, storedFormer{*stored, textNumber(former.Optimal), former.Until})
	}
	return &storedYardstick{
		textNumber(y.Floor), textNumber(y.Best), textNumber(y.Success), y.Unsettled, y.Drifts, y.ByReturn,
		y.Faint, before,
	}
}

func (y *storedYardstick) restore(optimal textNumber) *exact.Yardstick {
	if y == nil {
		return nil
	}
	var before []exact.Former
	for _, former := range y.Before {
		before = append(before, exact.Former{Yardstick: *former.restore(former.Optimal), Until: former.Until})
	}
	return &exact.Yardstick{
		Floor: float64(y.Floor), Best: float64(y.Best), Optimal: float64(optimal), Success: float64(y.Success),
		Unsettled: y.Unsettled, Drifts: y.Drifts, ByReturn: y.ByReturn, Faint: y.Faint, Before: before,
	}
}

// convertValues keeps one copy of each name for all runs.
func convertValues[To, From ~float64](from map[string]From) map[string]To {
	to := make(map[string]To, len(from))
	for name, value := range from {
		to[unique.Make(name).Value()] = To(value)
	}
	return to
}
