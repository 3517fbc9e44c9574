package agent

import (
	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
)

// trustRegion measures distance from an old policy: by the KL divergence, averaged over a
// batch's states, and by that divergence's curvature.
type trustRegion struct {
	actor           *nets.MLP
	logProbs, probs []float32 // [distinct observation][action], of the old policy
	shares          []float32 // by distinct observation: its share of the batch
}

func newTrustRegion(actor *nets.MLP) *trustRegion {
	entries := actor.Capacity() * actor.Outputs
	return &trustRegion{actor, make([]float32, entries), make([]float32, entries), make([]float32, actor.Capacity())}
}

// centre makes these log-probabilities the old policy's. rows gives each sample's row in them.
func (r *trustRegion) centre(logProbs []float32, rows []int32) {
	r.logProbs = append(r.logProbs[:0], logProbs...)
	r.probs, r.shares = r.probs[:len(logProbs)], r.shares[:len(logProbs)/r.actor.Outputs]
	simd.Exp(r.probs, logProbs)
	clear(r.shares)
	for _, row := range rows {
		r.shares[row]++ // exact, as a rollout has at most 2²⁴ samples
	}
	simd.Scale(r.shares, r.shares, 1/float32(len(rows)))
}

// divergence returns the mean KL(old ‖ new), over all actions and not only the sampled ones.
func (r *trustRegion) divergence(newLogProbs []float32) float64 {
	kl := 0.0
	for i, prob := range r.probs {
		kl += float64(r.shares[i/r.actor.Outputs]) * float64(prob) * (float64(r.logProbs[i]) - float64(newLogProbs[i]))
	}
	return max(0, kl)
}

// fisherProduct returns F·v = Jᵀ·(diag(p) − ppᵀ)·J·v in the actor's Grad, where J is the Jacobian
// of the logits. The actor's last Forward must have been of the old policy on this batch.
func (r *trustRegion) fisherProduct(v []float32) []float32 {
	changes, actions := r.actor.Tangent(v), r.actor.Outputs
	for row, share := range r.shares {
		probs, change := r.probs[row*actions:][:actions], changes[row*actions:][:actions]
		var expected float32
		for action, prob := range probs {
			expected += prob * change[action]
		}
		for action, prob := range probs {
			change[action] = share * prob * (change[action] - expected)
		}
	}
	r.actor.Backward(changes)
	return r.actor.Grad
}
