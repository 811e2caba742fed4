"""One buffer for a stack per group, so that rows bound for many groups are moved in one call."""

import numpy as np

from bldiagram.engine.arrays import Floats, Ints, offsets
from bldiagram.engine.plan import Plan

_NOWHERE = -(2**40)  # an address with this in it is clipped to the spare cell at 0


class Arena:
    """A matrix of zeros for each clique of a plan, with the given rows for each group and some extra columns."""

    def __init__(self, plan: Plan, heights: list[int], extra_columns: int) -> None:
        self._plan = plan
        self._shapes = [
            (height, len(group.frontal) + len(group.separator) + extra_columns, len(group.heights))
            for group, height in zip(plan.groups, heights, strict=True)
        ]
        rows, self._widths, self._counts = np.array(self._shapes or [(0, 0, 0)]).T
        self._starts = offsets(rows * self._widths * self._counts) + 1
        self._cells = np.zeros(self._starts[-1])

    def __getitem__(self, group: int) -> Floats:
        return self._cells[self._starts[group] : self._starts[group + 1]].reshape(self._shapes[group])

    def addresses(self, clique: Ints, rows: Ints, columns: Ints) -> Ints:
        """The cells at some rows and columns of each clique's matrix. A row or column of −1 is nowhere."""
        group = self._plan.group_of[clique]
        stride = self._counts[group]
        origin = self._starts[group] + self._plan.slot[clique]
        by_row = np.where(rows < 0, _NOWHERE, origin + rows * (stride * self._widths[group]))
        return by_row[:, None] + np.where(columns < 0, _NOWHERE, columns * stride)

    def put(self, addresses: Ints, values: Floats) -> None:
        self._cells.put(addresses, values, mode="clip")

    def take(self, addresses: Ints) -> Floats:
        """The cells at these addresses, with zero for nowhere, in an arena that `put` was never used on."""
        return self._cells.take(addresses, mode="clip")
