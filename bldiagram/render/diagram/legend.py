"""The legend of an influence diagram. It explains the marks that the picture holds, and no others."""

from collections.abc import Iterator

from bldiagram.model.drawing import DrawingOptions
from bldiagram.render.diagram.content import Content
from bldiagram.render.options import theme_of
from bldiagram.render.parts import glyphs, svg
from bldiagram.render.parts.geometry import Box
from bldiagram.render.parts.page import Entry, Legend
from bldiagram.render.parts.theme import INK, MUTED, PAPER, RULE, Theme

_INNER, _OUTER = 8.5, 14.0
_HATCHED = {
    "stage": "Hatched: what a planned stage would resolve, if known.",
    "parent": "Hatched: what a parent would resolve, if it and those before it were all known.",
}


def ring_sample(theme: Theme, key: int = 0, hatched: bool = False) -> str:
    colour = theme.line(key) if hatched else theme.colour(key)
    return glyphs.sector(_INNER, _OUTER, 0, 0.4, colour, hatched) + glyphs.ring_edges(_INNER, _OUTER)


def _disc(theme: Theme, size_ratio: float) -> str:
    share, colour = glyphs.shade(size_ratio, theme)
    return svg.circle(0, 11, fill=PAPER, stroke=RULE) + svg.circle(0, 11 * share**0.5, fill=colour)


def shading_notes(theme: Theme) -> list[Entry]:
    larger, smaller = ("Black", "Pale grey") if theme.grey else ("Red", "Blue")
    return [
        Entry(_disc(theme, 4), f"{larger}: beliefs moved more than expected. Half shaded is twice as far."),
        Entry(_disc(theme, 0.25), f"{smaller}: beliefs moved less than expected. Half shaded is half as far."),
    ]


def warning_note(theme: Theme) -> Entry:
    return Entry(glyphs.badge(theme), "Warning: a surprise so large that beliefs or data need a second look.")


def correlation_note(source: str, others: str) -> Entry:
    pair = svg.moved(-9, glyphs.path_correlation(1)) + svg.moved(9, glyphs.path_correlation(-0.7))
    words = f"this {source} moves beliefs with (+) or against (−) {others}"
    return Entry(pair, f"Path correlation: {words}. Fuller is stronger.")


def _swatch(key: int, hatched: bool, numbered: bool, theme: Theme) -> str:
    colour, box = theme.colour(key), Box.at(0, 16, 13)
    if not hatched:
        return svg.rect(box, fill=colour, rx=2) + (glyphs.number_on(key, 0, colour) if numbered else "")
    lines = svg.stroke("M-8,1L-1,-6.5M-7,6.5L5,-6.5M-1,6.5L8,-3M5,6.5L8,3", theme.line(key), 1.4)
    number = svg.circle(0, 4.8, fill=PAPER) + glyphs.number_on(key, 0, PAPER) if numbered else ""
    return svg.rect(box, fill=PAPER, stroke=theme.line(key), stroke_width=0.6) + lines + number


def _wedges_sample(theme: Theme, key: int) -> str:
    return (
        svg.stroke(glyphs.arc_outline(11, 0.01, 0.49), theme.colour(key), 2.8)
        + svg.stroke(glyphs.arc_outline(11, 0.51, 0.99), MUTED, 1.5, stroke_dasharray="1.5 2")
        + svg.stroke("M-10,0H10", RULE, 0.6)
    )


def _box_sample(theme: Theme, has_data: bool) -> str:
    halves = ((0.8, 4.0), (0.4, 0.25))
    colour = MUTED if theme.grey else theme.colour(0)
    return "".join(
        glyphs.box_half(side, resolution, ratio if has_data else None, colour, theme)
        for side, (resolution, ratio) in enumerate(halves)
    )


def _notes(content: Content, options: DrawingOptions, boxes: bool, correlations: bool) -> Iterator[Entry]:
    theme, faces = theme_of(options), content.faces.values()
    first = next(iter(content.keys), 0)
    source = "stage" if content.view == "evidence" else "parent"
    whole = "uncertainty at the baseline" if "baseline" in options else "prior uncertainty"
    yield Entry(
        ring_sample(theme, first),
        f"Ring: {whole}. Each {source} fills the share it resolves, anticlockwise from 3\xa0o'clock.",
    )
    if hatched := [sector for face in faces for sector in face.sectors if sector.hatched]:
        yield Entry(ring_sample(theme, hatched[0].key, True), _HATCHED[source])
    if observed := {face.observed == 1 for face in faces if face.observed}:
        words = "Heavy outline: observed." + " Dashed: only in part." * (False in observed)
        yield Entry(svg.circle(0, 12, fill=PAPER, stroke=INK, stroke_width=2.2), words)
    if any(face.wedges or face.residual for face in faces):
        residual = "The dotted hub" if options.get("centre") == "aligned" else "The dotted one"
        yield Entry(
            _wedges_sample(theme, first),
            f"Centre: a wedge for each {source} that matters. {residual} is the node's own noise.",
        )
        yield from shading_notes(theme)
    if boxes:
        shading = " Thin bar: shaded as a wedge." * content.has_data + " Pale: if known." * bool(hatched)
        yield Entry(
            _box_sample(theme, content.has_data),
            f"Arc box: what the parent resolves alone (tail half) and after the others (head half).{shading}",
        )
    if correlations:
        others = "earlier stages" if content.view == "evidence" else "the other parents"
        yield correlation_note(source, others)
    if any(face.warning for face in faces):
        yield warning_note(theme)
    if any("±" in line for face in faces for line in face.numbers):
        when = "after all the data" if content.has_data else "before any data"
        yield Entry(svg.text("a ± b", 0, 11.5, "middle", fill=MUTED), f"Expectation ± standard deviation, {when}.")


def diagram_legend(content: Content, options: DrawingOptions, boxes: bool, correlations: bool) -> Legend:
    if content.view is None:
        return Legend()
    numbered = any(sector.numbered for face in content.faces.values() for sector in face.sectors)
    keys = [
        Entry(_swatch(key, hatched, numbered, theme_of(options)), words)
        for key, (words, hatched) in content.keys.items()
    ]
    caption = "Stages" if content.view == "evidence" else "Parents"
    return Legend(keys, list(_notes(content, options, boxes, correlations)), caption)
