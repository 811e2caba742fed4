"""A node's label: its name and numbers, and the search for a place beside the ring that no arc crosses."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bldiagram.render.diagram.content import Face
from bldiagram.render.diagram.space import Space
from bldiagram.render.parts import svg
from bldiagram.render.parts.geometry import Box, unit
from bldiagram.render.parts.text import shorten, text_width, wrap
from bldiagram.render.parts.theme import MUTED, PAPER

_NAME_SIZE, _NUMBER_SIZE = 14.0, 11.5
_LEADING = 1.22
_WIDEST = 132.0
_PADDING = 1.5
_APART = 12.0
_SIDES = (1j, -1j, 1, -1, 1 + 1j, -1 + 1j, 1 - 1j, -1 - 1j)


@dataclass(frozen=True, slots=True)
class Label:
    names: list[str]
    numbers: list[str]
    size: complex  # width + height·j

    @classmethod
    def of(cls, face: Face) -> "Label":
        names = wrap(face.label, _WIDEST, _NAME_SIZE, True, most=4)
        numbers = [shorten(line, 1.5 * _WIDEST, _NUMBER_SIZE) for line in face.numbers]
        widths = [text_width(line, _NAME_SIZE, True) for line in names] + [text_width(n, _NUMBER_SIZE) for n in numbers]
        height = _LEADING * (_NAME_SIZE * len(names) + _NUMBER_SIZE * len(numbers))
        return cls(names, numbers, complex(max(widths), height) + 2 * _PADDING * (1 + 1j))

    def beside(self, centre: complex, radius: float, side: complex) -> Box:
        corner = centre + radius * unit(side)
        middle = corner + complex(side.real * self.size.real, side.imag * self.size.imag) / 2
        return Box.at(middle, self.size.real, self.size.imag)

    def draw(self, box: Box, centre: complex, crossed: bool, stage: int | None) -> str:
        """Relative to the node's centre. Lines are flush with the side that faces the ring."""
        box = Box.at(box.centre - centre, box.width, box.height).grown(-_PADDING)
        anchor, x = ("start", box.left) if box.left > 0 else ("end", box.right) if box.right < 0 else ("middle", 0.0)
        parts, y = [svg.rect(box, fill=PAPER, fill_opacity=0.85, rx=3)] if crossed else [], box.top
        for line in self.names:
            parts.append(svg.text(line, complex(x, y + _LEADING * _NAME_SIZE / 2), _NAME_SIZE, anchor, True))
            y += _LEADING * _NAME_SIZE
        for line in self.numbers:
            at = complex(x, y + _LEADING * _NUMBER_SIZE / 2)
            parts.append(svg.text(line, at, _NUMBER_SIZE, anchor, fill=MUTED, class_="numbers", data_stage=stage))
            y += _LEADING * _NUMBER_SIZE
        return svg.tag("g", *parts, class_="label")


def _candidates(label: Label, centre: complex, near: float, far: float, first: complex) -> Iterator[tuple[float, Box]]:
    """Places in order of merit, each with a penalty in cells of arc covered."""
    for rank, side in enumerate(dict.fromkeys((first, -first, *_SIDES))):
        for radius in dict.fromkeys((near, far)):
            yield 0.3 * rank, label.beside(centre, radius, side)


def _stands_apart(box: Box, centre: complex, space: Space) -> bool:
    """Whether a place is free, with enough room on its far side to leave no doubt whose label it is."""
    beyond = Box.at(box.centre + _APART * unit(box.centre - centre), box.width, box.height)
    return space.is_free((box, 0.4)) and space.is_free((beyond, 0.4))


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
    for box in boxes.values():
        space.take((box, 0.1))
    for name, label in labels.items():
        kept, least = boxes[name], math.inf
        space.release((kept, 0.1))
        for penalty, box in _candidates(label, centres[name], near, far, side):
            if penalty >= least:
                break
            cost = penalty + space.arcs_under(box) + (space.arcs_under(box.grown(verge)) / 4 if verge else 0)
            if cost < least and (box == kept or _stands_apart(box, centres[name], space)):
                boxes[name], least = box, cost
        space.take((boxes[name], 0.1))
    return boxes
