# What coaching adds to a test score at each of eight schools, and which school's experiment to run again.
# The estimates and their standard errors are from D. B. Rubin, "Estimation in Parallel Randomized Experiments",
# Journal of Educational Statistics 6 (1981). The beliefs about `overall` and the spread about it are this example's.
title: Coaching in eight schools
nodes:
  overall: {mean: 0, sd: 15}
repeat:
  over: schools.csv
  nodes:
    <school>: {coef: {overall: 1}, noise_sd: 10}                        # the school's true effect
    trial_<school>: {coef: {<school>: 1}, noise_sd: <standard_error>}
    again_<school>: {coef: {<school>: 1}, noise_sd: <standard_error>}   # the same experiment, not yet run
  data:
    trial_<school>: <estimate>
drawing: {path_correlations: false}
