"""Variances and covariances from a kernel over inputs, with scikit-learn's conventions.

With r the distance between two points, each input measured in its own `length`:

    squared exponential    var · exp(−r²/2)
    Matérn                 var · 2^(1−ν)/Γ(ν) · (√(2ν) r)^ν · K_ν(√(2ν) r)
"""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from bldiagram.engine.arrays import Floats
from bldiagram.errors import ModelError, listing
from bldiagram.model.labelled import by_label
from bldiagram.model.numbers import MAX_NODE_SIZE, StatementError, as_floats, axis_names, describe

Kind = Literal["squared_exponential", "matern"]

MAX_NU = 30  # beyond it the Bessel function overflows at distances that matter
_FAR = 1e6  # squared lengths, at which the closed forms have long since underflowed to zero


def kernel(
    inputs: ArrayLike,
    others: ArrayLike | None = None,
    *,
    kind: Kind = "squared_exponential",
    length: ArrayLike = 1.0,
    var: float = 1.0,
    nu: float | None = None,
    nugget: ArrayLike = 0.0,
) -> Floats:
    """The variance of a process at `inputs`, or its covariance with the process at `others`.

    Points are a list of numbers, or a matrix with a row for each. `length` is one number, or one for each column.
    `nu` is the smoothness of a Matérn kernel, 1.5 by default. `nugget` is a variance that is added to each point on
    its own, so it plays no part in a covariance with `others`.

    >>> kernel([0, 2], length=2, var=4, nugget=1).round(3).tolist()
    [[5.0, 2.426], [2.426, 5.0]]
    """
    from scipy.spatial.distance import cdist

    try:
        rows, columns = [*axis_names(inputs), None, None][:2]
        points = _points(by_label(inputs, "inputs"), "inputs")
        targets = points if others is None else _points(by_label(others, "others", None, columns), "others")
        length, nugget = by_label(length, "length", columns), by_label(nugget, "nugget", rows)
        if targets.shape[1] != points.shape[1]:
            raise StatementError("others", f"has {targets.shape[1]} columns, but inputs has {points.shape[1]}")
        lengths = _amounts(length, "length", points.shape[1], "each column of inputs")
        if not lengths.all():
            raise StatementError("length", "must be above 0")
        scale, nuggets = _amounts(var, "var"), _amounts(nugget, "nugget", len(points), "each point")
        smoothness = _smoothness(kind, nu)
    except StatementError as fault:
        raise ModelError(f"In the kernel, {fault.key} {fault.problem}.") from None
    # Taking off an origin first keeps the digits of inputs such as timestamps.
    squared = cdist((points - points[0]) / lengths, (targets - points[0]) / lengths, "sqeuclidean")
    matrix = _correlations(squared, smoothness)
    matrix *= scale
    if others is None:
        matrix[np.diag_indices(len(points))] += nuggets
    return matrix


def _points(given: ArrayLike, key: str) -> Floats:
    points = as_floats(given, key)
    if points.ndim not in (1, 2) or not points.size:
        raise StatementError(key, f"is {describe(points.shape)}, but must be a list of numbers, or a row a point")
    if len(points) > MAX_NODE_SIZE:
        raise StatementError(key, f"has {len(points):,} points, and the limit is {MAX_NODE_SIZE:,}")
    return points.reshape(len(points), -1)


def _amounts(given: ArrayLike, key: str, count: int = 1, each: str = "") -> Floats:
    amounts = as_floats(given, key)
    if amounts.shape not in ((), (1,), (count,)):
        wanted = f"one number, or a list of {count}: one for {each}" if count > 1 else "one number"
        raise StatementError(key, f"is {describe(amounts.shape)}, but must be {wanted}")
    if amounts.min() < 0:
        raise StatementError(key, f"holds {amounts.min():g}, but cannot be negative")
    return amounts


def _smoothness(kind: str, nu: float | None) -> float:
    if kind not in get_args(Kind):
        raise StatementError("kind", f"is {kind!r}, but the kinds are {listing(get_args(Kind))}")
    if kind == "squared_exponential":
        if nu is not None:
            raise StatementError("nu", "goes only with the kind 'matern'")
        return np.inf
    smoothness = 1.5 if nu is None else _amounts(nu, "nu").item()
    if not 0 < smoothness <= MAX_NU:
        raise StatementError("nu", f"must be above 0 and at most {MAX_NU}. For more, use the squared exponential")
    return float(smoothness)


def _correlations(squared: Floats, nu: float) -> Floats:
    """Overwrites the squared distances, as the matrix may be large."""
    if nu == np.inf:
        return np.exp(np.multiply(squared, -0.5, out=squared), out=squared)
    squared *= 2 * nu
    x = np.sqrt(np.minimum(squared, _FAR, out=squared), out=squared)
    if nu in (0.5, 1.5, 2.5):
        polynomial = 1.0 if nu == 0.5 else 1 + x if nu == 1.5 else 1 + x * (1 + x / 3)
        return np.multiply(polynomial, np.exp(np.negative(x, out=x), out=x), out=x)
    from scipy.special import gamma, kv

    with np.errstate(all="ignore"):
        matrix = 2 ** (1 - nu) / gamma(nu) * x**nu * kv(nu, x)
    return np.where(np.isfinite(matrix), np.minimum(matrix, 1), 1.0)
