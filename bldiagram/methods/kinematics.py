"""Bayes linear kinematics: beliefs about some nodes change without their being observed, and the change spreads.

Let u be the revised quantities, in coordinates where their present variance is the identity. Each revision adds
its precision and takes away the present precision of its own part of u, so their order cannot matter. The rest of
the diagram keeps its regression on u.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bldiagram.engine import noise
from bldiagram.engine.arrays import Floats, Ints
from bldiagram.engine.limits import DATA_ROUNDING, DERIVED_RANK
from bldiagram.engine.whitening import whitener
from bldiagram.errors import DataError, ModelError, listing
from bldiagram.model.beliefs import Beliefs, Selection, select
from bldiagram.model.factorise import read_joint

Revisions = Mapping[str | tuple[str, ...], Sequence[Any]]

_OUT_OF_RANGE = 1e-6
_NO_PRECISION = 1e-12
_ROUNDING_LEFT = 1e-14  # of the present sd, in an element that a revision fixes


@dataclass(frozen=True, slots=True)
class _Revision:
    """Rows in u, each ending in its right-hand side."""

    soft: Floats
    exact: Floats
    rounding: float  # in the exact rows' right-hand sides
    basis: Floats  # orthonormal rows that span the revised part of u


def revise(beliefs: Beliefs, revisions: Revisions) -> Beliefs:
    model, present = beliefs.model, beliefs.mean
    assert present is not None
    if not isinstance(revisions, Mapping) or not revisions:
        raise DataError("Give revisions as a mapping from a name to its new (mean, var).")
    parts = {key: select(model, key) for key in revisions}
    elements = np.unique(np.concatenate([part.elements for part in parts.values()]))
    root = beliefs.root(Selection((), elements))
    root = root @ _basis(root).T
    read = [
        _read(part, revisions[key], present[part.elements], root[np.searchsorted(elements, part.elements)])
        for key, part in parts.items()
    ]
    centre, spread = _combine(read, root.shape[1], listing(revisions))
    return _spread(beliefs, elements, present[elements] + root @ centre, root @ spread)


def _basis(root: Floats) -> Floats:
    whitening = whitener(root[:, :, None])[..., 0] if root.size else np.zeros((0, len(root)))
    return np.linalg.qr((whitening[whitening.any(axis=1)] @ root).T)[0].T


def _read(part: Selection, revision: Sequence[Any], mean: Floats, root: Floats) -> _Revision:
    where = f"The revision of {listing(part.labels, 4)}"
    if not isinstance(revision, Sequence) or len(revision) != 2:
        raise DataError(f"{where} must be a pair: its new mean and its new variance.")
    try:
        new_mean, new_var, new_root = read_joint(part.labels, *revision)
    except ModelError as error:
        raise DataError(f"{where} cannot be used. {error}") from None

    sd = np.linalg.norm(root, axis=1)
    unit, basis = np.where(sd > 0, sd, 1)[:, None], _basis(root)
    change = np.column_stack([new_mean - mean, new_root])
    within = np.linalg.qr(root @ basis.T / unit)[0] * (sd > 0)[:, None]
    outside = np.abs(change - unit * (within @ (within.T @ (change / unit))))
    allowed = _OUT_OF_RANGE * sd[:, None] * np.minimum(np.abs(change / unit).max(axis=0), 1e6)
    allowed[:, 0] += DATA_ROUNDING * sd * (np.abs(mean) / unit[:, 0]).max() + DATA_ROUNDING * np.abs(mean)
    if (outside > allowed).any():
        raise DataError(f"{where} changes a combination that is known for certain. Keep it as it is.")

    ((_, factor),) = noise.factor(new_var[:, :, None])
    rows = np.column_stack([root, new_mean - mean])[:, :, None]
    exact, rounding = np.zeros((0, rows.shape[1])), 0.0
    if factor.rank < len(rows):
        terms = np.column_stack([np.abs(root), np.abs(new_mean) + np.abs(mean)])[:, :, None]
        exact, terms = (array[..., 0] for array in factor.exact_rows(rows, terms))
        size = np.linalg.norm(exact[:, :-1], axis=1)
        binding = size > DERIVED_RANK * np.linalg.norm(terms[:, :-1], axis=1)
        exact = exact[binding] / size[binding, None]
        rounding = DATA_ROUNDING * float((terms[binding, -1] / size[binding]).sum())
    return _Revision(factor.whiten(rows)[..., 0], exact, rounding, basis)


def _combine(revisions: list[_Revision], rank: int, names: str) -> tuple[Floats, Floats]:
    """The revised mean of u, and a root of its revised variance."""
    soft, exact, basis = (np.concatenate([getattr(r, key) for r in revisions]) for key in ("soft", "exact", "basis"))
    left, strength, right = np.linalg.svd(exact[:, :-1])
    fixed = int((strength > DERIVED_RANK).sum())
    base, free = right[:fixed].T @ (left[:, :fixed].T @ exact[:, -1] / strength[:fixed]), right[fixed:].T
    allowed = 1e-9 * (1 + np.abs(base).max(initial=0)) + sum(revision.rounding for revision in revisions)
    if np.abs(exact[:, :-1] @ base - exact[:, -1]).max(initial=0) > allowed:
        raise DataError(f"The revisions of {names} fix one combination at two different values. Make them agree.")

    # What is left of the present precision may be negative. Its positive part joins the soft rows.
    weights, axes = np.linalg.eigh(np.eye(rank) - basis.T @ basis)
    added, taken = ((axes * np.sqrt(np.abs(weights)))[:, sign * weights > _NO_PRECISION].T for sign in (1, -1))
    rows = np.concatenate([soft, np.pad(added, [(0, 0), (0, 1)])])
    left, strength, right = np.linalg.svd(rows[:, :-1] @ free, full_matrices=False)
    refusal = DataError(
        f"The revisions of {names} cannot be combined: together they add so much variance that some combination "
        "would have none defined. Revise the nodes jointly, under one key that names them all."
    )
    if len(strength) < free.shape[1] or (strength <= 1e-15 * strength.max(initial=0)).any():
        raise refusal
    spread = free @ right.T / strength
    remaining, axes = np.linalg.eigh(np.eye(len(strength)) - (taken @ spread).T @ (taken @ spread))
    if (remaining <= _NO_PRECISION).any():
        raise refusal
    pull = left.T @ (rows[:, -1] - rows[:, :-1] @ base) + (taken @ spread).T @ (taken @ base)
    inner = axes / np.sqrt(remaining)
    return base + spread @ inner @ (inner.T @ pull), spread @ inner


def _spread(beliefs: Beliefs, elements: Ints, mean: Floats, root: Floats) -> Beliefs:
    """Adjust as if the elements were observed, with a right-hand side for their mean and each column of their root."""
    model, observed = beliefs.model, beliefs.solution.plan.observed.copy()
    values = np.zeros((len(observed), 1 + root.shape[1]))
    values[:, 0] = np.where(observed, beliefs.mean, 0)  # type: ignore[arg-type]
    values[elements], observed[elements] = np.column_stack([mean, root]), True
    with model.in_words():
        solution = model.solver.respond(observed, values, np.eye(1, values.shape[1])[0]).solution
    extra = solution.means[:, 1:]
    extra[np.linalg.norm(extra, axis=1) < _ROUNDING_LEFT * beliefs.solution.sd] = 0
    return Beliefs(model, solution.means[:, 0], solution, extra)
