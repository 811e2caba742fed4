"""A node's ring and centre."""

from functools import cache, lru_cache

from bldiagram.model.records import Step
from bldiagram.render.diagram.content import Content, Face, Sector
from bldiagram.render.parts import glyphs, svg, wording
from bldiagram.render.parts.geometry import polar
from bldiagram.render.parts.theme import INK, MUTED, PAPER, RULE, Theme

OUTER, INNER = 34.0, 23.0  # the ring's radii
_RIM, _CENTRE, _HUB = 19.6, 18.2, 7.0
EDGE = OUTER + 4  # takes in the outline of an observed node
_BARE = 17.0

_HAIRLINE = 1e-4  # of a turn: a thinner sector could not be seen or pointed at
_FITS_A_NUMBER = 0.055
_NUMBERED_WEDGES = 12  # as many numbers as fit round the centre


@cache
def _blank_ring() -> tuple[str, str]:
    return svg.circle(0, OUTER, fill=PAPER, class_="ring"), glyphs.ring_edges(INNER, OUTER)


def _ring(face: Face, theme: Theme) -> str:
    parts = []
    visible = [sector for sector in face.sectors if sector.extent >= _HAIRLINE]
    for sector in visible:
        colour, end = theme.colour(sector.key), sector.start + sector.extent
        drawn = glyphs.sector(
            INNER,
            OUTER,
            sector.start,
            end,
            theme.line(sector.key) if sector.hatched else colour,
            sector.hatched,
            sector.tip,
            class_="sector",
            data_source=sector.step.source,
            data_resolution=f"{sector.extent:.9g}",
        )
        if sector.numbered and holds_its_number(sector):
            drawn += glyphs.number_on(sector.key, polar((INNER + OUTER) / 2, sector.middle), colour)
        if theme.grey and sector.extent < 1 - _HAIRLINE:
            drawn += svg.stroke(glyphs.spokes(INNER, OUTER, [sector.start, end]), INK, 0.6, pointer_events="none")
        parts.append(drawn if sector.stage is None else svg.tag("g", drawn, data_stage=sector.stage))
    blank, edges = _blank_ring()
    return blank + "".join(parts) + edges


def holds_its_number(sector: Sector) -> bool:
    return not sector.hatched and sector.extent >= _FITS_A_NUMBER * (1.25 if sector.key > 8 else 1)


@lru_cache(maxsize=512)
def _wedge_frame(start: float, end: float, inner: float, rim: str | None) -> tuple[str, str]:
    """What lies under a wedge's shading, and over it. The rim has the source's colour; a residual's is dotted."""
    gap = min(0.008, (end - start) / 4) if end - start < 1 else 0
    outline = glyphs.arc_outline(_RIM, start + gap, end - gap)
    edge = svg.stroke(outline, rim, 2.8) if rim else svg.stroke(outline, MUTED, 1.5, stroke_dasharray="1.5 2")
    sides = svg.stroke(glyphs.spokes(inner, _CENTRE, [start, end]), RULE, 0.6) if gap else ""
    return svg.path(glyphs.sector_outline(inner, _RIM, start, end), fill=PAPER), edge + sides


def _wedge(step: Step, start: float, end: float, rim: str | None, theme: Theme, inner: float = 0) -> str:
    under, over = _wedge_frame(start, end, inner, rim)
    return under + glyphs.diagnostic(_CENTRE, start, end, step.size_ratio or 0, theme, inner) + over


def _centre(face: Face, theme: Theme, aligned: bool, last_stage: int | None) -> str:
    wedges, parts = face.wedges, []
    share = 1 / max(len(wedges) + (face.residual is not None), 1)
    hub = _HUB + 1 if aligned and face.residual else 0
    for index, sector in enumerate(wedges):
        start, extent = (sector.start, sector.extent) if aligned else (index * share, share)
        colour = theme.colour(sector.key)
        drawn = _wedge(sector.step, start, start + extent, colour, theme, hub)
        if (
            theme.grey
            and sector.numbered
            and not aligned
            and sector.extent < 1 - _HAIRLINE
            and share >= 1 / _NUMBERED_WEDGES
        ):
            at = polar(_CENTRE, start + extent / 2)
            drawn += svg.circle(at, 4.8, fill=PAPER, stroke=RULE, stroke_width=0.4) + glyphs.number_on(
                sector.key, at, PAPER
            )
        parts.append(svg.tag("g", drawn, tip=sector.tip, class_="wedge", data_stage=sector.stage))
    if face.residual:
        drawn = _wedge(face.residual, 0 if aligned else 1 - share, 1, None, theme)
        if aligned and wedges:
            drawn = svg.moved(0, drawn, scale=_HUB / _RIM)
        tip = f"Residual of {face.label}: {wording.describe(face.residual)}"
        parts.append(svg.tag("g", drawn, tip=tip, class_="wedge residual", data_stage=last_stage))
    return "".join(parts)


def radius(face: Face, content: Content) -> float:
    return _BARE + 1 if content.view is None else EDGE if face.observed else OUTER + 0.5


def body(face: Face, content: Content, theme: Theme, aligned: bool) -> str:
    """All that lies within the node's edge."""
    if content.view is None:
        return svg.circle(0, _BARE, fill=PAPER, stroke=INK, stroke_width=1.4, class_="ring")
    parts = _ring(face, theme) + _centre(face, theme, aligned, content.last_stage)
    if face.observed:
        parts += glyphs.observed_outline(EDGE - 1.3, face.observed == 1, data_stage=face.observed_at)
    return parts
