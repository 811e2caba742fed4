"""What a layout is asked for, and what it gives."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass

from bldiagram.render.dot import Arc
from bldiagram.render.parts.geometry import Route

NODE_GAP = 14.0
LANE = 7.0  # between arcs that run side by side


@dataclass(frozen=True, slots=True)
class Room:
    """The room that a diagram's parts need. Every layout keeps a place for each label at `label_side` of its node."""

    arcs: Sequence[Arc]
    labels: Mapping[str, complex]  # width + height·j, for every node
    leaves: Container[str]  # the nodes with no children, even outside the part drawn
    reach: float  # the radius of a ring with the marks around it
    arc_length: float  # the least that shows an arc's marks
    label_side: complex  # 1j is below, 1 is to the right


@dataclass(frozen=True, slots=True)
class Layout:
    """Routes run from centre to centre."""

    centres: Mapping[str, complex]
    routes: Mapping[Arc, Route]

    def mapped(self, move: Callable[[complex], complex]) -> "Layout":
        centres = {name: move(centre) for name, centre in self.centres.items()}
        return Layout(centres, {arc: route.mapped(move) for arc, route in self.routes.items()})
