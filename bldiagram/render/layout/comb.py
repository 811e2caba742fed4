"""One node with dozens of children, such as a rate and its units: they stand in rows, and their arcs share lines.

A circle of so many would be mostly empty page.
"""

import math

from bldiagram.render.layout.plan import NODE_GAP, Layout, Room
from bldiagram.render.parts.geometry import Route

_FITS_A_CIRCLE = 24


def in_a_comb(room: Room) -> Layout | None:
    """None unless every arc leaves one node, and there is an arc to every other."""
    parents, children = {parent for parent, _ in room.arcs}, [child for _, child in room.arcs]
    if len(parents) != 1 or len(children) != len(room.labels) - 1 or len(children) <= _FITS_A_CIRCLE:
        return None
    (hub,) = parents
    drop = room.reach + 0.8 * room.arc_length  # from a row's line to its centres
    width = max(2 * room.reach, *(room.labels[child].real for child in children)) + NODE_GAP
    height = drop + room.reach + max(room.labels[child].imag for child in children) + 1.5 * NODE_GAP
    rows = math.ceil(math.sqrt(len(children) * width / height / 1.3))
    columns = math.ceil(len(children) / rows)
    start = complex(-max(room.reach, room.labels[hub].real / 2) - 2 * NODE_GAP)
    centres, routes = {hub: start}, {}
    for place, child in enumerate(children):
        row, column = divmod(place, columns)
        corner = complex(NODE_GAP + width * (column + 0.5), height * row)
        centres[child] = corner + 1j * drop
        trunk = [0j, 1j * corner.imag] if row else []
        routes[hub, child] = Route.rounded([start, *trunk, corner, centres[child]], 14)
    return Layout(centres, routes)
