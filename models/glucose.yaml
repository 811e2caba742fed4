# Goldstein and Wooff's oral glucose tolerance test, in mmol/litre. A doctor takes the test herself, to learn how
# a typical healthy elderly patient would respond.
title: Glucose tolerance test
nodes:
  D0: {mean: 4.16, var: 1.12}                     # the doctor's level, fasting
  D2: {mean: 6.25, var: 2.43, cov: {D0: 0.72}}    # and two hours after the glucose
  G:                                              # the same two levels for a patient
    elements: [G0, G2]
    mean: [4.16, 6.25]
    var: [[1.12, 0.72], [0.72, 2.43]]
    cov: {D0: [0.62, 0.30], D2: [0.30, 0.43]}
data: {D0: 5.4, D2: 9.8}
