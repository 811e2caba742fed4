"""Plane geometry. A point is a complex number, with y running down the page as it does in SVG."""

import cmath
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]
Cubic = tuple[complex, complex, complex, complex]


def polar(radius: float, turns: float) -> complex:
    """The offset at a share of a full turn, anticlockwise from 3 o'clock."""
    return cmath.rect(radius, -math.tau * turns)


def turns_of(offset: complex) -> float:
    return -cmath.phase(offset) / math.tau


def unit(offset: complex) -> complex:
    return offset / abs(offset) if offset else 1


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def at(cls, centre: complex, width: float, height: float) -> "Box":
        x, y = centre.real, centre.imag
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @classmethod
    def of(cls, points: Points) -> "Box":
        return cls(*map(float, (points.real.min(), points.imag.min(), points.real.max(), points.imag.max())))

    @classmethod
    def union(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> complex:
        return complex(self.left + self.right, self.top + self.bottom) / 2

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)


def line(start: complex, end: complex) -> Cubic:
    return start, (2 * start + end) / 3, (start + 2 * end) / 3, end


def bend(start: complex, corner: complex, end: complex) -> Cubic:
    """The parabola from `start` to `end` that heads for `corner`."""
    return start, (start + 2 * corner) / 3, (end + 2 * corner) / 3, end


def split(cubic: Cubic, passed: Callable[[complex], bool]) -> tuple[Cubic, Cubic]:
    """Cut a curve where `passed` turns true. It must be false at the start and true at the end."""
    a, b, c, d = cubic
    linear, square, cube = 3 * (b - a), 3 * (a - 2 * b + c), d - a + 3 * (b - c)
    t, step = 0.5, 0.25
    for _ in range(14):
        t += -step if passed(a + t * (linear + t * (square + t * cube))) else step
        step /= 2
    ab, bc, cd = a + t * (b - a), b + t * (c - b), c + t * (d - c)
    abc, bcd = ab + t * (bc - ab), bc + t * (cd - bc)
    cut = abc + t * (bcd - abc)
    return (a, ab, abc, cut), (cut, bcd, cd, d)


@cache
def _bernstein(count: int) -> Points:
    t = np.linspace(0, 1, count)
    return np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1).astype(np.complex128)


@dataclass(frozen=True, slots=True)
class Route:
    """The path of an arc: cubic curves, end to end."""

    cubics: Sequence[Cubic]

    @classmethod
    def through(cls, controls: Sequence[complex]) -> "Route":
        """From a start and three more points a curve, as Graphviz gives them."""
        return cls(list(zip(controls[0::3], controls[1::3], controls[2::3], controls[3::3], strict=False)))

    @classmethod
    def rounded(cls, corners: Sequence[complex], radius: float) -> "Route":
        """Straight runs from corner to corner."""
        cubics, at = [], corners[0]
        for (before, corner), after in zip(pairwise(corners), corners[2:], strict=False):
            reach = min(radius, abs(corner - before) / 2, abs(after - corner) / 2)
            entry, leave = corner - reach * unit(corner - before), corner + reach * unit(after - corner)
            cubics += [line(at, entry), bend(entry, corner, leave)]
            at = leave
        return cls([*cubics, line(at, corners[-1])])

    @property
    def start(self) -> complex:
        return self.cubics[0][0]

    @property
    def end(self) -> complex:
        return self.cubics[-1][3]

    def mapped(self, move: Callable[[complex], complex]) -> "Route":
        return Route([(move(a), move(b), move(c), move(d)) for a, b, c, d in self.cubics])

    def reversed(self) -> "Route":
        return Route([(d, c, b, a) for a, b, c, d in reversed(self.cubics)])

    def cut(self, passed: Callable[[complex], bool]) -> tuple["Route", "Route"]:
        """The parts before and after the place where `passed` turns true."""
        index = next(i for i, cubic in enumerate(self.cubics) if passed(cubic[3]))
        before, after = split(self.cubics[index], passed)
        return Route([*self.cubics[:index], before]), Route([after, *self.cubics[index + 1 :]])

    def beyond(self, centre: complex, radius: float) -> "Route":
        """What is left once the route has come out of a circle."""
        start, *controls, end = self.cubics[0]
        heading = unit(end - start)
        is_straight = all(abs(((point - start) / heading).imag) < 0.05 for point in controls)
        if is_straight and start == centre and abs(end - start) > radius:  # most are, and they need no search
            return Route([line(start + radius * heading, end), *self.cubics[1:]])
        return self.cut(lambda point: abs(point - centre) > radius)[1]

    def points(self, spacing: float) -> Points:
        """Points along the route, no further apart than `spacing`."""
        runs = []
        for a, b, c, d in self.cubics:
            speed = 3 * max(abs(b - a), abs(c - b), abs(d - c))
            # Powers of two keep the cache of weights small.
            runs.append(_bernstein(2 << int(speed / spacing / 2 + 1).bit_length()) @ np.array((a, b, c, d)))
        return np.concatenate(runs)
