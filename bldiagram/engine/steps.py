"""Measuring a step: how much of a target's prior variance it resolves, and how surprising the change is.

Everything is in coordinates where the target's prior variance is the identity. There the resolution transform is
the resolved variance itself, and the bearing is the change in expectation.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Floats
from bldiagram.engine.limits import ROUNDING
from bldiagram.engine.whitening import rank_of, whitener

NOTHING_RESOLVED = 1e-9  # of what was left: under this a step has no size ratio
WORTH_A_WARNING = 0.01
_NO_CHANGE = 1e-22  # a size ratio under this is rounding


class Measures(NamedTuple):
    """One step for each target of a stack. NaN stands for a figure that is not defined."""

    resolution: Floats
    size: Floats
    size_ratio: Floats
    path_correlation: Floats
    warning: Floats
    share: Floats
    element_resolution: Floats


@dataclass(frozen=True, slots=True)
class State:
    """Beliefs about targets, in their coordinates. `shift` is from the prior mean, and NaN without values."""

    shift: Floats
    var: Floats
    blur: Floats | float = 0.0  # the rounding in the trace of `var`

    @property
    def left(self) -> Floats:
        return np.asarray(stacks.diagonal(self.var).sum(axis=0))


@dataclass(frozen=True, slots=True)
class Change:
    """What a step does to targets: the variance that it resolves, and the shift that it adds."""

    before: State
    resolved: Floats
    shift: Floats
    blur: Floats | float = 0.0

    @classmethod
    def between(cls, before: State, after: State) -> "Change":
        return cls(before, before.var - after.var, after.shift - before.shift, before.blur + after.blur)


class Targets:
    """A stack of quantities, with the prior beliefs that their steps are measured against."""

    def __init__(self, mean: Floats, root: Floats) -> None:
        self.mean, self.whitening = mean, whitener(root)
        self.rank = rank_of(self.whitening)
        self.root = stacks.product(self.whitening, root)
        sd = stacks.row_norms(root)
        self.prior = State(np.zeros_like(mean), stacks.gram(self.root), self._blur(sd, self.rank))
        standardised = stacks.product(self.root, stacks.transposed(root / np.where(sd > 0, sd, 1)[:, None]))
        self._element_metric = stacks.gram(standardised) / np.maximum((sd > 0).sum(axis=0), 1)

    def state(self, mean: Floats, root: Floats, terms: Floats | None = None) -> State:
        """Later beliefs. `terms` is the size of what the root's rows were summed from, if not their own."""
        var = stacks.gram(stacks.product(self.whitening, root))
        blur = self._blur(stacks.row_norms(root) if terms is None else terms, stacks.diagonal(var).sum(axis=0))
        return State(stacks.apply(self.whitening, mean - self.mean), var, blur)

    def measure(self, change: Change) -> Measures:
        """The one measure of a step, for parents, arcs, stages and residuals alike."""
        left, earlier = change.before.left, change.before.shift
        expected = stacks.diagonal(change.resolved).sum(axis=0)
        expected = np.where(expected > change.blur + ROUNDING * left, np.minimum(expected, left), 0)
        size, earlier_size = (np.einsum("ib,ib->b", shift, shift) for shift in (change.shift, earlier))
        earlier_expected = self.prior.left - left
        with np.errstate(all="ignore"):
            share = np.where(left > 0, expected / left, 0)
            ratio = np.where(share >= NOTHING_RESOLVED, size / expected, np.nan)
            has_bearing = earlier_expected >= NOTHING_RESOLVED * self.rank + self.prior.blur + change.before.blur
            has_bearing &= earlier_size > _NO_CHANGE * earlier_expected
            correlation = np.einsum("ib,ib->b", earlier, change.shift) / np.sqrt(size) / np.sqrt(earlier_size)
            correlation = np.where(has_bearing & (ratio > _NO_CHANGE), np.clip(correlation, -1, 1), np.nan)
        by_element = np.einsum("ijb,ijb->b", change.resolved, self._element_metric)
        return Measures(
            np.minimum(expected / np.maximum(self.rank, 1), 1),
            size,
            ratio,
            correlation,
            _surprising(change.resolved, expected, np.where(share >= WORTH_A_WARNING, size, 0)),
            share,
            np.where(expected > 0, np.clip(by_element, 0, 1), 0),
        )

    def canonical(self, change: Change) -> tuple[Floats, Floats, Floats]:
        """Canonical resolutions, largest first; their directions, one a column; and the change along each.

        Only the first `rank` of each are real.
        """
        resolved = change.resolved.copy()
        stacks.diagonal(resolved)[:] -= ~(self.whitening != 0).any(axis=1)
        values, vectors = np.linalg.eigh(resolved.transpose(2, 0, 1))
        axes = vectors.T[::-1]
        directions = stacks.transposed(stacks.product(axes, self.whitening))
        return np.clip(values.T[::-1], 0, 1), directions, stacks.apply(axes, change.shift)

    def _blur(self, terms: Floats, left: Floats) -> Floats:
        error = ROUNDING * stacks.apply(np.abs(self.whitening), terms).sum(axis=0)
        return np.asarray(error * (4 * np.sqrt(left) + error))


def _surprising(resolved: Floats, expected: Floats, size: Floats) -> Floats:
    """1 where √size > √Σλ + 2·√max λ. The largest λ is at least their mean, which settles most cases."""
    excess = np.sqrt(size) - np.sqrt(expected)
    largest = expected / len(resolved)
    doubtful = np.flatnonzero(excess > 2 * np.sqrt(largest))
    if len(doubtful) and len(resolved) > 1:
        largest[doubtful] = np.linalg.eigvalsh(resolved[..., doubtful].transpose(2, 0, 1))[:, -1]
    return np.asarray(excess > 2 * np.sqrt(largest), float)
