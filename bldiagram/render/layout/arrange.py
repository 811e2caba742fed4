"""Choosing a layout: pinned, in layers, in folded rows, in circles, or in a comb."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from bldiagram.model.drawing import Direction, DrawingOptions
from bldiagram.render.layout.buses import in_layers_with_buses
from bldiagram.render.layout.comb import in_a_comb
from bldiagram.render.layout.folding import fold
from bldiagram.render.layout.layers import footprints, in_circles, in_layers
from bldiagram.render.layout.pinning import connect, settle, spread, straightened
from bldiagram.render.layout.plan import Layout, Room
from bldiagram.render.parts.geometry import Box

_TURNS: dict[Direction, Callable[[complex], complex]] = {
    "right": lambda point: point,
    "left": lambda point: -point.conjugate(),
    "down": lambda point: complex(point.imag, point.real),
    "up": lambda point: complex(point.imag, -point.real),
}
_TALL = 750.0
_SLENDER = 2.5
_MOST_STRETCH = 8.0


def _extent(centres: Mapping[str, complex]) -> Box:
    return Box.of(np.array(list(centres.values())))


def _is_a_column(layout: Layout) -> bool:
    extent = _extent(layout.centres)
    return extent.height >= max(_TALL, _SLENDER * extent.width)


def _widened(room: Room, column: Layout) -> Layout:
    """Layers moved apart, so that the arcs between them run at angles that the eye can follow."""
    extent = _extent(column.centres)
    stretch = min(extent.height / _SLENDER / max(extent.width, 1), _MOST_STRETCH)
    wide = column.mapped(lambda point: complex(stretch * point.real, point.imag))
    # Graphviz bunches steep arcs in the gap between layers. Where there is room, they can run straight.
    return straightened(room, wide)


def _circles_if_better(room: Room, layered: Layout) -> Layout | None:
    """A bushy tree, such as a hierarchy, makes a tall thin column of layers but a compact set of circles."""
    busiest = max(Counter(end for arc in room.arcs for end in arc).values(), default=0)
    if len(room.arcs) - busiest > len(room.labels):  # far from a tree, even without its busiest node
        return None
    circles = in_circles(room)
    if circles is None:
        return None
    centres = spread(room, circles)
    return connect(room, centres) if _extent(centres).height < 0.8 * _extent(layered.centres).height else None


def arrange(room: Room, positions: Mapping[str, tuple[float, float]], options: DrawingOptions) -> Layout:
    turn = _TURNS[options.get("direction", "right")]
    if positions:
        centres = spread(room, {name: complex(x, -y) for name, (x, y) in positions.items()})
        if len(centres) < len(room.labels):
            centres = settle(room, centres, in_layers(room).mapped(turn).centres)
        return connect(room, centres)
    free = "direction" not in options
    # A box on a shared line could belong to any of its arcs.
    if free and not options.get("arc_boxes") and (comb := in_a_comb(room)):
        return comb
    layered = in_layers_with_buses(room)
    if _is_a_column(layered):
        if free and (circles := _circles_if_better(room, layered)):
            return circles
        layered = _widened(room, layered)
    return fold(layered, footprints(room), options.get("wrap")).mapped(turn)
