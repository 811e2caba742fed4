"""Simulated models as NumPy arrays. Each node has its own coefficients and a full noise variance."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Batch:
    """Nodes of one shape. Parents are positions in the workload's list of names."""

    nodes: np.ndarray  # (n,)
    parents: np.ndarray  # (n, k)
    coef: np.ndarray  # (n, k, d, parent's d)
    intercept: np.ndarray  # (n, d)
    noise_var: np.ndarray  # (n, d, d)
    values: np.ndarray  # (n, d), NaN where the node is not observed


class Workload:
    """Batches in an order in which parents come first, with the names that each tool is handed."""

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        self.batches, self.count = [], 0

    def add(self, parents, size, parent_size=0, observed=False):
        parents = np.asarray(parents, int)
        n, k = parents.shape
        root = self.rng.normal(size=(n, size, size)) / np.sqrt(size)
        batch = Batch(
            np.arange(self.count, self.count + n),
            parents,
            self.rng.normal(size=(n, k, size, parent_size)) * 0.7 / np.sqrt(max(k * parent_size, 1)),
            self.rng.normal(size=(n, size)),
            root @ root.transpose(0, 2, 1) + 0.5 * np.eye(size),
            np.where(np.reshape(observed, (-1, 1)), self.rng.normal(size=(n, size)), np.nan),
        )
        self.batches.append(batch)
        self.count += n
        return batch.nodes

    def named(self):
        self.names = [f"n{i}" for i in range(self.count)]
        self.hidden = [int(i) for b in self.batches for i in b.nodes[np.isnan(b.values[:, 0])]]
        self.hidden_names = [self.names[i] for i in self.hidden]
        self.batch_names = [[self.names[i] for i in b.nodes] for b in self.batches]
        self.parent_names = [[[self.names[p] for p in row] for row in b.parents.tolist()] for b in self.batches]
        self.data = {
            self.names[i]: row
            for b in self.batches
            for i, row in zip(b.nodes, b.values, strict=True)
            if not np.isnan(row[0])
        }
        return self


def chain(n):
    work = Workload()
    work.add([[]], 4)
    work.add(np.arange(n - 1)[:, None], 4, 4)
    work.add(np.arange(n)[:, None], 2, 4, observed=True)
    return work.named()


def tree(n):
    work = Workload()
    parent = (work.rng.random(n - 1) * np.arange(1, n)).astype(int)
    work.add([[]], 3)
    work.add(parent[:, None], 3, 3, observed=~np.isin(np.arange(1, n), parent))
    return work.named()


def lattice(side):
    work = Workload()
    at = np.zeros((side, side), int)
    at[0, 1:] = np.arange(1, side)
    at[1:, 0] = np.arange(side, 2 * side - 1)
    at[1:, 1:] = np.arange(2 * side - 1, side * side).reshape(side - 1, side - 1)
    work.add([[]], 2)
    work.add(np.r_[at[0, :-1], at[:-1, 0]][:, None], 2, 2)
    work.add(np.c_[at[1:, :-1].ravel(), at[:-1, 1:].ravel()], 2, 2)
    work.add(work.rng.choice(side * side, side * side // 5, replace=False)[:, None], 2, 2, observed=True)
    return work.named()


def dense(size, readings):
    work = Workload()
    work.add([[]], size)
    work.add([[0]], readings, size, observed=True)
    return work.named()


def scalars(n=150, observed=10):
    work = Workload()
    seen = work.rng.choice(n, observed, replace=False)
    for i in range(n):
        work.add([work.rng.choice(i, min(i, work.rng.integers(3)), replace=False)], 1, 1, observed=i in seen)
    work.named()
    work.plain = [
        (name, dict(zip(parents, b.coef.ravel().tolist(), strict=True)), b.intercept.item(), b.noise_var.item())
        for (name,), (parents,), b in zip(work.batch_names, work.parent_names, work.batches, strict=True)
    ]
    work.data = {name: value.item() for name, value in work.data.items()}
    return work
