"""From one joint specification, or from a table of samples, to beliefs node by node."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from bldiagram.engine import noise, stacks
from bldiagram.engine.arrays import Floats, Ints, offsets
from bldiagram.engine.limits import ROUNDING, NegativeVarianceError
from bldiagram.engine.moments import regress_roots
from bldiagram.engine.whitening import whitener
from bldiagram.errors import DataError, ModelError, listing, suggestion
from bldiagram.model import numbers, wording
from bldiagram.model.graph import parents_first
from bldiagram.model.labelled import by_label
from bldiagram.model.numbers import MAX_NODE_SIZE, StatementError, as_floats
from bldiagram.model.statement import Spec

Nodes = Mapping[str, Sequence[str] | str | int | None] | Sequence[str]
Arcs = Iterable[Sequence[str]]

_NEEDS_AN_ARC = 1e-8  # a partial correlation
_CONTRADICTS = 1e-6  # looser, as a covariance that the user worked out from others has been rounded
_ROUNDING = 1e-13  # in a covariance, on the correlation scale


class Layout:
    """Nodes laid end to end. Each is given by its elements' names or by its size."""

    def __init__(self, nodes: Nodes) -> None:
        names = [nodes] if isinstance(nodes, str) else list(nodes)
        if not names or len(set(names)) < len(names):
            raise ModelError("Give at least one node, and each node once.")
        self.elements: dict[str, tuple[str, ...]] = {}
        for name in names:
            given = nodes[name] if isinstance(nodes, Mapping) else None
            if given is None or isinstance(given, int | np.integer):
                size = 1 if given is None else min(int(given), MAX_NODE_SIZE + 1)
                self.elements[name] = wording.default_elements(name, size)
            else:
                self.elements[name] = (given,) if isinstance(given, str) else tuple(given)
            if not self.elements[name]:
                raise ModelError(f"Node {name!r} has no elements. List their names, or give their number.", name)
        starts = offsets(np.array([len(own) for own in self.elements.values()]))
        if starts[-1] > MAX_NODE_SIZE:
            raise ModelError(f"A joint specification may have {MAX_NODE_SIZE:,} elements. State larger ones by node.")
        self.at = {name: np.arange(starts[i], starts[i + 1]) for i, name in enumerate(names)}
        self.labels = [element for own in self.elements.values() for element in own]

    def of(self, names: Iterable[str]) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *(self.at[name] for name in names)])

    def spec(self, name: str) -> dict[str, Any]:
        own = self.elements[name]
        return {} if own == wording.default_elements(name, len(own)) else {"elements": list(own)}

    def parents(self, arcs: Arcs) -> dict[str, list[str]]:
        parents: dict[str, list[str]] = {name: [] for name in self.at}
        for arc in getattr(arcs, "edges", arcs):
            if isinstance(arc, str) or len(arc) != 2:
                raise ModelError(f"An arc must be a pair of names, parent first, but got {arc!r}.")
            for name in arc:
                if name not in parents:
                    raise ModelError(f"In the arc {arc[0]} → {arc[1]}, {name!r} is no node.{suggestion(name, parents)}")
            if arc[0] not in parents[arc[1]]:
                parents[arc[1]].append(arc[0])
        return parents


def read_joint(labels: Sequence[str], mean: Any, var: Any, key: str = "var") -> tuple[Floats, Floats, Floats]:
    """A checked mean and variance of labelled quantities, with a root of the variance."""
    try:
        centre = numbers.vectors(as_floats(by_label(mean, "mean", labels), "mean")[None], len(labels), "mean")[:, 0]
        spread = numbers.variances(as_floats(by_label(var, key, labels, labels), key)[None], len(labels), key)[..., 0]
        return centre, spread, noise.root_of(spread)
    except StatementError as fault:
        raise ModelError(f"For {listing(labels, 4)}: {fault.key} {fault.problem}.") from None
    except NegativeVarianceError as fault:
        raise ModelError(f"{key} is incoherent, {wording.negative(fault, labels)}") from None


def specs_from_joint(nodes: Nodes, mean: Any, var: Any, arcs: Arcs | None = None) -> dict[str, Spec]:
    """Nodes by moments. Without arcs, each has the parents that it needs among the nodes before it."""
    layout = Layout(nodes)
    mean, var, root = read_joint(layout.labels, mean, var)
    if arcs is None:
        parents = _needed_parents(layout, root)
    else:
        parents = layout.parents(arcs)
        order = parents_first(parents)
        for i, name in enumerate(order):
            _refuse_missing_arc(layout, root, name, parents[name], order[:i])
    specs: dict[str, Spec] = {}
    for name, own in layout.at.items():
        cov = {parent: var[np.ix_(own, layout.at[parent])] for parent in parents[name]}
        specs[name] = layout.spec(name) | {"mean": mean[own], "var": var[np.ix_(own, own)], "cov": cov}
    return specs


def specs_from_samples(layout: Layout, rows: Floats, arcs: Arcs | None = None) -> dict[str, Spec]:
    """Each node's least-squares regression on its parents, with every variance divided by n − 1."""
    if len(gaps := np.argwhere(np.isnan(rows))):
        row, column = gaps[0]
        raise DataError(f"Sample {row + 1} has no value for {layout.labels[column]!r}. Fill it in, or drop the row.")
    parents = None if arcs is None else layout.parents(arcs)
    widest = max(len(layout.of([name, *own])) for name, own in parents.items()) if parents else rows.shape[1]
    if len(rows) <= widest:
        raise DataError(
            f"{len(rows):,} samples are too few for {widest:,} elements that depend on each other, as some would seem "
            "to be known exactly. Give more samples, or fewer arcs."
        )
    mean = rows[0] + (rows - rows[0]).mean(axis=0)
    root = stacks.squared_up((rows - mean).T[:, :, None])[..., 0] / np.sqrt(len(rows) - 1)
    root = _with_exact_relations(root, 4 * ROUNDING * np.abs(rows).max(axis=0))
    specs: dict[str, Spec] = {}
    for name, above in (parents or _needed_parents(layout, root)).items():
        own, inputs = layout.at[name], layout.of(above)
        coef, left = regress_roots(root[own], root[inputs])
        blocks = np.split(coef, np.cumsum([len(layout.at[parent]) for parent in above])[:-1], axis=1)
        regression = {"coef": dict(zip(above, blocks, strict=False)), "intercept": mean[own] - coef @ mean[inputs]}
        specs[name] = layout.spec(name) | regression | {"noise_var": left @ left.T}
    return specs


def _with_exact_relations(root: Floats, rounding: Floats) -> Floats:
    """Where a column is a combination of earlier ones but for the rounding in its values, make it exactly so.

    Otherwise later columns would be regressed on that rounding.
    """
    root, free = root.copy(), np.arange(len(root))
    while len(free):
        lower = np.linalg.qr(root[free].T).R.T[:, :, None].copy()
        with np.errstate(all="ignore"):
            stacks.diagonal(lower)[stacks.diagonal(lower) == 0] = np.finfo(float).tiny
            whitening = stacks.solve_triangular(lower, stacks.identity(len(free), 1), lower=True)[..., 0]
            lost = ~(np.abs(whitening) @ rounding[free] < 1)
        if not lost.any():
            break
        at = int(lost.argmax())
        coef = root[free[at]] @ (whitening[:at, :at] @ root[free[:at]]).T @ whitening[:at, :at]
        floor = rounding[free[at]] + np.abs(coef) @ rounding[free[:at]]
        terms = free[:at][np.abs(coef) > floor * np.linalg.norm(whitening[:at, :at], axis=0)]
        root[free[at]] = regress_roots(root[free[at : at + 1]], root[terms])[0] @ root[terms]
        free = np.delete(free, at)
    return root


def _partial_correlations(root: Floats, own: Ints, given: Ints, others: Ints) -> Floats:
    """Between each of a node's elements and each of some others, with 0 for what is within rounding."""
    rows = np.concatenate([own, others])
    coef, left = regress_roots(root[rows], root[given])
    sd = np.linalg.norm(left, axis=1)
    terms = np.linalg.norm(root[rows], axis=1) + np.abs(coef) @ np.linalg.norm(root[given], axis=1)
    cov, cut = left[: len(own)] @ left[len(own) :].T, len(own)
    real = np.abs(cov) > _ROUNDING * np.outer(terms[:cut], terms[cut:])
    return np.asarray(cov / np.where(real, np.outer(sd[:cut], sd[cut:]), np.inf))


def _refuse_missing_arc(layout: Layout, root: Floats, name: str, parents: list[str], earlier: list[str]) -> None:
    others = [other for other in earlier if other not in parents]
    at = layout.of(others)
    partial = _partial_correlations(root, layout.at[name], layout.of(parents), at)
    if np.abs(partial).max(initial=0) > _CONTRADICTS:
        row, column = np.unravel_index(np.abs(partial).argmax(), partial.shape)
        other = next(other for other in others if at[column] in layout.at[other])
        pair = listing([layout.labels[at[column]], layout.elements[name][row]])
        raise ModelError(
            f"There is no arc between {other!r} and {name!r}, yet {pair} have the partial correlation "
            f"{partial[row, column]:.4g}{f' given {listing(parents)}' if parents else ''}. Add the arc "
            f"{other} → {name}, or change their covariance.",
            name,
        )


def _needed_parents(layout: Layout, root: Floats) -> dict[str, list[str]]:
    """For each node, earlier ones that separate it from the rest, of which none can be spared."""
    count = len(root)
    basis, whitening = np.zeros((count, root.shape[1])), np.zeros((count, count))  # basis = whitening · root
    parents: dict[str, list[str]] = {}
    for name, own in layout.at.items():
        done = slice(own[0])
        loading = root[own] @ basis[done].T
        left = root[own] - loading @ basis[done]
        left -= (left @ basis[done].T) @ basis[done]
        coef, sd = loading @ whitening[done, done], np.linalg.norm(root[own], axis=1)

        def separate(chosen: list[str], own: Ints = own) -> bool:
            if len(chosen) == len(parents):
                return True
            partial = _partial_correlations(root, own, layout.of(chosen), np.arange(own[0]))
            return bool(np.abs(partial).max() <= _NEEDS_AN_ARC)

        # An earlier element's coefficient, times its sd given all the others, is what dropping it would lose.
        precision = np.linalg.norm(whitening[done, done], axis=0)
        matters = (np.abs(coef) > _NEEDS_AN_ARC / 10 * np.outer(np.linalg.norm(left, axis=1), precision)).any(axis=0)
        chosen = [other for other in parents if matters[layout.at[other]].any()]
        chosen = chosen if separate(chosen) else list(parents)
        own_whitening = whitener(left[:, :, None], sd[:, None])[..., 0]
        basis[own], whitening[own, done], whitening[np.ix_(own, own)] = (
            own_whitening @ left,
            -own_whitening @ coef,
            own_whitening,
        )
        # Where something is singular, or rounding is large, coefficients do not tell which nodes are needed.
        if len(chosen) <= 12 or not whitening[: own[-1] + 1].any(axis=1).all():
            for other in list(chosen):
                if separate(fewer := [kept for kept in chosen if kept != other]):
                    chosen = fewer
        parents[name] = chosen
    return parents
