# How likely is a thrower to hit the target, after 7 hits in 10 throws?
# Whatever the chance p is, the hits have mean 10 p and variance 10 p (1 - p). That variance is expected to be
# 10 (0.4 - 0.4^2 - 0.04) = 2.
title: Hitting a target
nodes:
  chance: {mean: 0.4, var: 0.04}
  hits: {coef: {chance: 10}, noise_var: 2}         # in the first ten throws
  next_hits: {coef: {chance: 10}, noise_var: 2}    # in the next ten
data: {hits: 7}
