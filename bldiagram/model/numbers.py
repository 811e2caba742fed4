"""Numbers as people state them, turned into stacks of full vectors and matrices.

Each function takes the values of several nodes at once, along the first axis, and raises `StatementError` with the
end of a sentence about the key at fault.
"""

from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Floats

MAX_NODE_SIZE = 10_000
_ASYMMETRY = 1e-9  # on the correlation scale; an inverse worked out in floating point is about this symmetric
_LARGEST = 1e300


class StatementError(Exception):
    def __init__(self, key: str, problem: str, member: int = 0) -> None:
        self.key, self.problem, self.member = key, problem, member


def axis_names(value: Any) -> list[list[str] | None]:
    """For each axis of a pandas object, its labels if they are names."""
    axes = value.axes if hasattr(value, "loc") else ()
    return [list(map(str, axis)) if any(isinstance(label, str) for label in axis) else None for axis in axes]


def as_floats(value: Any, key: str, *, missing: bool = False) -> Floats:
    """An array of finite numbers. With `missing`, None and NaN are let through as NaN."""
    first = value[0] if type(value) in (list, tuple) and len(value) else value
    if any(axis_names(first)):
        raise StatementError(key, "has labels that cannot be matched here. Put it in order, and pass its .to_numpy()")
    try:
        array = value.astype(float).filled(np.nan) if hasattr(value, "filled") else np.asarray(value)
    except (ValueError, TypeError):
        raise StatementError(key, "has rows of different lengths. Give each row the same number of entries") from None
    if array.dtype.kind not in "fiu":
        array = np.array([_as_float(item, key, missing) for item in array.ravel().tolist()]).reshape(array.shape)
    array = array.astype(float, copy=False)
    if array.size and not (array.min() > -_LARGEST and array.max() < _LARGEST):
        bad = np.abs(array) >= _LARGEST if missing else ~(np.abs(array) < _LARGEST)
        if bad.any():
            mend = "Give a finite number" + (", or null if it is missing" if missing else " under 1e300")
            raise StatementError(key, f"holds {array[bad].flat[0]}. {mend}", int(np.argwhere(np.atleast_1d(bad))[0, 0]))
    return np.asarray(array)


def _as_float(item: object, key: str, missing: bool) -> float:
    if missing and (item is None or type(item).__name__ == "NAType"):
        return np.nan
    if isinstance(item, Real | Decimal) and (missing or not isinstance(item, bool)):
        return float(item) if abs(item) < _LARGEST or item != item else np.inf  # type: ignore[operator]
    raise StatementError(key, f"holds {item!r:.60}, which is not a number")


def describe(shape: tuple[int, ...]) -> str:
    if not shape:
        return "a single number"
    return f"a list of {shape[0]}" if len(shape) == 1 else " × ".join(map(str, shape))


def _wrong_shape(key: str, values: Floats, wanted: str) -> StatementError:
    return StatementError(key, f"is {describe(values.shape[1:])}, but must be {wanted}")


def vectors(values: Floats, size: int, key: str) -> Floats:
    """A list, or one number for every element."""
    if values.shape[1:] not in ((), (size,)):
        raise _wrong_shape(key, values, f"a list of {size}, one for each element" if size > 1 else "a single number")
    result = np.empty((size, len(values)))
    result[:] = values.T
    return result


def variances(values: Floats, size: int, key: str) -> Floats:
    """A matrix, a list for its diagonal, or a number for that multiple of the identity."""
    if values.shape[1:] == (size, size):
        var = _symmetric(values.transpose(1, 2, 0).copy(), key)
    elif values.shape[1:] in ((), (size,)):
        var = np.zeros((size, size, len(values)))
        stacks.diagonal(var)[:] = values.T
    else:
        raise _wrong_shape(key, values, f"{size} × {size}, a list of {size} or a number, as the node's size is {size}")
    _refuse_negative(stacks.diagonal(var), key)
    return var


def from_sds(values: Floats, corr: Floats | None, size: int, key: str) -> Floats:
    """Variances from standard deviations, and a correlation matrix or one correlation for every pair."""
    sd = vectors(values, size, key)
    _refuse_negative(sd, key)
    if sd.max() >= _LARGEST**0.5:
        raise StatementError(key, f"holds {sd.max()}. Give a number under 1e150")
    matrix = np.zeros((size, size, len(values)))
    if corr is not None and corr.ndim > 1:
        if corr.shape[1:] != (size, size):
            raise _wrong_shape("corr", corr, f"{size} × {size}, or one number for every pair")
        matrix = _symmetric(corr.transpose(1, 2, 0).copy(), "corr")
        if np.abs(stacks.diagonal(matrix) - 1).max() > _ASYMMETRY:
            raise StatementError("corr", "must have 1 all along its diagonal")
    elif corr is not None:
        if size == 1:
            raise StatementError("corr", "is between a node's own elements, and this has one. For a parent, give cov")
        matrix[:] = corr
    if np.abs(matrix).max() > 1 + _ASYMMETRY:
        raise StatementError("corr", f"holds {matrix.flat[np.abs(matrix).argmax()]:g}, which is not between −1 and 1")
    stacks.diagonal(matrix)[:] = 1
    return matrix * (sd * sd[:, None])


def blocks(values: Floats, size: int, parent_size: int, key: str) -> Floats:
    """A matrix, a flat list where either side is scalar, or a number for that multiple of the identity."""
    shape = values.shape[1:]
    if shape == (size, parent_size) or (shape == (size * parent_size,) and 1 in (size, parent_size)):
        return values.reshape(-1, size, parent_size).transpose(1, 2, 0)
    if not shape and size == parent_size:
        return np.eye(size)[:, :, None] * values
    wanted = f"{size} × {parent_size}: a row for each element of the node and a column for each element of the parent"
    raise _wrong_shape(key, values, wanted)


def _refuse_negative(values: Floats, key: str) -> None:
    if values.min() < 0:
        raise StatementError(key, f"holds {values.min():g}, but cannot be negative", int(values.min(axis=0).argmin()))


def _symmetric(var: Floats, key: str) -> Floats:
    # Compared in tiles, as a large transpose falls out of the cache.
    tiles = [slice(start, start + 128) for start in range(0, len(var), 128)]
    pairs = ((a, b) for i, a in enumerate(tiles) for b in tiles[i:])
    if all((var[a, b] == stacks.transposed(var[b, a])).all() for a, b in pairs):
        return var
    sd = np.sqrt(np.abs(stacks.diagonal(var)))
    uneven = np.abs(var - stacks.transposed(var)) > _ASYMMETRY * sd * sd[:, None]
    if uneven.any():
        i, j, member = np.argwhere(uneven)[0].tolist()
        entries = (
            f"{var[i, j, member]:.12g} in row {i + 1}, column {j + 1}, but {var[j, i, member]:.12g} in row {j + 1}"
        )
        raise StatementError(key, f"is not symmetric: it has {entries}, column {i + 1}. Make them equal", member)
    return (var + stacks.transposed(var)) / 2
