"""Putting combinations of elements, and the engine's faults, into words."""

from collections.abc import Sequence

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.engine.limits import MAX_CLIQUE, NegativeVarianceError
from bldiagram.errors import ModelError
from bldiagram.model.numbers import StatementError


def default_elements(name: str, size: int) -> tuple[str, ...]:
    return (name,) if size == 1 else tuple(f"{name}[{i}]" for i in range(size))


def percent(share: float, decimals: int = 1) -> str:
    """Never 0% or 100% unless it is so."""
    if 1e-12 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{abs(share):.{decimals}%}"


def combination(weights: Floats, labels: Sequence[str], most: int = 8) -> str:
    """Such as `a − 2·b`, with only the largest terms of a long one."""
    used = np.flatnonzero(weights)
    shown = np.sort(used[np.argsort(-np.abs(weights[used]), kind="stable")[:most]])
    text = ""
    for i in shown.tolist():
        size = f"{abs(weights[i]):.4g}"
        text += f" {'−' if weights[i] < 0 else '+'} {'' if size == '1' else size + '·'}{labels[i]}"
    text = text[3:] if text.startswith(" +") else "−" + text[3:]
    return text + (f" + {len(used) - most:,} smaller terms" if len(used) > most else "")


def misstated(name: str, fault: StatementError) -> ModelError:
    return ModelError(f"Node {name!r}: {fault.key} {fault.problem}.", name, fault.key.split()[0])


def negative(fault: NegativeVarianceError, labels: Sequence[str]) -> str:
    """The end of a sentence on why beliefs are incoherent."""
    return (
        f"as {combination(fault.weights, labels)} would have the negative variance {fault.variance:.4g}. "
        "Weaken the covariances or raise the variances."
    )


def too_dense(name: str, size: int) -> ModelError:
    return ModelError(
        f"The diagram is too dense to solve: around node {name!r}, {size:,} or more elements would have to be held "
        f"together. The limits are {MAX_CLIQUE:,} at once and about 5 GB in all. Remove arcs, or observe or drop "
        "some of the nodes that tie the graph together.",
        name,
    )
