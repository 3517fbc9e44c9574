package worlds

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/env"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "world.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEverySpellingOfALakeIsTheSameWorld(t *testing.T) {
	want := worldOf(t, "name: FrozenLake_4x4, slip: 0, observation: One-Hot")
	windows := "\xff\xfe" + strings.Join(strings.Split("s,f,f,f\r\nf,h,f,h\r\nf,f,f,h\r\nh,f,f,g", ""), "\x00") + "\x00"
	for _, keys := range []string{"map: [SFFF, FHFH, FFFH, HFFG]", `map: "\n SFFF\n FHFH\n FFFH\n HFFG\n"`, "map_file: " + write(t, windows)} {
		if got := worldOf(t, keys); !reflect.DeepEqual(got, want) {
			t.Errorf("%s differs", keys)
		}
	}
}

func TestKeysAreLaidOverABuiltIn(t *testing.T) {
	world := worldOf(t, "name: gridworld-5x5, tiles: {A: {reward: 20}}, step_reward: 1, max_steps: 7")
	if got := world.MDP.Row(1, env.Up)[0]; got.Reward != 21 || got.Next != 21 || world.MaxSteps != 7 ||
		world.Gamma != 0.9 {
		t.Errorf("got %+v", got)
	}
	if got := worldOf(t, "name: gridworld-5x5").MDP.Row(1, env.Up)[0]; got.Reward != 10 {
		t.Errorf("the built-in itself changed: %+v", got)
	}
	if _, value := iterate(worldOf(t, "name: windy, wind: []").MDP, 1, optimal, settled); value != -7 {
		t.Errorf("with no wind the goal is %v steps away", -value)
	}
}

func TestDefaultTimeLimits(t *testing.T) {
	for keys, want := range map[string]int{
		"map: SG": 100, "generate: {family: lake, levels: 50}": 324, "mdp_file: testdata/gymnasium/taxi.json": 1000,
		"generate: {family: rooms, size: 1000}": 4000, "bandit: {}": 1, "name: frozenlake-8x8": 200,
	} {
		if spec, err := Resolve(specOf(t, keys)); err != nil || *spec.MaxSteps != want {
			t.Errorf("%s: got %+v, %v", keys, spec, err)
		}
	}
}

func TestRefusalsNameTheirKey(t *testing.T) {
	ragged := write(t, "SF\n\nG\n")
	for keys, want := range map[string]string{
		"":                                       "name: no world is given",
		"name: windy, map: SG":                   "map: a world has one source, but name is set too",
		"name: frozen-lake":                      `name: unknown world "frozen-lake"; the worlds are baird, `,
		"map: [SF, '', G]":                       "row 3 of map: the map is ragged",
		"map: []":                                "map: the map is empty",
		"map_file: " + ragged:                    ragged + ":3: the map is ragged",
		"mdp_file: absent.json":                  "absent.json: ",
		"name: bandit-10, slip: 0.1":             "slip: it applies only to a map, and this world is a bandit",
		"name: baird, tiles: {X: {}}":            "tiles: it applies only to a map, and this world is baird",
		"map: SG, start: 0":                      "start: on a map it takes [row, column]",
		"map: SG, max_steps: 0":                  "max_steps: 0 is not from 1",
		"map: SG, observation: pixels":           `observation: "pixels" is not one of`,
		"map: SG, observation: features":         "observation: this world has no features",
		"map: SG, view_size: 4":                  "view_size: 4 is not an odd number",
		"name: windy, slip: 2":                   "slip: 2 is not a probability",
		"bandit: {arms: 0}":                      "bandit.arms: ",
		"generate: {family: lake, density: 0.9}": "generate.density: 0.9 leaves no room",
		"generate: {family: lake, density: 0, levels: 2}":                 "generate.levels: ",
		"generate: {family: lake, test_levels: 1}, observation: onehot":   "observation: onehot tells a policy nothing",
		"mdp_file: testdata/gymnasium/taxi.json, observation: coords":     "observation: coords needs a map",
		"mdp_file: testdata/gymnasium/taxi.json, start: 500":              "start: 500 is out of range",
		"map: " + strings.Repeat("SC", 10_000):                            "map: the world has ",
		"name: door-key, tiles: {S: {start: false}}":                      "map: the map has no start",
		"generate: {family: maze}, tiles: {'.': {enter_to: x}}, slip: 0.": "map: the tile '.' teleports to 'x'",
	} {
		_, err := Build(specOf(t, keys))
		if _, isInput := errors.AsType[*env.InputError](err); !isInput || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", keys, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for keys, want := range map[string]string{
		"map: S#G":        "the goal at row 0, column 2 (from 0) cannot be reached from a start",
		"map: [SHG, GHG]": "the goal at row 0, column 2 (from 0) and 1 more cannot be reached from a start",
		"map: SDKG":       "the goal at row 0, column 3 (from 0) cannot be reached from a start",
		"map: KSDG":       "",
		"map: S.F": "nothing pays and nothing ends an episode, so every policy is worth 0; F is floor, not a finish; " +
			"mark a goal with G, or set env.goal",
		"map: S., step_reward: -1": "nothing ends an episode before max_steps; mark a goal with G, or set env.goal",
		"map: SG, tiles: {X: {}}":  "tiles.X has no effect: the map has no X",
		"map: CSG, tiles: {C: {reward: -1}}": "tiles.C: C is still a cliff, where a move is a fall back to a start; " +
			"add cliff: true to say so, or cliff: false",
		"map: S.G, max_steps: 2":                     "",
		"map: S.G, max_steps: 1":                     "the goal cannot be reached within max_steps: the nearest is 2 steps away, and the limit is 1",
		"map: SG, view_size: 3, observation: coords": "view_size and goal_direction have no effect on the observation coords",
		"mdp_file: " + write(t, `{"P": [[[[1, 0, 0, false]]], []], "start": 0, "goals": [1]}`): "the goal cannot be reached from a start",
	} {
		if got := strings.Join(worldOf(t, keys).Warnings, "\n"); got != want {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
}

func TestUses(t *testing.T) {
	for keys, want := range map[string][2]bool{
		"name: windy, start: 0": {true, false}, "name: windy, start: [0, 0]": {true, true},
		"generate: {}":    {true, false},
		"name: bandit-10": {}, "name: baird": {}, "mdp_file: x": {false, true},
	} {
		if spec := specOf(t, keys); [2]bool{spec.Uses("slip"), spec.Uses("start")} != want || !spec.Uses("max_steps") {
			t.Errorf("%s: want slip and start %v", keys, want)
		}
	}
}

func TestARegisteredWorldIsNotChangedByAConfig(t *testing.T) {
	own, err := randomWalk(5, 0)()
	if err != nil {
		t.Fatal(err)
	}
	Register(Definition{Name: "Shared_Walk", New: func() (*env.World, error) { return own, nil }})
	t.Cleanup(func() { delete(registry, "shared-walk") })
	if world := worldOf(t, "name: shared-walk, max_steps: 3"); world.MaxSteps != 3 || own.MaxSteps != 100 {
		t.Errorf("the limits are %d and %d", world.MaxSteps, own.MaxSteps)
	}
	defer func() {
		if recover() == nil {
			t.Error("a name was registered twice")
		}
	}()
	Register(Definition{Name: "shared-walk", New: randomWalk(5, 0)})
}

func openField(size int) Spec {
	text := "S" + strings.Repeat(strings.Repeat(".", size)+"\n", size)[1:size*(size+1)-2] + "G"
	return Spec{Map: strings.Fields(text), Slip: new(0.2)}
}

// A slippery state's twelve outcomes take 288 bytes, so a table that grew by doubling would show here.
func TestAGridAllocatesLittleMoreThanItsTable(t *testing.T) {
	spec := openField(300)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if _, err := Build(spec); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if bytes := (after.TotalAlloc - before.TotalAlloc) / (300 * 300); bytes > 400 {
		t.Errorf("%d bytes a state", bytes)
	}
}

func TestPrefetchChangesNoStep(t *testing.T) {
	for _, slip := range []string{"0.2", "1e-7"} { // the second is too rare for the fast sampler
		world := worldOf(t, "generate: {family: lake, size: 60}, slip: "+slip)
		fetching, plain := env.NewSimulator(world, 1).Open(8), env.NewSimulator(world, 1).Open(8)
		actions, stream := make([]int32, 8), env.NewStream(0, "policy")
		for step := range 1000 {
			for i := range actions {
				actions[i] = int32(stream.IntN(env.Directions))
			}
			env.Prefetch(fetching, actions)
			for i, action := range actions {
				if got, want := fetching[i].Step(int(action)), plain[i].Step(int(action)); got != want {
					t.Fatalf("slip %s, step %d of copy %d: got %+v, want %+v", slip, step, i, got, want)
				}
			}
		}
	}
}

func BenchmarkBuildAMillionStates(b *testing.B) {
	for _, observation := range []string{env.KindOneHot, env.KindCoords} {
		b.Run(observation, func(b *testing.B) {
			spec := openField(1000)
			spec.Observation = observation
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Build(spec); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkStep(b *testing.B) {
	for _, name := range []string{"frozenlake-8x8", "bandit-10", "bandit-drifting"} {
		b.Run(name, func(b *testing.B) {
			e, stream := env.NewSimulator(worldOf(b, "name: "+name), 0).Open(1)[0], env.NewStream(0, "policy")
			for range b.N {
				e.Step(stream.IntN(env.Directions))
			}
		})
	}
}

func BenchmarkNewBanditSimulator(b *testing.B) {
	world := worldOf(b, "name: bandit-10")
	for b.Loop() {
		env.NewSimulator(world, 1).Open(1)
	}
}

func TestParametersAreCheckedAndFilledIn(t *testing.T) {
	if spec, err := Resolve(specOf(t, "name: rover, params: {length: 6}")); err != nil ||
		!reflect.DeepEqual(spec.Params, Params{"length": 6, "stall": 0.2}) || !spec.Uses("params") {
		t.Errorf("got %v, %v", spec.Params, err)
	}
	for keys, want := range map[string]string{
		"name: rover, params: {stal: 0}":     "env.params.stal: rover has no such parameter; it has length, stall",
		"name: rover, params: {length: 2.5}": "env.params.length: 2.5 is not a whole number",
		"name: rover, params: {stall: 1}":    "env.params.stall: 1 is not from 0 to 0.9",
		"name: windy, params: {stall: 1}":    "env.params.stall: windy has no such parameter; it has none",
		"map: SG, params: {stall: 1}":        "env.params: only a world that is registered from Go has parameters",
	} {
		if _, err := Build(specOf(t, keys)); err == nil || err.Error() != want {
			t.Errorf("%s: got %v", keys, err)
		}
	}
}
