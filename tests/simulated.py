"""Seeded simulated models, in the layout of a model file, with data drawn from them."""

import numpy as np
from oracle import Dense

SHAPES = {
    "chain": lambda k, rng: [k - 1],
    "tree": lambda k, rng: [rng.integers(k)],
    "band": lambda k, rng: rng.choice(np.arange(max(k - 6, 0), k), min(k, rng.integers(4)), replace=False),
    "lattice": lambda k, rng: [p for p in (k - 1 if k % 12 else -1, k - 12) if p >= 0],
    "star": lambda k, rng: sorted({0, rng.integers(min(k, 5))}),
}


def simulate(seed, count=12, shape="band", singular=0.0, sizes=(1, 2, 3), observed=0.35):
    """Numbers are multiples of 1/8, so a variance that is meant to be singular is so exactly."""
    rng = np.random.default_rng(seed)
    nodes, truth, data = {}, {}, {}
    for k in range(count):
        name, size = f"n{k}", int(rng.choice(sizes))
        parents = [f"n{parent}" for parent in SHAPES[shape](k, rng)] if k else []
        root = np.tril(rng.integers(-6, 7, (size, size)), -1) / 8 + np.diag(rng.integers(5, 12, size)) / 8
        if rng.random() < singular:
            root[:, rng.integers(size) :] = 0
        coef = {parent: rng.integers(-5, 6, (size, len(truth[parent]))) / 8 for parent in parents}
        intercept = rng.integers(-20, 21, size) / 8
        truth[name] = intercept + root @ rng.normal(size=size) + sum(coef[p] @ truth[p] for p in parents)
        nodes[name] = {"coef": coef, "intercept": intercept, "noise_var": root @ root.T}
    for k in rng.permutation(count)[: max(round(observed * count), 1)]:
        values = truth[f"n{k}"].tolist()
        if len(values) > 1 and rng.random() < 0.3:
            values[rng.integers(len(values))] = None
        data[f"n{k}"] = values
    return {"nodes": nodes, "data": data}


def by_moments(model):
    dense, nodes = Dense(model), {}
    for name, own in dense.at.items():
        cov = {parent: dense.var[np.ix_(own, dense.at[parent])] for parent in model["nodes"][name]["coef"]}
        var = dense.var[np.ix_(own, own)]
        nodes[name] = {"mean": dense.mean[own], "var": (var + var.T) / 2, "cov": cov}
    return model | {"nodes": nodes}


def in_other_units(model, seed):
    """The same beliefs with each element rescaled by up to a million either way, and those factors."""
    rng = np.random.default_rng(seed)
    units = {name: 10 ** rng.uniform(-6, 6, len(node["intercept"])) for name, node in model["nodes"].items()}
    nodes = {
        name: {
            "coef": {parent: block * units[name][:, None] / units[parent] for parent, block in node["coef"].items()},
            "intercept": node["intercept"] * units[name],
            "noise_var": node["noise_var"] * np.outer(units[name], units[name]),
        }
        for name, node in model["nodes"].items()
    }
    data = {
        name: [None if value is None else value * unit for value, unit in zip(values, units[name], strict=True)]
        for name, values in model["data"].items()
    }
    return {"nodes": nodes, "data": data}, units
