package agent

// algorithms is the registry, with a line for each built-in algorithm.
var algorithms = []Algorithm{
	// Policy gradient on rollouts.

	// Prediction, episodic policy gradient and replay.

	// Tabular control and bandits.
}
