package agent

// algorithms is the registry, with a line for each built-in algorithm.
var algorithms = []Algorithm{
	// Policy gradient on rollouts.
	{"ppo", "Proximal policy optimisation: epochs of minibatches on a clipped ratio", func() Settings { return NewPPO() }},
	{"trpo", "Trust region policy optimisation: a natural-gradient step within a KL radius", func() Settings { return NewTRPO() }},
	{"a2c", "Advantage actor–critic: one gradient step on each short rollout", func() Settings { return NewA2C() }},

	// Prediction, episodic policy gradient and replay.
	{"td0", "TD(0): a policy's values from one-step targets, as a table, a linear function or a network", func() Settings { return NewTD0() }},
	{"monte_carlo", "Monte Carlo: a policy's values from whole returns", func() Settings { return NewMonteCarlo() }},
	{"reinforce", "REINFORCE: the policy gradient from whole returns, with or without a baseline", func() Settings { return NewReinforce() }},
	{"actor_critic", "One-step actor–critic: the policy gradient from the TD error", func() Settings { return NewActorCritic() }},
	{"dqn", "Deep Q-learning with replay, a target network and optional double targets", func() Settings { return NewDQN() }},

	// Tabular control and bandits.
	{"q_learning", "Q-learning: off-policy temporal-difference control on a table", func() Settings { return NewQLearning() }},
	{"double_q", "Double Q-learning: two tables, so that noise does not inflate the maximum", func() Settings { return NewDoubleQ() }},
	{"sarsa", "SARSA: learns the values of the ε-greedy policy that it follows", func() Settings { return NewSarsa() }},
	{"expected_sarsa", "Expected SARSA: averages over the next action instead of sampling it", func() Settings { return NewExpectedSarsa() }},
	{"dyna_q", "Dyna-Q: Q-learning on real steps and on steps from a learned model", func() Settings { return NewDynaQ() }},
	{"model_based", "Estimates the MDP by counting, and plans on the estimate", func() Settings { return NewModelBased() }},
	{"epsilon_greedy", "Bandits: the best arm so far, or a random one with chance ε", func() Settings { return NewEpsilonGreedy() }},
	{"ucb", "Bandits: the arm with the highest upper confidence bound", func() Settings { return NewUCB() }},
	{"gradient_bandit", "Bandits: gradient ascent on a softmax of preferences", func() Settings { return NewGradientBandit() }},
	{"thompson", "Bandits: the arm with the highest draw from its posterior", func() Settings { return NewThompson() }},
}
