"""A node's label: its name and numbers, and the search for a place beside the ring that no arc crosses."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bldiagram.render.diagram.content import Face
from bldiagram.render.diagram.space import Space, disc
from bldiagram.render.parts import svg
from bldiagram.render.parts.geometry import Box, unit
from bldiagram.render.parts.text import shorten, text_width, wrap
from bldiagram.render.parts.theme import MUTED, PAPER

_NAME_SIZE, _NUMBER_SIZE = 14.0, 11.5
_LEADING = 1.22
_WIDEST = 132.0
_PADDING = 1.5
_APART = 12.0
_DOUBT = 25.0  # the cost of a place as near another ring as its own, in cells of arc covered
_SIDES = (1j, -1j, 1, -1, 1 + 1j, -1 + 1j, 1 - 1j, -1 - 1j)
_ANCHORS = {0.0: "start", 0.5: "middle", 1.0: "end"}


class _Line(NamedTuple):
    words: str
    is_name: bool
    size: float
    width: float


def _flush(box: Box, centre: complex) -> float:
    """Lines are flush with the side that faces the ring: 0 for the left, 1 for the right, and a half for neither."""
    return 0.0 if box.left > centre.real else 1.0 if box.right < centre.real else 0.5


@dataclass(frozen=True, slots=True)
class Label:
    lines: list[_Line]
    size: complex  # width + height·j

    @classmethod
    def of(cls, face: Face) -> "Label":
        names = [(words, True, _NAME_SIZE) for words in wrap(face.label, _WIDEST, _NAME_SIZE, True, most=4)]
        numbers = [(shorten(words, 1.5 * _WIDEST, _NUMBER_SIZE), False, _NUMBER_SIZE) for words in face.numbers]
        lines = [_Line(words, bold, size, text_width(words, size, bold)) for words, bold, size in names + numbers]
        size = complex(max(line.width for line in lines), _LEADING * sum(line.size for line in lines))
        return cls(lines, size + 2 * _PADDING * (1 + 1j))

    def beside(self, centre: complex, radius: float, side: complex) -> Box:
        corner = centre + radius * unit(side)
        middle = corner + complex(side.real * self.size.real, side.imag * self.size.imag) / 2
        return Box.at(middle, self.size.real, self.size.imag)

    def strips(self, box: Box, centre: complex) -> Iterator[Box]:
        """The part of the box that each line covers."""
        flush, top = _flush(box, centre), box.top + _PADDING
        for line in self.lines:
            left = box.left + _PADDING + flush * (box.width - 2 * _PADDING - line.width)
            yield Box(left, top, left + line.width, top := top + _LEADING * line.size)

    def draw(self, box: Box, centre: complex, space: Space, stage: int | None) -> str:
        """Relative to the node's centre. An arc that could not be avoided fades behind the words."""
        flush, backing, parts = _flush(box, centre), [], []
        for line, strip in zip(self.lines, self.strips(box, centre), strict=True):
            own = Box.at(strip.centre - centre, strip.width, strip.height)
            if space.arcs_under(strip):
                backing.append(svg.rect(own, fill=PAPER, fill_opacity=0.85))
            at = complex(own.left + flush * own.width, own.centre.imag)
            style = {} if line.is_name else {"fill": MUTED, "class_": "numbers", "data_stage": stage}
            parts.append(svg.text(line.words, at, line.size, _ANCHORS[flush], line.is_name, **style))
        return svg.tag("g", *backing, *parts, class_="label")


def _candidates(
    label: Label, centre: complex, near: float, far: float, first: complex
) -> Iterator[tuple[float, float, Box]]:
    """Places in order of merit, each with a penalty in cells of arc covered, and its distance from the centre."""
    for rank, side in enumerate(dict.fromkeys((first, -first, *_SIDES))):
        for radius in dict.fromkeys((near, far)):
            yield 0.3 * rank + 0.25 * (radius > near), radius, label.beside(centre, radius, side)


def _arcs_covered(label: Label, box: Box, centre: complex, verge: float, space: Space) -> float:
    if not space.arcs_under(box.grown(verge + _PADDING)):
        return 0
    strips = list(label.strips(box, centre))
    close = sum(space.arcs_under(strip.grown(verge)) for strip in strips) / 8 if verge else 0
    return sum(space.arcs_under(strip.grown(_PADDING)) for strip in strips) + close


def _stands_apart(box: Box, centre: complex, space: Space) -> bool:
    """Whether a place is free, with enough room on its far side to leave no doubt whose label it is."""
    beyond = Box.at(box.centre + _APART * unit(box.centre - centre), box.width, box.height)
    return space.is_free((box, 0.4)) and space.is_free((beyond, _APART * 0.8))


def place(
    labels: Mapping[str, Label],
    centres: Mapping[str, complex],
    near: float,
    far: float,
    side: complex,
    verge: float,
    space: Space,
) -> dict[str, Box]:
    """Every label starts in the place that the layout kept for it, and moves only to a free one, so none collide.

    It also tries to stay `verge` away from arcs, to leave room for their boxes.
    """
    boxes = {name: label.beside(centres[name], far, side) for name, label in labels.items()}
    middles = Space([])
    for name, box in boxes.items():
        space.take((box, 0.1))
        middles.take(disc(centres[name], 0))
    for name, label in labels.items():
        kept, least = boxes[name], math.inf
        space.release((kept, 0.1))
        middles.release(disc(centres[name], 0))
        for penalty, radius, box in _candidates(label, centres[name], near, far, side):
            if penalty >= least:
                break
            cost = penalty + _arcs_covered(label, box, centres[name], verge, space)
            if cost < least and not middles.is_free((box, radius + _APART / 2)):
                cost += _DOUBT
            if cost >= least:
                continue
            only_nearer = not penalty and space.is_free((box, 0.4))
            if box == kept or only_nearer or _stands_apart(box, centres[name], space):
                boxes[name], least = box, cost
        space.take((boxes[name], 0.1))
        middles.take(disc(centres[name], 0))
    return boxes
