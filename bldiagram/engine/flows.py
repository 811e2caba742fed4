"""Adjusting nodes by their parents: one after another, each on its own, and each after all the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Floats, offsets
from bldiagram.engine.steps import Change, Measures, State, Targets
from bldiagram.engine.whitening import absorb

_ROUNDING_LEFT = 1e-12  # of a node's prior sd, once parents have determined it


@dataclass(frozen=True, slots=True)
class _Family:
    """A stack of nodes in their own coordinates, over the parents that they have not yet been adjusted by."""

    root: Floats  # the nodes' rows, then the parents'
    surprise: Floats  # for the nodes, minus their shift; for the parents, value less expectation
    scale: Floats  # prior sds
    size: int

    def rows(self, start: int, stop: int) -> "_Family":
        """The nodes, with some of the parents' rows."""
        keep = np.r_[: self.size, self.size + start : self.size + stop]
        return _Family(self.root[keep], self.surprise[keep], self.scale[keep], self.size)

    def state(self) -> State:
        return State(-self.surprise[: self.size], stacks.gram(self.root[: self.size]))

    def adjusted(self, start: int, stop: int) -> tuple["_Family", Floats, Floats]:
        """After some of the parents' rows; with a root of the variance that they resolve, and the shift."""
        source = slice(self.size + start, self.size + stop)
        keep = np.r_[: source.start, source.stop : len(self.root)]
        whitening, loading, root = absorb(self.root[keep], self.root[source], self.scale[source])
        shift = stacks.apply(loading, stacks.apply(whitening, self.surprise[source]))
        after = _Family(root, self.surprise[keep] - shift, self.scale[keep], self.size)
        return after, loading[: self.size], shift[: self.size]

    def step(self) -> Change:
        """Adjust by all of the parents' rows."""
        _, loading, shift = self.adjusted(0, len(self.root) - self.size)
        return Change(self.state(), stacks.gram(loading), shift, _ROUNDING_LEFT**2)


def parent_steps(mean: Floats, root: Floats, values: Floats, parent_sizes: list[int]) -> Floats:
    """Measure a stack of families, given each one's prior and its parents' values, NaN where there are none.

    Returns the measures by parent, then as in turn, leaving and arriving.
    """
    starts = offsets(np.array(parent_sizes)).tolist()
    size = len(mean) - starts[-1]
    targets = Targets(mean[:size], root[:size])
    root = np.concatenate([targets.root, root[size:]])
    # NaN spreads from a parent without a value to exactly the steps that need it.
    surprise = np.concatenate([np.zeros_like(mean[:size]), values - mean[size:]])
    family = _Family(root, surprise, stacks.row_norms(root), size)
    if len(parent_sizes) == 1:
        only = np.array(targets.measure(family.step()))
        return np.broadcast_to(only, (1, 3, *only.shape))
    table = np.empty((len(parent_sizes), 3, len(Measures._fields), mean.shape[1]))
    in_turn, arriving = (_halving(family, starts, later_too=later_too) for later_too in (False, True))
    for kind, ready in enumerate((in_turn, _alone(family, starts), arriving)):
        for parent, before in enumerate(ready):
            table[parent, kind] = targets.measure(before.step())
    return table


def _alone(family: _Family, starts: list[int]) -> Iterator[_Family]:
    for start, stop in pairwise(starts):
        yield family.rows(start, stop)


def _halving(family: _Family, starts: list[int], *, later_too: bool) -> Iterator[_Family]:
    """Each parent after those before it, or after all others. Halving keeps the work cubic in their number."""
    if len(starts) == 2:
        yield family
        return
    half = len(starts) // 2
    cut = starts[half]
    first = family.adjusted(cut, starts[-1])[0] if later_too else family.rows(0, cut)
    yield from _halving(_narrowed(first), starts[: half + 1], later_too=later_too)
    second = family.adjusted(0, cut)[0]
    yield from _halving(_narrowed(second), [start - cut for start in starts[half:]], later_too=later_too)


def _narrowed(family: _Family) -> _Family:
    if family.root.shape[1] < 2 * len(family.root) + 32:
        return family
    return _Family(stacks.squared_up(family.root), family.surprise, family.scale, family.size)
