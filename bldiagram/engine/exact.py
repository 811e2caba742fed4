"""Gauss-Jordan elimination on rows that have no noise.

The hard part is to tell a zero from rounding, so each entry carries the size of the terms that it was summed from.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Bools, Floats, Ints
from bldiagram.engine.limits import CANCELLED, DATA_ROUNDING
from bldiagram.engine.noise import SLACK_SDS

NO_SLACK = 1e-300  # marks a row as real, where a row of padding has 0
_REAL_SLACK = 1e-150
_FAIR_PIVOT = 0.1  # of the row's best, if its column is sparser
_CLEAR_OF_SLACK = 3e4


@dataclass(frozen=True, slots=True)
class ExactRows:
    """A stack of rows: coefficients, then right-hand sides, then one column whose `terms` are the row's slack."""

    values: Floats
    terms: Floats

    @property
    def real(self) -> Bools:
        return self.terms[:, -1] > 0

    @property
    def smooth(self) -> Bools:
        """The rows that are exact only to within a real slack."""
        return self.terms[:, -1] > _REAL_SLACK

    def zero_what_cancelled(self, unknowns: int) -> None:
        values, terms = self.values[:, :unknowns], self.terms[:, :unknowns]
        cancelled = np.abs(values) <= CANCELLED * terms
        values[cancelled] = terms[cancelled] = 0

    def front_first(self, first: Bools) -> "ExactRows":
        order = np.argsort(~first, axis=0, kind="stable")[:, None]
        return ExactRows(np.take_along_axis(self.values, order, 0), np.take_along_axis(self.terms, order, 0))


@dataclass(frozen=True, slots=True)
class RoughBeliefs:
    """About a front's unknowns, with the share of a constant term that each right-hand side takes."""

    mean: Floats
    scale: Floats
    constants: Floats


def strain(gap: Floats, terms: Floats, slack: Floats) -> Floats:
    """How far data miss exact relations, where anything above 1 is more than rounding."""
    return np.abs(gap) / (DATA_ROUNDING * terms + slack)


def reduce_rows(rows: ExactRows, columns: slice, rough: RoughBeliefs) -> Ints:
    """Solve rows, in place, for as many of these columns as they determine. Returns each column's row, or −1."""
    height, _, count = rows.values.shape
    unknowns, stack = len(rough.scale), np.arange(count)
    row_of = np.full((columns.stop - columns.start, count), -1)
    free = np.ones((height, count), bool)
    while True:
        solved, pivot_rows, chosen = _choose_pivots(rows, columns, rough.scale, free)
        if not len(solved):
            return row_of
        at = columns.start + solved
        source = (pivot_rows[:, None], np.arange(rows.values.shape[1])[:, None], stack)
        pivot = np.where(chosen, rows.values[pivot_rows, at[:, None], stack], np.inf)[:, None]
        unit = rows.values[source] / pivot
        pivot_terms = rows.terms[pivot_rows, at[:, None], stack][:, None]
        unit_terms = np.maximum(rows.terms[source], np.abs(unit) * pivot_terms) / np.abs(pivot)

        multiples, multiple_terms = rows.values[:, at], rows.terms[:, at]
        np.maximum(rows.terms, stacks.product(np.abs(multiples), unit_terms), out=rows.terms)
        np.maximum(rows.terms, stacks.product(multiple_terms, np.abs(unit)), out=rows.terms)
        np.subtract(rows.values, stacks.product(multiples, unit), out=rows.values)
        which, member = np.nonzero(chosen)
        used = pivot_rows[which, member]
        rows.values[used, :, member], rows.terms[used, :, member] = unit[which, :, member], unit_terms[which, :, member]
        rows.terms[used, -1, member] += NO_SLACK
        rows.zero_what_cancelled(unknowns)
        # A pivot is 1 by construction, however little of it was left.
        rows.values[used, at[which], member] = rows.terms[used, at[which], member] = 1
        row_of[solved[which], member], free[used, member] = used, False


def soften(rows: ExactRows, which: Bools, rough: RoughBeliefs) -> Iterator[tuple[int, Floats]]:
    """Take some smooth rows for what they are: equations with a tiny noise. Yields a member and its soft rows.

    Combinations of them that say less about the unknowns than their noise does stay behind, as redundancies.
    """
    unknowns = len(rough.scale)
    for member in np.flatnonzero(which.any(axis=0)).tolist():
        at = np.flatnonzero(which[:, member])
        sd = rows.terms[at, -1:, member] / SLACK_SDS
        values, terms = rows.values[at, :, member] / sd, rows.terms[at, :, member] / sd
        used = values[:, :unknowns].any(axis=0)
        turn, strength, _ = np.linalg.svd((values[:, :unknowns] * rough.scale[:, member])[:, used])
        values, terms, kept = turn.T @ values, np.abs(turn.T) @ terms, int((strength > 1).sum())
        yield member, values[:kept, :-1].copy()
        values[:, unknowns:-1] -= np.outer(values[:, :unknowns] @ rough.mean[:, member], rough.constants)
        terms[:, -1] = 2 * SLACK_SDS
        values[:kept] = terms[:kept] = values[:, :unknowns] = terms[:, :unknowns] = 0
        rows.values[at, :, member], rows.terms[at, :, member] = values, terms


def _choose_pivots(rows: ExactRows, columns: slice, scale: Floats, free: Bools) -> tuple[Ints, Ints, Bools]:
    """Pivots that can be used at once, as none has an entry in another's column.

    Returns the columns in which some member has one, their rows, and which members have them.
    """
    size = np.abs(rows.values[:, columns]) * scale[columns] * free[:, None]
    filled = size > 0
    if rows.smooth.any():
        # A pivot near a row's slack would magnify the noise that the slack stands for.
        whole = 2 * np.abs(rows.values[:, columns]) > rows.terms[:, columns]
        size *= size > np.where(whole, 10, _CLEAR_OF_SLACK) * rows.terms[:, -1:]
    best = size.max(axis=1)
    height, count = best.shape
    if not best.any():
        return np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool)
    with np.errstate(all="ignore"):
        # A pivot that is small among its row's terms would make its element a difference of large numbers.
        grade = np.floor(np.log10((rows.terms[:, : len(scale)] * scale).max(axis=1)) - np.log10(best))
        grade = np.where(best > 0, np.maximum(grade, 0), np.inf)
        crowding = np.where(size >= _FAIR_PIVOT * best[:, None], filled.sum(axis=0) - size / best[:, None] / 2, np.inf)
    scramble = (np.arange(height) * 0.6180339887498949 % 1)[:, None]
    rank = np.where((best > 0) & (grade == grade.min(axis=0)), filled.sum(axis=1) + scramble, np.inf)
    wanted = crowding.argmin(axis=1)

    column_rank = np.full(size.shape[1:], np.inf)
    stack = np.broadcast_to(np.arange(count), wanted.shape)
    np.minimum.at(column_rank, (wanted, stack), rank)
    row, member = np.nonzero((rank == column_rank[wanted, stack]) & (rank < np.inf))
    pivot_rows = np.zeros(column_rank.shape, np.int64)
    pivot_rows[wanted[row, member], member] = row

    solved = np.flatnonzero((column_rank < np.inf).any(axis=1))
    column_rank, pivot_rows = column_rank[solved], pivot_rows[solved]
    clash = rows.values[pivot_rows[:, None], columns.start + solved[:, None], np.arange(count)] != 0
    clash &= (column_rank < np.inf)[:, None]
    rival = np.where(clash | clash.swapaxes(0, 1), column_rank, np.inf).min(axis=1)
    chosen = (column_rank == rival) & (column_rank < np.inf)
    used = chosen.any(axis=1)
    return solved[used], pivot_rows[used], chosen[used]
