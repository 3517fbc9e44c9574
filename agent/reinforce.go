package agent

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/optim"
)

// Reinforce is the Monte Carlo policy gradient (Williams, 1992; Sutton and Barto, 2018,
// sections 13.3 and 13.4). After an episode, with Gₖ the return from its step k:
//
//	θ ← θ + α·Σₖ γᵏ·(Gₖ − V(sₖ))·∇log π(aₖ|sₖ)
//
// and V learns from the returns as in MonteCarlo. Without a baseline, V(sₖ) is left out.
// Deviations:
//   - An episode's terms are summed at one θ, as Williams has it; the book moves θ after each.
//   - An episode that is cut off, by the time limit or after 10,000 steps, has its return
//     completed by γᵏ·V of the state reached. So V is learned even without a baseline.
//   - No plain α suits both returns of 0.01 and returns of 1,000. So where learning_rate is
//     not given, a table or a linear function normalises the advantages and takes α = linear 0.2
//     to 0, and 0.02 for V. A learning_rate gives the plain rule. A network takes Adam's steps, by
//     default linear 1e-3 to 0, and linear 3e-4 to 0 for V.
type Reinforce struct {
	ActorCriticSettings `yaml:",inline"`
	Baseline            bool  `yaml:"baseline" doc:"Subtract the learned state value from each return."`
	NormalizeAdvantage  *bool `yaml:"normalize_advantage" doc:"Divide an episode's advantages by the root mean square of their norm in recent episodes; null does so for sgd with no learning_rate."`
}

// NewReinforce returns the defaults: tables, with a baseline.
func NewReinforce() *Reinforce {
	return &Reinforce{ActorCriticSettings: ActorCriticSettings{ApproximatorSettings: approximatorDefaults()}, Baseline: true}
}

// New implements Settings.
func (s *Reinforce) New(setup Setup) (Agent, error) {
	a := &reinforce{
		actorAndCritic: s.newActorAndCritic(setup, defaultRates{"linear 0.2 to 0", "linear 0.2 to 0", "linear 1e-3 to 0"}, defaultRates{"0.02", "0.02", "linear 3e-4 to 0"}),
		normalize:      *cmp.Or(s.NormalizeAdvantage, new(s.LearningRate == nil && s.network().Optimizer == optim.SGD)),
		baseline:       s.Baseline, episode: newEpisode(setup.Steps),
	}
	a.samples = make([]sample, 0, cap(a.episode.rewards))
	return a, nil
}

type reinforce struct {
	actorAndCritic
	baseline, normalize bool
	squares             mean // of the advantages' norms, fading with each episode
	episode             episode
	samples             []sample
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
	if a.normalize {
		a.normalizeAdvantages()
	}
	a.actor.learn(a.samples, a.steps)
	for _, s := range a.samples {
		a.fitCritic(s.observation, s.target)
	}
}

func (a *reinforce) normalizeAdvantages() {
	const fading = 0.99
	square := 0.0
	for _, s := range a.samples {
		square += s.weight * s.weight
	}
	a.squares = mean{fading * a.squares.sum, fading * a.squares.count}
	a.squares.add(square)
	if scale := math.Sqrt(a.squares.value()); scale > 0 {
		for k := range a.samples {
			a.samples[k].weight /= scale
		}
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
	state.Value(archive, "squares_sum", &a.squares.sum)
	state.Value(archive, "squares_count", &a.squares.count)
	a.episode.state(archive.Sub("episode"), &a.walker)
}
