"""Regenerate every picture in the README and the docs: `python docs/make_pictures.py`."""

import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import yaml

import bldiagram as bl
from bldiagram.render.diagram.content import read
from bldiagram.render.diagram.scene import Scene
from bldiagram.render.parts import svg
from bldiagram.render.parts.geometry import Box, polar
from bldiagram.render.parts.page import Legend, compose
from bldiagram.render.parts.text import text_width, wrap
from bldiagram.render.parts.theme import INK, PAPER
from bldiagram.render.picture import Picture

PICTURES = Path(__file__).parent / "pictures"
MODELS = Path(__file__).parents[1] / "models"
NOTE_SIZE, NOTE_LINE, NOTE_WIDTH = 9.5, 11.5, 118


def callout(number: str, words: str, target: complex, at: complex) -> tuple[str, Box]:
    """A numbered note with a line to its target. The words stand on the number's far side."""
    lines, leftwards = wrap(words, NOTE_WIDTH, NOTE_SIZE), at.real < target.real
    start, anchor = (at - 11, "end") if leftwards else (at + 11, "start")
    parts = [
        svg.stroke(svg.polyline([at, target]), INK, 0.6),
        svg.circle(target, 1.5, fill=INK, stroke=PAPER, stroke_width=0.6),
        svg.circle(at, 7, fill=INK),
        svg.text(number, at, NOTE_SIZE, "middle", True, fill=PAPER),
        *(svg.text(line, start + 1j * NOTE_LINE * row, NOTE_SIZE, anchor) for row, line in enumerate(lines)),
    ]
    width = max(text_width(line, NOTE_SIZE) for line in lines) + 12
    left, right = (at.real - width, at.real + 8) if leftwards else (at.real - 8, at.real + width)
    return "".join(parts), Box(left, at.imag - 8, right, at.imag + NOTE_LINE * len(lines))


def annotated(glucose: bl.Analysis) -> Picture:
    scene = Scene(read(glucose, glucose.outline, {}), {"G"}, {})
    body = scene.markup()

    def position(pattern: str) -> complex:
        """The first translation in the line of markup that matches."""
        line = next(line for line in body.splitlines() if re.search(pattern, line))
        return complex(*map(float, re.findall(r"translate\(([^,]+),([^)]+)\)", line)[0]))

    d0, g = (position(f'data-name="{name}"') for name in ("D0", "G"))
    correlation, box = position('data-parent="D2"'), position('data-parent="D0" data-child="D2"')
    notes = [
        ("The ring is the prior uncertainty about G. D0 resolves 16%.", g + polar(28.5, 0.07), g + 62 - 42j),
        ("D2 adds only 1%.", g + polar(30, 0.167), g + 36 - 72j),
        ("Red: D2 moved beliefs twice as far as expected.", g + polar(8, 0.86), g + 62 + 22j),
        ("Minus: D2 pulls against D0.", correlation - 7j, correlation + 8 - 98j),
        ("A heavy outline: observed.", d0 + polar(36.7, 0.36), d0 - 42 - 52j),
        ("A dotted rim: the node's own noise.", d0 + polar(19.6, 0.6), d0 - 48 + 40j),
        ("The box: what D0 resolves of D2 alone, and after any other parents.", box - 7j, box - 16 - 88j),
    ]
    drawn = [callout(number, *note) for number, note in zip("1234567", notes, strict=True)]
    return compose(
        body + "".join(markup for markup, _ in drawn),
        Box.union([scene.bounds, *(bounds for _, bounds in drawn)]),
        title=glucose.outline.title,
        subtitle="Parents view, annotated",
        description="The glucose diagram, with a numbered note on each kind of mark.",
        legend=Legend(),
        options={},
        zoom=1.3,
    )


def gallery() -> Iterator[tuple[str, Picture]]:
    for name in ("target", "meters"):
        yield name, bl.load(MODELS / f"{name}.yaml").draw()
    schools = bl.load(MODELS / "schools.yaml").adjust()
    yield "schools", schools.intervals([*"ABCDEFGH", "overall"], x_label="Effect of coaching, in points")
    sys.path.insert(0, str(MODELS))
    for script in map(import_module, ("calibration", "simulators", "failures", "kriging")):
        yield from script.pictures(script.analyse(script.parse([])))


def tutorial() -> bl.Analysis:
    """The model file on the tutorial's page."""
    text = re.findall(r"```yaml.*\n([^`]+)", (PICTURES.parent / "tutorial.md").read_text(encoding="utf-8"))[0]
    return bl.Diagram.from_dict(yaml.safe_load(text)).adjust()


def pictures() -> Iterator[tuple[str, Picture]]:
    diagram = bl.load(MODELS / "glucose.yaml")
    glucose, nile = diagram.adjust(), bl.load(MODELS / "nile.yaml").adjust()
    yield "glucose", glucose.draw()
    yield "glucose-annotated", annotated(glucose)
    yield "glucose-print", glucose.draw(theme="print")
    yield "glucose-planned", diagram.adjust({"D0": 5.4}, stages={"fasting": ["D0"], "two hours": ["D2"]}).draw()
    yield "glucose-wheel", glucose.wheel("G")
    yield "glucose-trajectory", glucose.trajectory("G")
    yield "nile-1899", nile.draw(around="level_1899", radius=3)
    yield "nile-intervals", nile.intervals(x=range(1871, 1971), y_label="Annual flow")
    yield "tutorial", tutorial().draw()
    yield from gallery()


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    for name, picture in pictures():
        picture.save(PICTURES / f"{name}.svg")
