"""The influence diagram: choose the nodes, read their results, lay them out, and draw."""

from typing import TYPE_CHECKING, Unpack

from bldiagram.model.drawing import DrawingOptions
from bldiagram.model.records import Outline
from bldiagram.render.diagram.content import Content, bare, read
from bldiagram.render.diagram.legend import diagram_legend
from bldiagram.render.diagram.scene import Scene
from bldiagram.render.dot import arcs_of
from bldiagram.render.options import drawing_options
from bldiagram.render.parts import wording
from bldiagram.render.parts.page import compose
from bldiagram.render.picture import Picture
from bldiagram.render.selection import part

if TYPE_CHECKING:
    from bldiagram.model.results import Results


def draw(results: "Results", **options: Unpack[DrawingOptions]) -> Picture:
    """The shaded diagram of an analysis."""
    settings = drawing_options(results.outline, options, results.stages)
    return _picture(read(results, part(results.outline, settings), settings), results.outline, settings)


def draw_structure(outline: Outline, **options: Unpack[DrawingOptions]) -> Picture:
    """Bare nodes and arcs, for a diagram whose beliefs are not stated yet."""
    settings = drawing_options(outline, options, stages=())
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


def _picture(content: Content, whole: Outline, options: DrawingOptions) -> Picture:
    leaves = content.faces.keys() - {parent for parents in whole.parents.values() for parent in parents}
    scene = Scene(content, leaves, options)
    body, bounds = scene.markup(), scene.bounds
    return compose(
        body,
        bounds,
        title=whole.title,
        subtitle=_subtitle(content, whole, options),
        description=_description(content),
        legend=diagram_legend(content, options, scene.boxes, 'class="path-correlation"' in body),
        options=options,
        outline=content.outline,
        # A small diagram is enlarged, so that its legend does not outweigh it.
        zoom=max(1.0, min(1.4, 700 / bounds.width, 560 / bounds.height)),
    )
