"""Shapes that the engine was not tuned to, and the cost of the diagnostics. No peer: the yardstick is the chain."""

from functools import partial

import numpy as np
import ours
import workloads
from timing import best_times, duration, heading, row
from workloads import Workload

import bldiagram as bl


def star(n):
    work = Workload()
    work.add([[]], 3)
    work.add(work.add(np.zeros((n, 1)), 3, 3)[:, None], 2, 3, observed=True)
    return work.named()


def many_parents(n):
    work = Workload()
    work.add([work.add(np.zeros((n, 0)), 1)], 1, 1, observed=True)
    return work.named()


def crossed(n):
    work = Workload()
    rows, columns = work.add(np.zeros((n // 100, 0)), 1), work.add(np.zeros((100, 0)), 1)
    work.add(np.c_[work.rng.choice(rows, n), work.rng.choice(columns, n)], 1, 1, observed=True)
    return work.named()


def mixed_sizes(n):
    """A tree in layers, with nodes of sizes 1 to 6."""
    work = Workload()
    layer = {2: work.add([[]], 2)}
    for _ in range(20):
        below = {size: [] for size in range(1, 7)}
        for parent_size, nodes in layer.items():
            for size, parts in below.items():
                parents = work.rng.choice(nodes, n // 120 // len(layer))[:, None]
                parts.append(work.add(parents, size, parent_size, work.rng.random(len(parents)) < 0.3))
        layer = {size: np.concatenate(parts) for size, parts in below.items()}
    return work.named()


def exact_chain(n):
    """Half of each state has no noise, and nor have the readings."""
    work = workloads.chain(n // 2)
    steps, readings = work.batches[1:]
    steps.noise_var[:, 2:] = steps.noise_var[:, :, 2:] = readings.noise_var[:, 1] = readings.noise_var[:, :, 1] = 0
    return work


def singular_tree(n):
    work = workloads.tree(n)
    hidden = np.isnan(work.batches[1].values[:, 0])
    root = work.rng.normal(size=(hidden.sum(), 3, 1)) * (work.rng.random((hidden.sum(), 1, 1)) < 0.7)
    work.batches[1].noise_var[hidden] = root @ root.transpose(0, 2, 1)
    return work


def gappy_chain(n):
    work = workloads.chain(n // 2)
    for values in work.data.values():
        values[work.rng.random(2) < 0.3] = np.nan
    return work


def from_arrays(make, n):
    work = make(n)
    return lambda: everything(ours.build(work), work.data)


def everything(diagram, data):
    analysis = diagram.adjust(data)
    for name in list(diagram)[:: max(len(diagram) // 50, 1)]:
        analysis[name].var  # noqa: B018 - works out the variances of all nodes of this size
    return analysis


def one_by_one(specs):
    diagram = bl.Diagram()
    for name, spec in specs.items():
        diagram.add_node(name, **spec)
    return diagram


def stationary(n, lags, by_moments, build):
    """Pairs that follow a first-order autoregression, stated with one or two parents each."""
    var = np.array([[1, 0.3], [0.3, 1]])
    specs = {"x0": {"mean": [0.0, 0.0], "var": var.tolist()}}
    for t in range(1, n):
        cov = {f"x{t - lag}": (0.8**lag * var).tolist() for lag in range(1, min(lags, t) + 1)}
        regression = {"coef": {f"x{t - 1}": [[0.8, 0.0], [0.0, 0.8]]}, "noise_var": (0.36 * var).tolist()}
        specs[f"x{t}"] = specs["x0"] | {"cov": cov} if by_moments else regression
    data = {f"x{t}": [1, 0] for t in range(0, n, 5)}
    return lambda: everything(build(specs), data)


def from_dict(specs):
    return bl.Diagram.from_dict({"nodes": specs})


SHAPES = {
    "chain, for comparison": lambda n: from_arrays(workloads.chain, n // 2),
    "tree of sizes 1 to 6": partial(from_arrays, mixed_sizes),
    "one parent of half the nodes": lambda n: from_arrays(star, n // 2),
    "one child of n/100 parents": lambda n: from_arrays(many_parents, n // 100),
    "crossed effects, n/100 × 100": partial(from_arrays, crossed),
    "chain with half its equations exact": partial(from_arrays, exact_chain),
    "tree with singular noise": partial(from_arrays, singular_tree),
    "chain with missing elements": partial(from_arrays, gappy_chain),
    "by moments, from a dict": lambda n: stationary(n, 1, True, from_dict),
    "by regression, one by one": lambda n: stationary(n, 1, False, one_by_one),
    "by moments on two parents, one by one, n/10": lambda n: stationary(n // 10, 2, True, one_by_one),
}


def diagnostics():
    work = workloads.tree(100_000)
    diagram, name = ours.build(work), work.names[1]

    def fresh():
        diagram.add_nodes([])  # forgets the plan
        return diagram.adjust(work.data)

    plain, *others = best_times(
        lambda: fresh().vars(work.hidden_names),
        lambda: fresh()[name].parents,
        lambda: fresh()[name].stages,
        lambda: fresh()[name].residual,
    )
    heading("On the tree of 100,000, for every node", "Time", "Over the plain adjustment")
    row("plain adjustment", duration(plain), "1×")
    for title, time in zip(("per-parent steps and arc flows", "8 stages", "residuals"), others, strict=True):
        row(f"with {title}", duration(time), f"{time / plain:.1f}×")


def main():
    heading("Shape, build and solve", "n = 10,000", "n = 100,000")
    for title, make in SHAPES.items():
        times = [best_times(make(n), seconds=0.5, least=2)[0] for n in (10_000, 100_000)]
        row(title, *map(duration, times))
    diagnostics()
