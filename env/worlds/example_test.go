package worlds_test

import (
	"fmt"
	"log"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
)

func ExampleBuild() {
	world, err := worlds.Build(worlds.Spec{Map: worlds.Rows{"S.", "HG"}, StepReward: new(-0.1)})
	if err != nil {
		log.Fatal(err)
	}
	lake := env.NewSimulator(world, 0).Open(1)[0]
	fmt.Printf("%+v\n%+v\n", lake.Step(env.Right), lake.Step(env.Down))
	// Output:
	// {Reward:-0.1 Next:1 Terminated:false Truncated:false}
	// {Reward:0.9 Next:3 Terminated:true Truncated:false}
}
