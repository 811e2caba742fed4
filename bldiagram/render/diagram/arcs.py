"""An arc: its line and arrowhead and, in the parents view, its box, path correlation and number."""

import cmath
import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.model.records import ParentStep
from bldiagram.render.diagram.content import Sector
from bldiagram.render.diagram.space import ARC_CELL, Shape, Space, disc
from bldiagram.render.parts import glyphs, svg, wording
from bldiagram.render.parts.geometry import Box, Points, Route, unit
from bldiagram.render.parts.theme import MUTED, Theme, tint

_PLAIN = "#7a7a7a"
_SEARCH_STEP = 7.0
_TRIES = 40
_LONG = 600.0  # a box in the middle of a longer arc would be far from either node


@dataclass
class Arrow:
    """An arc that has been cut back to the edges of its nodes. Marks are threaded on it where there is room."""

    route: Route
    point: complex
    sector: Sector | None
    marks: list[str] = field(default_factory=list)

    @classmethod
    def between_rings(cls, route: Route, start_radius: float, end_radius: float, sector: Sector | None) -> "Arrow":
        backwards = route.beyond(route.start, start_radius).reversed().beyond(route.end, end_radius)
        return cls(backwards.beyond(backwards.start, glyphs.ARROW_LENGTH - 1).reversed(), backwards.start, sector)

    @cached_property
    def points(self) -> Points:
        return np.append(self.route.points(ARC_CELL), self.point)

    @cached_property
    def _distances(self) -> Floats:
        return np.concatenate([[0], np.cumsum(abs(np.diff(self.points)))])

    @property
    def head(self) -> Shape:
        return disc((self.point + 2 * self.route.end) / 3, 4.2)

    def _at(self, distance: float) -> complex:
        return complex(np.interp(distance, self._distances, self.points))

    def _stations(self, wanted: float, half_length: float) -> Iterator[tuple[int, float]]:
        """Distances along the arc that leave room for a mark, nearest to the wanted one first."""
        first, last = half_length + 1, self._distances[-1] - glyphs.ARROW_LENGTH - half_length
        wanted = max(first, min(wanted, last))
        for step in sorted(range(-_TRIES, _TRIES + 1), key=abs):
            if first <= (distance := wanted + step * _SEARCH_STEP) <= last:
                yield abs(step), distance

    def add_bead(self, markup: str, radius: float, space: Space, at_head: bool) -> None:
        """A round mark, as near one end as there is room."""
        for _, distance in self._stations(math.inf if at_head else radius + 8, radius + 1.5):
            if space.is_free(shape := disc(at := self._at(distance), radius + 0.7)):
                space.take(shape)
                self.marks.append(svg.moved(at, markup))
                return

    def add_box(self, markup: str, space: Space) -> bool:
        """The box, near the middle of a short arc, and off other arcs. Its outline is covered by a row of discs."""
        half, best, least = glyphs.BOX_LENGTH / 2, None, math.inf
        length = self._distances[-1] - glyphs.ARROW_LENGTH
        for steps, distance in self._stations(length / 2 if length < _LONG else length - 70, half):
            if steps >= least:
                break
            back, front = self._at(distance - half), self._at(distance + half)
            at, heading = (back + front) / 2, unit(front - back)
            centres = [at + heading * half * share for share in (-0.8, -0.4, 0, 0.4, 0.8)]
            shapes = [disc(centre, glyphs.BOX_WIDTH / 2 + 2) for centre in centres]
            if all(map(space.is_free, shapes)):
                covered = sum(space.arcs_under(Box.at(centre, 10, 10)) for centre in centres)
                cost = steps + max(covered - 20, 0) + 2 * (glyphs.BOX_LENGTH - abs(front - back))
                if cost < least:
                    best, least = (at, heading, shapes), cost
        if best:
            at, heading, shapes = best
            for shape in shapes:
                space.take(shape)
            # The resolution's bar stays on top, whichever way the arc points.
            turn = f"rotate({math.degrees(cmath.phase(heading)):.1f})" + " scale(1,-1)" * (heading.real < -0.01)
            self.marks.append(svg.tag("g", markup, transform=f"translate({svg.xy(at)}) {turn}", class_="arc-box"))
        return best is not None

    def line(self, theme: Theme) -> str:
        colour, width = (theme.line(self.sector.key), 1.8) if self.sector else (_PLAIN, 1.2)
        head = glyphs.arrowhead(self.point, unit(self.point - self.route.end), colour)
        return svg.stroke(svg.curve(self.route), colour, 1.3 if theme.grey else width, class_="line") + head


def _step(sector: Sector) -> ParentStep:
    assert isinstance(sector.step, ParentStep)
    return sector.step


def flows(sector: Sector) -> tuple[str, str]:
    step = _step(sector)
    return (
        f"Leaving (this parent alone): {wording.describe(step.leaving)}",
        f"Arriving (after the other parents): {wording.describe(step.arriving)}",
    )


def length_needed(sectors: Collection[Sector], boxes: bool) -> float:
    beads = max((s.numbered + (_step(s).arriving.path_correlation is not None) for s in sectors), default=0)
    return (glyphs.BOX_LENGTH + 36 if boxes else 40) + 20 * beads


def _box(sector: Sector, has_data: bool, theme: Theme) -> str:
    step, halves = _step(sector), []
    colour = MUTED if theme.grey else theme.colour(sector.key)
    for side, (flow, tip) in enumerate(zip((step.leaving, step.arriving), flows(sector), strict=True)):
        fill = tint(colour, 0.45) if has_data and flow.size is None else colour
        half = glyphs.box_half(side, sector.measure(flow), flow.size_ratio, fill, theme)
        halves.append(svg.tag("g", half, tip=tip, class_="arriving" if side else "leaving"))
    return "".join(halves)


def add_beads(arrows: Iterable[Arrow], correlations: bool, theme: Theme, space: Space) -> None:
    """Each arc's path correlation at its head, and its number at its tail."""
    shaded = [(arrow, arrow.sector) for arrow in arrows if arrow.sector]
    for arrow, sector in shaded if correlations else ():
        if (correlation := _step(sector).arriving.path_correlation) is not None:
            mark = glyphs.path_correlation(correlation, theme.line(sector.key))
            arrow.add_bead(mark, glyphs.MARK_RADIUS, space, at_head=True)
    for arrow, sector in shaded:
        if sector.numbered:
            mark = glyphs.number_tag(sector.key, theme.line(sector.key))
            arrow.add_bead(mark, glyphs.TAG_RADIUS, space, at_head=False)


def add_boxes(arrows: Iterable[Arrow], has_data: bool, theme: Theme, space: Space) -> bool:
    """Whether every box found a place. Short arcs have the fewest places, so they choose first."""
    ordered = sorted(arrows, key=lambda arrow: len(arrow.points))
    placed = [arrow.add_box(_box(arrow.sector, has_data, theme), space) for arrow in ordered if arrow.sector]
    return all(placed)
