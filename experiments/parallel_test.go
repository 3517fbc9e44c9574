package experiments

import (
	"encoding/json"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// A report begins by loading the configs. The race detector sees only the orders that occur, so there are many rounds.
func TestConfigsLoadBesideASummary(t *testing.T) {
	const rounds, sweep = 15, "agent.epsilon=0.1,0.2"
	studies := map[string]*configs.Study{"own": parse(t, lakeQ, sweep), "foreign": disguise(parse(t, lakeQ, sweep))}
	for name, study := range studies {
		t.Run(name, func(t *testing.T) {
			trained, _ := train(t, study, Options{})
			want, err := json.Marshal(trained.Summary())
			check(t, err)
			before := files(t, trained.Dir)
			for round := range rounds {
				saved, err := results.Read(trained.Dir)
				check(t, err)
				if round%2 == 1 { // as if the key had been added since
					for _, group := range saved.Groups {
						delete(group.Description, "agent.learning_rate")
					}
				}
				var tasks errgroup.Group
				var got []byte
				tasks.Go(func() (err error) { got, err = json.Marshal(saved.Summary()); return err })
				tasks.Go(func() error { return saved.WriteSummary(t.Context()) })
				for range 2 {
					tasks.Go(func() error { _, err := saved.Configs(); return err })
					tasks.Go(func() error { _, err := saved.Config(); return err })
				}
				if check(t, tasks.Wait()); string(got) != string(want) {
					t.Fatalf("the summary is\n%s\nwant\n%s", got, want)
				}
			}
			sameFiles(t, files(t, trained.Dir), before)
		})
	}
}
