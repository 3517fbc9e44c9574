package worlds_test

import (
	"fmt"
	"log"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
)

func init() {
	worlds.Register(worlds.Definition{Name: "stop-or-go", Summary: "Take 1 now, or risk it", Gamma: 0.9, New: stopOrGo})
}

func stopOrGo() (*env.World, error) {
	var builder env.Builder
	builder.AddState()
	builder.AddAction() // stop
	builder.Add(env.Outcome{Prob: 1, Reward: 1, Terminated: true})
	builder.AddAction() // go
	builder.Add(env.Outcome{Prob: 0.8, Reward: 0.5})
	builder.Add(env.Outcome{Prob: 0.2, Terminated: true})
	table, err := builder.Build([]float64{1})
	if err != nil {
		return nil, err
	}
	return env.NewWorld(table), nil
}

// Once a world is registered, any config can name it.
func ExampleRegister() {
	world, err := worlds.Build(worlds.Spec{Name: "stop-or-go", MaxSteps: new(20)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(world.MDP.Actions(0), world.Gamma, world.MaxSteps)
	// Output: 2 0.9 20
}
