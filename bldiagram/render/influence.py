"""The influence diagram: choose the nodes, read their results, lay them out, and draw."""

from typing import TYPE_CHECKING, Unpack

from bldiagram.model.drawing import DrawingOptions
from bldiagram.model.records import Outline
from bldiagram.render.diagram import arcs, labels, nodes
from bldiagram.render.diagram.content import Content, bare, read
from bldiagram.render.diagram.legend import diagram_legend
from bldiagram.render.diagram.orbit import REACH, place_in_orbit, satellites
from bldiagram.render.diagram.space import Space, disc
from bldiagram.render.dot import Arc, arcs_of
from bldiagram.render.layout.arrange import arrange
from bldiagram.render.layout.plan import NODE_GAP, Room
from bldiagram.render.options import drawing_options, theme_of
from bldiagram.render.parts import svg, wording
from bldiagram.render.parts.geometry import Box
from bldiagram.render.parts.page import compose
from bldiagram.render.picture import Picture
from bldiagram.render.selection import part

if TYPE_CHECKING:
    from bldiagram.model.results import Results

_FEW_ARCS = 24  # boxes are drawn unasked up to here


def draw(results: "Results", **options: Unpack[DrawingOptions]) -> Picture:
    """The shaded diagram of an analysis."""
    settings = drawing_options(results.outline, options, bool(results.stages))
    return _picture(read(results, part(results.outline, settings), settings), results.outline, settings)


def draw_structure(outline: Outline, **options: Unpack[DrawingOptions]) -> Picture:
    """Bare nodes and arcs, for a diagram whose beliefs are not stated yet."""
    settings = drawing_options(outline, options, has_stages=False)
    return _picture(bare(part(outline, settings)), outline, settings)


def _subtitle(content: Content, whole: Outline, options: DrawingOptions) -> str:
    clauses = [
        {
            "parents": "Parents view: what each node's parents resolve",
            "evidence": "Evidence view: what each stage of data resolves",
            None: "Structure",
        }[content.view]
    ]
    if content.view and "baseline" in options:
        clauses.append(f"Baseline: rings show what was left after “{options['baseline']}”")
    if content.view and options.get("ring") == "elements":
        clauses.append("Rings show the mean element resolution")
    if len(content.faces) < len(whole.parents):
        numbers = ", with numbers from the whole diagram" * bool(content.view)
        clauses.append(f"{len(content.faces):,} of {len(whole.parents):,} nodes{numbers}")
    return ". ".join(clauses) + "." * (len(clauses) > 1)


def _description(content: Content) -> str:
    size = wording.count(len(content.faces), "node"), wording.count(len(arcs_of(content.outline.parents)), "arc")
    warned = [face.label for face in content.faces.values() if face.warning]
    return f"A Bayes linear influence diagram of {size[0]} and {size[1]}." + (
        f" Warnings at: {', '.join(warned)}." if warned else ""
    )


def _arc_group(arc: Arc, arrow: arcs.Arrow, content: Content, line: str) -> str:
    tip = " → ".join(content.faces[name].label for name in arc)
    if arrow.sector:
        tip = "\n".join([tip, arrow.sector.tip, *arcs.flows(arrow.sector)])
    return svg.tag("g", line, *arrow.marks, tip=tip, class_="arc", data_parent=arc[0], data_child=arc[1])


def _body(content: Content, whole: Outline, options: DrawingOptions, boxes: bool) -> tuple[str, Box]:
    theme, faces, correlations = theme_of(options), content.faces, options.get("path_correlations", True)
    parents = content.outline.parents
    texts = {name: labels.Label.of(face) for name, face in faces.items()}
    orbits = {
        name: list(satellites(face, theme, correlations and content.view == "evidence")) for name, face in faces.items()
    }
    radii = {
        name: nodes.BARE_RADIUS + 1 if content.view is None else nodes.EDGE if face.observed else nodes.OUTER + 0.5
        for name, face in faces.items()
    }
    near = max(radii.values()) + 2
    far = REACH if any(orbits.values()) else near
    room = Room(
        arcs_of(parents),
        {name: label.size for name, label in texts.items()},
        leaves=faces.keys() - {parent for own in whole.parents.values() for parent in own},
        reach=max(near, far - NODE_GAP / 2),
        arc_length=arcs.length_needed(content.flows.values(), boxes),
        label_side=1 if options.get("direction") in ("down", "up") else 1j,
    )
    layout = arrange(room, content.outline.positions, options)

    # Arrowheads stop short of a ring that is hedged with marks.
    crowded = {name for name in faces if len(orbits[name]) > 2 and (content.flows or len(parents[name]) > 3)}
    heads = {name: REACH if name in crowded else radii[name] + 1 for name in faces}
    arrows = {
        (a, b): arcs.Arrow.between_rings(route, radii[a], heads[b], content.flows.get((a, b)))
        for (a, b), route in layout.routes.items()
    }
    space = Space(arrow.points for arrow in arrows.values())
    for name, centre in layout.centres.items():
        space.take(disc(centre, radii[name]))
    marks = {name: place_in_orbit(orbits[name], layout.centres[name], space) for name in faces}
    places = labels.place(texts, layout.centres, near, far, room.label_side, space)
    arcs.add_marks(arrows.values(), boxes, correlations, theme, space)

    # Arcs with marks go last, so that plain ones pass beneath them.
    ordered = sorted(arrows.items(), key=lambda item: len(item[1].marks))
    parts = [_arc_group(arc, arrow, content, arrow.line(theme)) for arc, arrow in ordered]
    for name, face in faces.items():
        centre, box = layout.centres[name], places[name]
        body = nodes.body(face, content, theme, options.get("centre") == "aligned")
        label = texts[name].draw(box, centre, space.arcs_under(box) > 0, content.last_stage)
        parts.append(svg.moved(centre, body, *marks[name], label, tip=face.tip, class_="node", data_name=name))
    return "\n".join(parts), space.bounds()


def _picture(content: Content, whole: Outline, options: DrawingOptions) -> Picture:
    boxes = bool(content.flows) and options.get("arc_boxes", len(content.flows) <= _FEW_ARCS)
    body, bounds = _body(content, whole, options, boxes)
    return compose(
        body,
        bounds,
        title=whole.title,
        subtitle=_subtitle(content, whole, options),
        description=_description(content),
        legend=diagram_legend(content, options, boxes, 'class="path-correlation"' in body),
        options=options,
        outline=content.outline,
        # A small diagram is enlarged, so that its legend does not outweigh it.
        zoom=max(1.0, min(1.4, 700 / bounds.width, 560 / bounds.height)),
    )
