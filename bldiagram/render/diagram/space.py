"""The record of what has been drawn where, by which labels and marks find a clear place."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from bldiagram.render.parts.geometry import Box, Points

ARC_CELL = 5.0  # arcs are known to this precision
_BUCKET = 128.0

Shape = tuple[Box, float]  # all points within a distance of a box, so a disc too


def disc(centre: complex, radius: float) -> Shape:
    return Box(centre.real, centre.imag, centre.real, centre.imag), radius


def _buckets(shape: Shape) -> Iterable[tuple[int, int]]:
    (left, top, right, bottom), margin = shape
    return product(
        range(int((left - margin) // _BUCKET), int((right + margin) // _BUCKET) + 1),
        range(int((top - margin) // _BUCKET), int((bottom + margin) // _BUCKET) + 1),
    )


class Space:
    """Shapes must not overlap. Arcs may be covered, but are better left clear."""

    def __init__(self, arcs: Sequence[Points]) -> None:
        self._shapes: defaultdict[tuple[int, int], list[Shape]] = defaultdict(list)
        self._has_arcs = bool(arcs)
        points = np.concatenate(arcs) if arcs else np.zeros(1, np.complex128)
        self._extent = Box.of(points)
        rows = ((points.imag - self._extent.top) / ARC_CELL).astype(np.intp)
        columns = ((points.real - self._extent.left) / ARC_CELL).astype(np.intp)
        self._crossed = np.zeros((rows.max() + 1, columns.max() + 1), bool)
        self._crossed[rows, columns] = self._has_arcs

    def take(self, shape: Shape) -> None:
        for bucket in _buckets(shape):
            self._shapes[bucket].append(shape)

    def release(self, shape: Shape) -> None:
        for bucket in _buckets(shape):
            self._shapes[bucket].remove(shape)

    def is_free(self, shape: Shape) -> bool:
        (left, top, right, bottom), margin = shape
        for bucket in _buckets(shape):
            for (other_left, other_top, other_right, other_bottom), other_margin in self._shapes.get(bucket, ()):
                reach = margin + other_margin
                across = max(other_left - right, left - other_right, 0)
                if across < reach:
                    down = max(other_top - bottom, top - other_bottom, 0)
                    if across * across + down * down < reach * reach:
                        return False
        return True

    def arcs_under(self, box: Box) -> int:
        """How much arc a box would cover, in cells."""
        x, y = self._extent[:2]
        left, right = (box[0] - x) / ARC_CELL, (box[2] - x) / ARC_CELL
        top, bottom = (box[1] - y) / ARC_CELL, (box[3] - y) / ARC_CELL
        if right < 0 or bottom < 0:
            return 0
        cells = self._crossed[max(int(top), 0) : int(bottom) + 1, max(int(left), 0) : int(right) + 1]
        return int(np.count_nonzero(cells))

    def bounds(self) -> Box:
        taken = [(*box, margin) for bucket in self._shapes.values() for box, margin in bucket]
        left, top, right, bottom, margin = np.array(taken).T
        corners = np.concatenate([left - margin + 1j * (top - margin), right + margin + 1j * (bottom + margin)])
        return Box.union([Box.of(corners), *[self._extent] * self._has_arcs]).grown(2)
