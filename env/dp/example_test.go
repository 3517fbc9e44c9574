package dp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridtruth/gridtruth/env/dp"
	"github.com/gridtruth/gridtruth/env/worlds"
)

func ExampleSolve() {
	world, err := worlds.Build(worlds.Spec{Name: "frozenlake-4x4"})
	if err != nil {
		log.Fatal(err)
	}
	solution, err := dp.Solve(context.Background(), world.MDP, 0.99)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", solution.Start)
	// Output: 0.542026
}
