"""Choosing a layout: pinned, in layers, in folded rows, or in circles."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from bldiagram.model.drawing import Direction, DrawingOptions
from bldiagram.render.layout.buses import in_layers_with_buses
from bldiagram.render.layout.folding import fold
from bldiagram.render.layout.layers import footprints, in_circles, in_layers
from bldiagram.render.layout.pinning import connect, settle, spread
from bldiagram.render.layout.plan import Layout, Room
from bldiagram.render.parts.geometry import Box

_TURNS: dict[Direction, Callable[[complex], complex]] = {
    "right": lambda point: point,
    "left": lambda point: -point.conjugate(),
    "down": lambda point: complex(point.imag, point.real),
    "up": lambda point: complex(point.imag, -point.real),
}
_TALL = 1100.0


def _extent(centres: Mapping[str, complex]) -> Box:
    return Box.of(np.array(list(centres.values())))


def _circles_if_better(room: Room, layered: Layout) -> Layout | None:
    """A bushy tree, such as a hierarchy, makes a tall thin column of layers but a compact set of circles."""
    column = _extent(layered.centres)
    if column.height < max(_TALL, 2.5 * column.width):
        return None
    busiest = max(Counter(end for arc in room.arcs for end in arc).values(), default=0)
    if len(room.arcs) - busiest > len(room.labels):  # far from a tree, even without its busiest node
        return None
    circles = in_circles(room)
    if circles is None:
        return None
    centres = spread(room, circles)
    return connect(room, centres) if _extent(centres).height < 0.8 * column.height else None


def arrange(room: Room, positions: Mapping[str, tuple[float, float]], options: DrawingOptions) -> Layout:
    turn = _TURNS[options.get("direction", "right")]
    if positions:
        centres = spread(room, {name: complex(x, -y) for name, (x, y) in positions.items()})
        if len(centres) < len(room.labels):
            centres = settle(room, centres, in_layers(room).mapped(turn).centres)
        return connect(room, centres)
    layered = in_layers_with_buses(room)
    circles = None if "direction" in options else _circles_if_better(room, layered)
    return circles or fold(layered, footprints(room), options.get("wrap")).mapped(turn)
