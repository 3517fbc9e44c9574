package results

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func TestAStreamedSummaryIsTheEncodedOne(t *testing.T) {
	stage := Stage{Runs: []*Run{{Variant: "<a>"}, {Seed: 1}}, Groups: []GroupSummary{{Runs: 2}, {Trial: 3}}}
	for _, summary := range []*Summary{
		{Name: `"runs":null,"groups":null`, Stage: stage, Confirmation: &stage},
		{Name: "null", Stage: Stage{Runs: []*Run{}, Groups: []GroupSummary{}}},
	} {
		for _, indent := range []string{"", "  "} {
			var streamed, encoded strings.Builder
			encoder := json.NewEncoder(&encoded)
			encoder.SetIndent("", indent)
			if err := errors.Join(summary.stream(&streamed, indent != ""), encoder.Encode(summary)); err != nil {
				t.Fatal(err)
			}
			if streamed.String() != encoded.String() {
				t.Errorf("streamed %s, want %s", &streamed, &encoded)
			}
		}
	}
}
