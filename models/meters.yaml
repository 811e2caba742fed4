# A water network, in litres a second, with a meter on every pipe. The readings are simulated, and one meter is faulty.
# A river and a well feed a main, which splits into two districts. What flows into a junction flows out of it, so
# those nodes have no noise. `pos`, `x` and `y` only place the nodes in the picture.
title: A faulty meter
nodes:
  homes: {mean: 40, sd: 15, pos: [1, 3]}
  school: {mean: 15, sd: 5, pos: [1, 2]}
  farm: {mean: 25, sd: 10, pos: [1, 1]}
  factory: {mean: 50, sd: 20, pos: [1, 0]}
  well: {mean: 40, sd: 15, pos: [4, 3]}
  north: {coef: {homes: 1, school: 1}, noise_var: 0, pos: [2, 2.5]}
  south: {coef: {farm: 1, factory: 1}, noise_var: 0, pos: [2, 0.5]}
  main: {coef: {north: 1, south: 1}, noise_var: 0, pos: [3, 1.5]}
  river: {coef: {main: 1, well: -1}, noise_var: 0, pos: [4, 2]}
repeat:
  over:
    pipe: [homes, school, farm, factory, well, north, south, main, river]
    sd: [1.5, 0.5, 1, 2, 1, 1.5, 2.5, 2, 2]
    x: [0, 0, 0, 0, 5, 3, 3, 4, 5]
    y: [3, 2, 1, 0, 3, 3, 0, 1, 2]
  nodes:
    <pipe>_meter: {coef: {<pipe>: 1}, noise_sd: <sd>, pos: [<x>, <y>]}
  stages:
    readings: <pipe>_meter
data: meters.csv
