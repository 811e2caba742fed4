"""The marks around a node: its badge, and the path correlations and numbers that sit by their sectors."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bldiagram.render.diagram.content import Face
from bldiagram.render.diagram.nodes import EDGE, OUTER, holds_its_number
from bldiagram.render.diagram.space import Space, disc
from bldiagram.render.parts import glyphs, svg
from bldiagram.render.parts.geometry import Box, polar, turns_of
from bldiagram.render.parts.theme import Theme

_CLEARANCE = glyphs.MARK_RADIUS + 0.6
_ORBIT = EDGE + _CLEARANCE + 1
REACH = _ORBIT + _CLEARANCE + 0.5
_SLOTS = 18  # marks that fit in one turn
_NUDGE = 1 / (3 * _SLOTS)


@dataclass(frozen=True, slots=True)
class Satellite:
    markup: str
    turn: float  # where it would best go
    tip: str
    stage: int | None
    leader: str | None = None  # the colour of a line to its sector


def satellites(face: Face, theme: Theme, correlations: bool) -> Iterator[Satellite]:
    """The marks of a node, most important first."""
    if face.warning:
        yield Satellite(glyphs.badge(theme), 3 / 8, f"Warning\n{face.warning}", face.warned_at)
    for sector in face.wedges if correlations else ():
        if sector.step.path_correlation is not None:
            colour = theme.line(sector.key)
            mark = glyphs.path_correlation(sector.step.path_correlation, colour)
            yield Satellite(mark, sector.middle, sector.tip, sector.stage, colour)
    for sector in face.sectors:
        if sector.numbered and sector.extent >= 0.005 and not holds_its_number(sector):
            colour = theme.line(sector.key)
            yield Satellite(glyphs.number_tag(sector.key, colour), sector.middle, sector.tip, sector.stage, colour)


def _spaced(turns: Sequence[float]) -> list[float]:
    """Ascending turns moved as little as will set them a slot apart, by pooling those that crowd each other."""
    pools: list[list[float]] = []
    for index, turn in enumerate(turns):
        pools.append([turn - index / _SLOTS])
        while len(pools) > 1 and sum(pools[-2]) / len(pools[-2]) > sum(pools[-1]) / len(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    levels = [sum(pool) / len(pool) for pool in pools for _ in pool]
    return [level + index / _SLOTS for index, level in enumerate(levels)]


def _free_offset(turn: float, tethered: bool, centre: complex, space: Space) -> complex | None:
    """A place near a turn, off the arcs if it can be. A mark with no leader may go further, to stand well clear."""
    nudges, berth, detour = (9, 14, 6) if tethered else (27, 36, 27)
    best, least = None, math.inf
    for step in sorted(range(-nudges, nudges + 1), key=abs):
        if abs(step) >= least:
            break
        offset = polar(_ORBIT, turn + step * _NUDGE)
        if space.is_free(disc(centre + offset, _CLEARANCE)):
            cost = abs(step) + min(detour, detour / 3 * space.arcs_under(Box.at(centre + offset, berth, berth)))
            if cost < least:
                best, least = offset, cost
    return best


def _leader(turn: float, offset: complex) -> str:
    """From a sector's edge out, round the ring, and out again to its mark."""
    sweep = (turns_of(offset) - turn + 0.5) % 1 - 0.5
    around = glyphs.arc_outline(EDGE + 0.8, turn, turn + sweep, "L") if abs(sweep) > 1.5 * _NUDGE else ""
    return f"M{svg.xy(polar(OUTER, turn))}{around}L{svg.xy(offset)}"


def place_in_orbit(marks: Sequence[Satellite], centre: complex, space: Space) -> list[str]:
    """Marks keep the order of their sectors. What a full orbit has no room for is left to the tooltips."""
    ordered, drawn = sorted(marks[: _SLOTS - 3], key=lambda mark: mark.turn), []
    turns = zip(ordered, _spaced([mark.turn for mark in ordered]), strict=True)
    for mark, turn in sorted(turns, key=lambda pair: pair[0].leader is not None):  # the badge chooses first
        offset = _free_offset(turn, mark.leader is not None, centre, space)
        if offset is not None:
            space.take(disc(centre + offset, _CLEARANCE))
            leader = svg.stroke(_leader(mark.turn, offset), mark.leader, 0.9) if mark.leader else ""
            drawn.append(svg.tag("g", leader, svg.moved(offset, mark.markup), tip=mark.tip, data_stage=mark.stage))
    return drawn
