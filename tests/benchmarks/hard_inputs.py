"""What each tool returns for the mean and variance of x, on small models whose answers are known."""

import warnings

import numpy as np
import pandas as pd
import peers
from timing import heading, row

import bldiagram as bl


def node(name, var, **coef):
    return name, coef, 0.0, var


SUM = [node("x", 1), node("b", 1), node("t", 0, x=1, b=1)]
COPIES = [node("x", 1), node("y", 1, x=1), node("y2", 0, y=1)]
# Each case is the nodes, the data, and the right answer: None where the data are impossible.
CASES = {
    "exact node: t = x + b, t seen": (SUM, {"t": 2}, (1, 0.5)),
    "duplicate: a reading and its exact copy": (COPIES, {"y": 2, "y2": 2}, (1, 0.5)),
    "contradiction: the copy differs": (COPIES, {"y": 2, "y2": 3}, None),
    "mixed units: variances of 1e-12 beside 1e12": (
        [node("x", 1e-12), node("y", 1e-12, x=1), node("u", 1e12), node("v", 1e12, u=1)],
        {"y": 2e-6, "v": 2e6},
        (1e-6, 5e-13),
    ),
    "vague prior 1e12, reading with variance 1e-6": ([node("x", 1e12), node("y", 1e-6, x=1)], {"y": 3}, (3, 1e-6)),
    "vague prior 1e12, link with variance 1e-6, no reading of either": (
        [node("a", 1e12), node("x", 1e-6, a=1), node("y", 1)],
        {"y": 0},
        (0, 1e12),
    ),
}


def in_bldiagram(nodes, data):
    diagram = bl.Diagram()
    for name, coef, intercept, var in nodes:
        diagram.add_node(name, coef=coef, intercept=intercept, noise_var=var)
    result = diagram.adjust(data)["x"]
    return result.mean.item(), result.var.item()


def in_gtsam(nodes, data):
    """An exact node is a constrained noise model, which is GTSAM's own way to state one."""
    import gtsam

    graph, keys = gtsam.GaussianFactorGraph(), {name: key for key, (name, *_) in enumerate(nodes)}
    for name, coef, _, var in nodes:
        terms = [part for other, weight in [(name, -1), *coef.items()] for part in (keys[other], -np.eye(1) * weight)]
        graph.add(*terms, np.zeros(1), gtsam.noiseModel.Diagonal.Sigmas(np.sqrt([var])))
    for name, value in data.items():
        graph.add(keys[name], np.eye(1), np.array([value], float), gtsam.noiseModel.Constrained.All(1))
    tree = graph.eliminateMultifrontal()
    return tree.optimize().at(keys["x"]).item(), tree.marginalCovariance(keys["x"]).item()


def in_pgmpy(nodes, data):
    names, mean, var = peers.pgmpy_model(nodes).predict_probability(pd.DataFrame([data]))
    return mean[0, names.index("x")], var.diagonal()[names.index("x")]


def verdict(tool, nodes, data, right):
    try:
        with warnings.catch_warnings(action="ignore"):
            answer = tool(nodes, data)
    except Exception as error:
        return f"{'refuses' if right is None else '**fails**'} ({type(error).__name__})"
    if right and np.allclose(answer, right, rtol=1e-6, atol=0):
        return "right"
    return f"**{answer[0]:.6g}, {answer[1]:.6g}**"


def main():
    heading("Input", "Right mean, variance", "bldiagram", "GTSAM", "pgmpy")
    for title, (nodes, data, right) in CASES.items():
        answers = [verdict(tool, nodes, data, right) for tool in (in_bldiagram, in_gtsam, in_pgmpy)]
        row(title, f"{right[0]:g}, {right[1]:g}" if right else "an error", *answers)
