package agent

import (
	"slices"

	"github.com/gridtruth/gridtruth/env/state"
)

// Reinforce is the Monte Carlo policy gradient (Williams, 1992; Sutton and Barto, 2018,
// sections 13.3 and 13.4). After an episode, with Gₖ the return from its step k:
//
//	θ ← θ + α·Σₖ γᵏ·(Gₖ − V(sₖ))·∇log π(aₖ|sₖ)
//
// and V learns from the returns as in MonteCarlo. Without a baseline, V(sₖ) is left out. The
// default α is 0.02 for a table or a linear function, and linear 1e-3 to 0 for a network.
// Deviations:
//   - An episode's terms are summed at one θ, as Williams has it; the book moves θ after each.
//   - An episode that is cut off, by the time limit or after 10,000 steps, has its return
//     completed by γᵏ·V of the state reached. So V is learned even without a baseline.
type Reinforce struct {
	ActorCriticSettings `yaml:",inline"`
	Baseline            bool `yaml:"baseline" doc:"Subtract the learned state value from each return."`
}

// NewReinforce returns the defaults: tables, with a baseline.
func NewReinforce() *Reinforce {
	return &Reinforce{ActorCriticSettings{ApproximatorSettings: approximatorDefaults()}, true}
}

// New implements Settings.
func (s *Reinforce) New(setup Setup) (Agent, error) {
	a := &reinforce{
		actorAndCritic: s.newActorAndCritic(setup, defaultRates{"0.02", "0.02", "linear 1e-3 to 0"}),
		baseline:       s.Baseline, episode: newEpisode(setup.Steps),
	}
	a.samples = make([]sample, 0, cap(a.episode.rewards))
	return a, nil
}

type reinforce struct {
	actorAndCritic
	baseline bool
	episode  episode
	samples  []sample
}

func (a *reinforce) Advance(steps int64) {
	for range steps {
		if t := a.step(); a.episode.add(&t) {
			a.update(t.valueAfter(a.critic))
			a.episode.reset()
		}
	}
}

func (a *reinforce) update(following float64) {
	e := &a.episode
	a.samples = slices.Grow(a.samples[:0], len(e.rewards))[:len(e.rewards)]
	for k, observation := range slices.Backward(e.observations) {
		following = e.rewards[k] + a.gamma*following
		advantage := following
		if a.baseline {
			advantage -= a.critic.at(observation)[0]
		}
		a.samples[k] = sample{observation: observation, action: e.actions[k], weight: e.discounts[k] * advantage, target: following}
	}
	a.actor.learn(a.samples, a.steps)
	for _, s := range a.samples {
		a.fitCritic(s.observation, s.target)
	}
}

// LastGradient is 0 in the middle of an episode, since the last step made no update.
func (a *reinforce) LastGradient() []float64 {
	gradient := a.actor.LastGradient()
	if len(a.episode.rewards) > 0 {
		return make([]float64, len(gradient))
	}
	return gradient
}

func (a *reinforce) State(archive *state.Archive) {
	a.actorAndCritic.State(archive)
	a.episode.state(archive.Sub("episode"), &a.walker)
}
