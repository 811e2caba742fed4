"""A short way in for the commonest node: a root or a regression, written out in full, that is plainly valid.

The general checks work on stacks, and cost the same for one node as for hundreds. This only ever accepts a node;
anything doubtful is left to them, so every error comes from one place.
"""

from typing import Any

import numpy as np
from scipy.linalg import lapack

from bldiagram.model.statement import Spec
from bldiagram.model.store import NodeStore

_NUMBERS = frozenset({float, int, np.float64})
_REGRESSION = frozenset({"coef", "intercept", "noise_var"})
_MODEST = 1e18
_LARGEST_NODE = 50


def added_quickly(store: NodeStore, name: str, spec: Spec) -> bool:
    if spec.keys() <= _REGRESSION:
        coef, intercept, var = spec.get("coef", {}), spec.get("intercept", 0.0), spec.get("noise_var")
    elif len(spec) == 2:
        coef, intercept, var = {}, spec.get("mean"), spec.get("var")
    else:
        return False
    index, sizes = store.index, store.sizes
    if type(coef) is not dict or type(name) is not str or not name or name in index or not coef.keys() <= index.keys():
        return False
    parents = [index[parent] for parent in coef]
    parent_sizes = tuple([sizes[parent] for parent in parents])
    numbers: Any = [intercept, var, *coef.values()]
    if type(var) in _NUMBERS:
        size = 1
        for number in numbers:
            if type(number) not in _NUMBERS or not -_MODEST < number < _MODEST:
                return False
        if numbers[1] < 0 or parent_sizes.count(1) < len(parents):
            return False
    else:
        size, numbers = _flattened(numbers, parent_sizes)
        if not size:
            return False
    store.unstacked[size, parent_sizes].append((len(sizes), parents, numbers))
    index[name] = len(sizes)
    store.names.append(name)
    sizes.append(size)
    return True


def _flattened(values: list[Any], parent_sizes: tuple[int, ...]) -> tuple[int, Any]:
    """A node's size and all its numbers in one row; or a size of 0."""
    if any(hasattr(value, "loc") or (type(value) is list and value and hasattr(value[0], "loc")) for value in values):
        return 0, None
    try:
        intercept, var, *blocks = arrays = [np.asanyarray(value) for value in values]
    except (ValueError, TypeError):
        return 0, None
    size = len(var) if var.ndim == 2 else 0
    shapes = [(size,) if intercept.ndim else (), (size, size), *((size, width) for width in parent_sizes)]
    for array, shape in zip(arrays, shapes, strict=True):
        if array.shape != shape or array.dtype.kind not in "fi" or type(array) is not np.ndarray:
            return 0, None
    centre = intercept if intercept.ndim else [intercept] * size
    row = np.concatenate([centre, var, *blocks], axis=None, dtype=float)
    valid = 0 < size <= _LARGEST_NODE and np.abs(row).max() < _MODEST and var.tobytes() == var.T.tobytes()
    return (size, row) if valid and not lapack.dpotrf(var)[1] else (0, None)
