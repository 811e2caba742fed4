# The Nile's yearly flow at Aswan, in 10^8 cubic metres, as a level that drifts and is read with error.
# The flows are in the public domain. They come from statsmodels' `nile` data set, which cites G. W. Cobb,
# "The Problem of the Nile", Biometrika 65 (1978).
title: The Nile at Aswan, 1871-1970
repeat:
  over: nile.csv
  nodes:
    level_<year>: {coef: {level_<year-1>: 1}, noise_var: 1469.1}
    flow_<year>: {coef: {level_<year>: 1}, noise_var: 15099}
  first:
    level_<year>: {mean: 0, var: 1e6}
  data:
    flow_<year>: <volume>
# Under so vague a prior the first stage fills every ring, so the rings show what it left.
drawing: {baseline: first, path_correlations: false}
