package dp

import (
	"math/rand/v2"
	"testing"
)

func TestAGoalIsProvedCertainOnlyWhereFollowingThePolicyAgrees(t *testing.T) {
	m := model(t, field(70, 0).MDP, 0.99)
	best := must(m.Optimal(t.Context())).Policy
	for limit, want := range map[int]bool{100: false, 200: false, 500: true, 1e9: true} {
		e := m.NewEvaluator()
		e.chain.build(m.MDP, 1, best, true)
		if got := e.chain.surelyArrives(m.MDP.Start, limit); got != want {
			t.Errorf("within %d steps the proof is %v", limit, got)
		}
		followed := must(e.Episode(t.Context(), best, limit))
		near(t, "success", must(e.Success(t.Context(), best, limit)), followed.Success, 1e-9)
	}

	r, proved := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		mdp := randomMDP(r, 1+r.IntN(5), 0.4, func() float64 { return 0 })
		for i := range mdp.Outcomes {
			o := &mdp.Outcomes[i]
			o.Goal = o.Terminated && r.IntN(5) > 0 || r.IntN(20) == 0
		}
		mdp.HasGoals = true
		e, policy, limit := model(t, mdp, 0.9).NewEvaluator(), randomPolicy(r, mdp), 1+r.IntN(300)
		if e.chain.build(mdp, 1, policy, true); e.chain.surelyArrives(mdp.Start, limit) {
			proved++
			near(t, "a proved success", must(e.Episode(t.Context(), policy, limit)).Success, 1, 1e-9)
		}
	}
	if proved < 100 {
		t.Errorf("only %d random cases were proved", proved)
	}
}
