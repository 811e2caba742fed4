"""The record of what has been drawn where, by which labels and marks find a clear place."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, product, repeat

import numpy as np

from bldiagram.render.parts.geometry import Box, Points

ARC_CELL = 5.0  # arcs are known to this precision
_BUCKET = 128.0
_ROW = 1 << 24  # packs a cell's two indices into one integer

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

    def __init__(self, arcs: Iterable[Points]) -> None:
        self._shapes: defaultdict[tuple[int, int], list[Shape]] = defaultdict(list)
        self._extents: list[Box] = []
        self._arcs: Counter[int] = Counter()
        for points in arcs:
            cells = points.real // ARC_CELL * _ROW + points.imag // ARC_CELL
            self._arcs.update(set(cells.astype(np.int64).tolist()))
            self._extents.append(Box.of(points))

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
        top, bottom = int(box.top // ARC_CELL), int(box.bottom // ARC_CELL) + 1
        columns = range(int(box.left // ARC_CELL) * _ROW, int(box.right // ARC_CELL) * _ROW + 1, _ROW)
        cells = chain.from_iterable([range(column + top, column + bottom) for column in columns])
        return sum(map(self._arcs.get, cells, repeat(0)))

    def bounds(self) -> Box:
        shapes = {shape for bucket in self._shapes.values() for shape in bucket}
        return Box.union([*self._extents, *(box.grown(margin) for box, margin in shapes)]).grown(2)
