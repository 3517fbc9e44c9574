package experiments_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments"
)

// Draw a world, train an agent on it and read its exact score.
func ExampleTrain() {
	study, err := configs.Parse("corridor.yaml", []byte(`
env: {map: [S.H, ..G]}
gamma: 0.9
steps: 5000
agent: {algo: q_learning}`), nil)
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.MkdirTemp("", "corridor")
	defer func() { _ = os.RemoveAll(dir) }()
	saved, err := experiments.Train(context.Background(), study, experiments.Options{Dir: dir})
	if err != nil {
		log.Print(err)
		return
	}
	run := saved.Runs()[0]
	fmt.Printf("value %.2f of %.2f\n", run.Final["exact/value"], run.Optimal)
	// Output: value 0.81 of 0.81
}
