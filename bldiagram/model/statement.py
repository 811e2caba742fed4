"""What is stated about nodes: which keys go together, the size that they imply, and their numbers as stacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.model import numbers
from bldiagram.model.numbers import MAX_NODE_SIZE, StatementError, as_floats

Spec = Mapping[str, Any]  # the keys of one node in a model file, less any that are None

MOMENT_KEYS = frozenset({"mean", "var", "sd", "cov"})
REGRESSION_KEYS = frozenset({"coef", "intercept", "noise_var", "noise_sd"})
BELIEF_KEYS = MOMENT_KEYS | REGRESSION_KEYS | {"corr", "sample"}
_SIZING_KEYS = ("elements", "mean", "intercept", "var", "noise_var", "sd", "noise_sd", "corr")
_NO_LINKS: Mapping[str, Any] = {}


@dataclass(frozen=True, slots=True)
class Statement:
    """Stacks for nodes of one shape: mean, variance and covariances, or intercept, noise variance and coefficients."""

    by_moments: bool
    centre: Floats
    var: Floats
    links: Floats  # the parents' blocks, side by side
    parent_sizes: tuple[int, ...]

    @property
    def keys(self) -> tuple[str, str, str]:
        return ("mean", "var", "cov") if self.by_moments else ("intercept", "noise_var", "coef")

    def __getitem__(self, members: Any) -> "Statement":
        arrays = (np.ascontiguousarray(array[..., members]) for array in (self.centre, self.var, self.links))
        return Statement(self.by_moments, *arrays, self.parent_sizes)  # type: ignore[arg-type, call-arg]


def links_of(spec: Spec) -> Mapping[str, Any]:
    """Each parent's block."""
    links = spec.get("coef", spec.get("cov", _NO_LINKS))
    if type(links) is not dict and not isinstance(links, Mapping):
        key = "coef" if "coef" in spec else "cov"
        raise StatementError(key, "must map each parent's name to its numbers, such as {'A': 0.5}")
    return links


def size_of(spec: Spec, parent_sizes: Sequence[int]) -> int:
    """The number of elements that a node's keys imply."""
    for key in _SIZING_KEYS:
        if key in spec and type(spec[key]) is not float and (size := _length(spec[key])) is not None:
            if not 0 < size <= MAX_NODE_SIZE:
                raise StatementError(key, f"gives the node {size:,} elements; it may have 1 to {MAX_NODE_SIZE:,}")
            return size
    for block, parent_size in zip(links_of(spec).values(), parent_sizes, strict=True):
        if not (length := _length(block)):
            return parent_size
        return min(length, MAX_NODE_SIZE) if parent_size == 1 or nesting(block) > 1 else 1
    return 1


def _length(value: Any) -> int | None:
    return len(value) if isinstance(value, list | tuple) or getattr(value, "shape", ()) != () else None


def nesting(value: Any) -> int:
    """0 for a number, 1 for a list, 2 for a matrix."""
    if isinstance(value, list | tuple):
        return 2 if value and _length(value[0]) is not None else 1
    return int(getattr(value, "ndim", 0))


def read_statement(specs: Sequence[Spec], size: int, parent_sizes: tuple[int, ...]) -> Statement:
    """Read nodes that have the same keys and shapes."""
    first = specs[0]
    by_moments = _way_of_stating(first)
    centre, var, sd, links = (
        ("mean", "var", "sd", "cov") if by_moments else ("intercept", "noise_var", "noise_sd", "coef")
    )

    def stacked(values: list[Any], key: str) -> Floats:
        return as_floats(values[0], key)[None] if len(values) == 1 else as_floats(values, key)

    def column(key: str) -> Floats:
        return stacked([spec.get(key, 0.0) for spec in specs], key)

    if sd in first:
        spread = numbers.from_sds(column(sd), column("corr") if "corr" in first else None, size, sd)
    else:
        spread = numbers.variances(column(var), size, var)
    blocks = [np.zeros((size, 0, len(specs)))]
    by_parent = zip(*(links_of(spec).values() for spec in specs), strict=True)
    for parent, parent_size, values in zip(links_of(first), parent_sizes, by_parent, strict=True):
        key = f"{links} for {parent!r}"
        blocks.append(numbers.blocks(stacked(list(values), key), size, parent_size, key))
    means = numbers.vectors(column(centre), size, centre)
    return Statement(by_moments, means, spread, np.concatenate(blocks, axis=1).copy(), parent_sizes)


def _way_of_stating(spec: Spec) -> bool:
    """True for moments, False for regression."""
    moments, regression = (sorted(keys.intersection(spec)) for keys in (MOMENT_KEYS, REGRESSION_KEYS))
    ways = "State the node either by mean, var and cov, or by coef, intercept and noise_var"
    if moments and regression:
        raise StatementError(moments[0], f"cannot go with {regression[0]}. {ways}")
    var, sd = ("noise_var", "noise_sd") if regression else ("var", "sd")
    if var in spec and sd in spec:
        raise StatementError(sd, f"cannot go with {var}. Give one of them")
    if var not in spec and sd not in spec:
        hint = "Give 0 if the parents determine the node exactly" if regression else ways
        raise StatementError(var, f"is missing. {hint}")
    if not regression and "mean" not in spec:
        raise StatementError("mean", f"is missing. {ways}")
    if "corr" in spec and sd not in spec:
        raise StatementError("corr", f"needs {sd} in place of {var}")
    return not regression


def read_regressions(count: int, parents: int, parent_size: int | None, spec: Spec) -> Statement:
    """Read arrays for many nodes at once. An array without the axis over the nodes is shared by them all.

    `parent_size` is None where the parents are among these nodes, or there are none.
    """
    coef, intercept, var = (as_floats(spec.get(key, 0.0), key) for key in ("coef", "intercept", "noise_var"))
    if coef.ndim >= 3:
        size = coef.shape[-2]
    elif "elements" in spec:
        size = len(spec["elements"])
    elif var.ndim >= 2 or intercept.ndim >= 2:
        size = (var if var.ndim >= 2 else intercept).shape[-1]
    elif parents:
        size = parent_size or 1
    elif (size := max(var.size, intercept.size)) == count > 1:
        either = (
            "could hold a number for each node, or one for each element. "
            "Give intercept the shape (n, 1) for the first, or noise_var the shape (d, d) for the second"
        )
        raise StatementError("intercept" if intercept.ndim else "noise_var", either)
    if not 0 < size <= MAX_NODE_SIZE:
        raise StatementError("noise_var", f"gives each node {size:,} elements; it may have 1 to {MAX_NODE_SIZE:,}")
    parent_size = parent_size or size

    def each(array: Floats, axes: int, key: str) -> Floats:
        if array.ndim <= axes and not (size == 1 and array.shape == (count,) and key != "coef"):
            return array[None]
        if len(array) != count:
            raise StatementError(key, f"has {len(array)} entries along its first axis, but there are {count} names")
        return array

    coef = each(coef, 3 if coef.ndim >= 3 else 1, "coef")
    coef = np.repeat(coef[:, None], parents, axis=1) if coef.ndim == 1 else coef
    if coef.shape[1] != parents:
        wanted = f"(n, k, d, parent's d) = ({count}, {parents}, {size}, {parent_size}), or that less the first axis"
        raise StatementError("coef", f"has shape {np.shape(spec['coef'])}, but must be {wanted}")
    blocks = [numbers.blocks(coef[:, k], size, parent_size, "coef") for k in range(parents)]
    arrays = (
        numbers.vectors(each(intercept, 1, "intercept"), size, "intercept"),
        numbers.variances(each(var, 2, "noise_var"), size, "noise_var"),
        np.concatenate([np.zeros((size, 0, len(coef))), *blocks], axis=1),
    )
    centre, var, links = (np.broadcast_to(array, (*array.shape[:-1], count)) for array in arrays)
    return Statement(False, centre, var, links, (parent_size,) * parents)
