"""Giving everything in a diagram a place: nodes and arcs first, then the marks in orbit, labels, and marks on arcs."""

from collections.abc import Container, Mapping
from dataclasses import replace

from bldiagram.model.drawing import DrawingOptions
from bldiagram.render.diagram import arcs, labels, nodes
from bldiagram.render.diagram.content import Content
from bldiagram.render.diagram.orbit import REACH, place_in_orbit, satellites
from bldiagram.render.diagram.space import Space, disc
from bldiagram.render.dot import Arc, arcs_of
from bldiagram.render.layout.arrange import arrange
from bldiagram.render.layout.plan import NODE_GAP, Room
from bldiagram.render.options import theme_of
from bldiagram.render.parts import glyphs, svg

_FEW_ARCS = 24  # boxes are drawn unasked up to here
_LOOSENINGS = 1.0, 1.4, 2.0  # of the arcs' length, tried in turn until every box has a place


class Scene:
    """A diagram's body. `leaves` are the nodes that have no children in the whole diagram."""

    def __init__(self, content: Content, leaves: Container[str], options: DrawingOptions) -> None:
        self._content, self._options, self._theme = content, options, theme_of(options)
        self._correlations = options.get("path_correlations", True)
        self.boxes = bool(content.flows) and options.get("arc_boxes", len(content.flows) <= _FEW_ARCS)
        faces, by_rings = content.faces, self._correlations and content.view == "evidence"
        self._labels = {name: labels.Label.of(face) for name, face in faces.items()}
        self._orbits = {name: list(satellites(face, self._theme, by_rings)) for name, face in faces.items()}
        self._radii = {name: nodes.radius(face, content) for name, face in faces.items()}
        self._near = max(self._radii.values()) + 2
        self._far = REACH if any(self._orbits.values()) else self._near
        room = Room(
            arcs_of(content.outline.parents),
            {name: label.size for name, label in self._labels.items()},
            leaves,
            reach=max(self._near, self._far - NODE_GAP / 2),
            arc_length=arcs.length_needed(content.flows.values(), self.boxes),
            label_side=1 if options.get("direction") in ("down", "up") else 1j,
        )
        for loosening in _LOOSENINGS:
            if self._place(replace(room, arc_length=loosening * room.arc_length)):
                break
        self.bounds = self._space.bounds()

    def _head_radius(self, name: str) -> float:
        """Arrowheads stop short of a ring that is hedged with marks."""
        busy = self._content.flows or len(self._content.outline.parents[name]) > 3
        return REACH if busy and len(self._orbits[name]) > 2 else self._radii[name] + 1

    def _place(self, room: Room) -> bool:
        """Lay everything out, and say whether every box found a place."""
        layout = arrange(room, self._content.outline.positions, self._options)
        self._centres = centres = layout.centres
        self._arrows: Mapping[Arc, arcs.Arrow] = {
            arc: arcs.Arrow.between_rings(
                route, self._radii[arc[0]], self._head_radius(arc[1]), self._content.flows.get(arc)
            )
            for arc, route in layout.routes.items()
        }
        self._space = space = Space([arrow.points for arrow in self._arrows.values()])
        for name, centre in centres.items():
            space.take(disc(centre, self._radii[name]))
        self._marks = {name: place_in_orbit(marks, centres[name], space) for name, marks in self._orbits.items()}
        for arrow in self._arrows.values():
            space.take(arrow.head)
        verge = self.boxes * glyphs.BOX_WIDTH / 1.5
        self._places = labels.place(self._labels, centres, self._near, self._far, room.label_side, verge, space)
        arcs.add_beads(self._arrows.values(), self._correlations, self._theme, space)
        return not self.boxes or arcs.add_boxes(self._arrows.values(), self._content.has_data, self._theme, space)

    def _arc(self, arc: Arc) -> str:
        arrow, tip = self._arrows[arc], " → ".join(self._content.faces[name].label for name in arc)
        if arrow.sector:
            tip = "\n".join([tip, arrow.sector.tip, *arcs.flows(arrow.sector)])
        line = arrow.line(self._theme)
        return svg.tag("g", line, *arrow.marks, tip=tip, class_="arc", data_parent=arc[0], data_child=arc[1])

    def _node(self, name: str) -> str:
        face, centre, box = self._content.faces[name], self._centres[name], self._places[name]
        body = nodes.body(face, self._content, self._theme, self._options.get("centre") == "aligned")
        label = self._labels[name].draw(box, centre, self._space, self._content.last_stage)
        return svg.moved(centre, body, *self._marks[name], label, tip=face.tip, class_="node", data_name=name)

    def markup(self) -> str:
        # Arcs with marks go last, so that plain ones pass beneath them.
        ordered = sorted(self._arrows, key=lambda arc: len(self._arrows[arc].marks))
        return "\n".join([*map(self._arc, ordered), *map(self._node, self._content.faces)])
