package agent

// algorithms is the registry, with a line for each built-in algorithm.
var algorithms = []Algorithm{
	// Policy gradient on rollouts.
	{"ppo", "Proximal policy optimisation: epochs of minibatches on a clipped ratio", func() Settings { return NewPPO() }},
	{"trpo", "Trust region policy optimisation: a natural-gradient step within a KL radius", func() Settings { return NewTRPO() }},
	{"a2c", "Advantage actor–critic: one gradient step on each short rollout", func() Settings { return NewA2C() }},

	// Prediction, episodic policy gradient and replay.

	// Tabular control and bandits.
}
