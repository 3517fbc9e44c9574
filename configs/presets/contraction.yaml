# For solve: value iteration's error by sweep against the bound γᵏ, for five discounts
#
#     gridtruth solve contraction --out contraction
#
# No episode ends in this world, so the error shrinks by γ a sweep and no faster. With
# env.name=frozenlake-8x8 episodes do end, and the rate is the spectral radius, below γ.
env: {name: gridworld-5x5}
sweep:
  gamma: [0.5, 0.8, 0.9, 0.95, 0.99]
