"""Adjusting by many cases, each with its own missing readings.

One pass with every reading as an unknown gives the hidden elements as a function of the readings, and leaves a small
system that is the readings' own prior. Each pattern of missing readings is then a front of that small system, and
all patterns with as many gaps are eliminated as one stack. With many readings, each pattern gets a pass instead.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Bools, Floats, Ints, chunks, grouped, offsets, spans
from bldiagram.engine.exact import ExactRows, RoughBeliefs, strain
from bldiagram.engine.front import Conditional, Front, eliminate
from bldiagram.engine.solver import Response, Solver

_MOST_READINGS = 400
_MOST_NUMBERS = 8_000_000  # of right-hand sides in one pass
_SIDES_A_PASS_IS_WORTH = 10


@dataclass(frozen=True, slots=True)
class Outcomes:
    """Arrays to be filled in, with a column for each case."""

    mean: Floats
    sd: Floats
    discrepancy: Floats
    rank: Ints
    strain: Floats  # above 1 where the case breaks an exact relation


class Patterns:
    """Cases sorted by which readings they lack."""

    def __init__(self, missing: Bools) -> None:
        if not missing.any():
            first, self.of_case = np.zeros(1, np.int64), np.zeros(len(missing), np.int64)
        else:
            packed = np.packbits(np.pad(missing, [(0, 0), (0, -missing.shape[1] % 64)]), axis=1).copy()
            keys = packed.view(np.uint64 if packed.shape[1] == 8 else f"V{packed.shape[1]}")[:, 0]
            _, first, self.of_case = np.unique(keys, return_index=True, return_inverse=True)
        self.missing: Bools = missing[first]
        self._counts, self._order = np.bincount(self.of_case), np.argsort(self.of_case, kind="stable")
        self._starts = offsets(self._counts)

    def cases(self, patterns: Ints) -> tuple[Ints, Ints]:
        """The cases that have these patterns, and the place of each one's pattern among them."""
        counts = self._counts[patterns]
        return self._order[spans(self._starts[patterns], counts)], np.arange(len(patterns)).repeat(counts)


def adjust_cases(
    solver: Solver, readings: Ints, values: Floats, wanted: Ints, out: Outcomes, advance: Callable[[int], None]
) -> None:
    """Adjust the `wanted` elements by each row of `values`. `advance` is told of each lot of cases that is done."""
    patterns, count = Patterns(np.isnan(values)), len(readings)
    affordable = count <= _MOST_READINGS and count * len(solver.network.owner) <= _MOST_NUMBERS
    worthwhile = count < len(values) + _SIDES_A_PASS_IS_WORTH * len(patterns.missing)
    route = _through_one_pass if affordable and worthwhile else _pass_by_pass
    for done in route(solver, readings, np.nan_to_num(values.T), wanted, patterns, out):
        advance(done)


def _pass_by_pass(
    solver: Solver, readings: Ints, values: Floats, wanted: Ints, patterns: Patterns, out: Outcomes
) -> Iterator[int]:
    size = len(solver.network.owner)
    for pattern, missing in enumerate(patterns.missing):
        observed, plan = np.zeros(size, bool), None
        observed[readings[~missing]] = True
        cases = patterns.cases(np.array([pattern]))[0]
        for lot in np.array_split(cases, min(-(-len(cases) * size // _MOST_NUMBERS), len(cases))):
            sides = np.zeros((size, len(lot)))
            sides[readings] = values[:, lot]
            response = solver.respond(observed, sides, np.ones(len(lot)), plan=plan)
            solution, leftovers, plan = response.solution, response.leftovers, response.solution.plan
            out.mean[:, lot], out.sd[:, lot] = solution.means[wanted], solution.sd[wanted, None]
            out.discrepancy[lot], out.rank[lot] = np.square(leftovers.soft).sum(axis=0), response.rank
            out.strain[lot] = leftovers.strain().max(axis=0, initial=0)
            yield len(lot)


def _through_one_pass(
    solver: Solver, readings: Ints, values: Floats, wanted: Ints, patterns: Patterns, out: Outcomes
) -> Iterator[int]:
    order, size = np.argsort(readings), len(solver.network.owner)
    observed, typical = np.zeros(size, bool), np.zeros(size)
    observed[readings], typical[readings] = True, np.abs(values).max(axis=1)
    response = solver.linear_response(observed, typical)
    system = _ReadingsPrior(response, readings[order])
    gain, given_all = response.solution.means[wanted], response.solution.sd[wanted, None]
    filled = np.concatenate([np.ones((1, values.shape[1])), values[order]])
    missing, sd = patterns.missing[:, order], np.empty((len(wanted), len(patterns.missing)))

    for gaps, alike in grouped(missing.sum(axis=1)):
        for lot in chunks(len(alike), len(filled) ** 2 + gaps * len(wanted)):
            absent = 1 + np.nonzero(missing[alike[lot]])[1].reshape(len(alike[lot]), gaps).T
            step, soft, exact = system.eliminate(absent)
            spread = stacks.row_norms(stacks.product(gain[:, absent], step.root))
            sd[:, alike[lot]] = np.hypot(given_all, spread)
            cases, member = patterns.cases(alike[lot])
            out.rank[cases] = len(readings) - gaps - (exact.real.sum(axis=0)[member] if exact else 0)
            for part in chunks(len(cases) if gaps or exact else 0, (gaps + len(soft) * bool(exact)) * len(filled)):
                own, at = filled[:, cases[part]], member[part]
                if exact:
                    out.strain[cases[part]] = _strain(exact, at, own)
                    out.discrepancy[cases[part]] = np.square(stacks.apply(soft[..., at], own)).sum(axis=0)
                filled[absent[:, at], cases[part]] = stacks.apply(step.offset[..., at], own)
            yield len(cases)
    np.matmul(gain, filled, out=out.mean)
    if not len(system.exact.exact):
        out.discrepancy[:] = np.square(system.soft @ filled).sum(axis=0)
    for row, own in zip(out.sd, sd, strict=True):
        row[:] = own if len(own) == 1 else own[patterns.of_case]


def _strain(exact: ExactRows, member: Ints, values: Floats) -> Floats:
    rows, terms = exact.values[:, :-1, member], exact.terms[..., member]
    gap, size = stacks.apply(rows, values), stacks.apply(terms[:, :-1], np.abs(values))
    slack = np.where(terms[:, -1] > 0, terms[:, -1], 1)
    return np.asarray(strain(gap, size, slack).max(axis=0))


class _ReadingsPrior:
    """Rows over a constant and the readings: the soft ones have unit noise, and the exact ones are 0."""

    def __init__(self, response: Response, readings: Ints) -> None:
        soft = response.leftovers.soft
        soft = soft[soft.any(axis=1)]
        if len(soft) > (width := soft.shape[1]):
            soft = stacks.triangularise(soft[:, :, None], width, np.array([len(soft)]))[:width, :, 0]
        self.soft, self.exact = soft, response.leftovers
        self._network, self._readings = response.solution.plan.network, readings

    def eliminate(self, absent: Ints) -> tuple[Conditional, Floats, ExactRows | None]:
        """Beliefs about the readings in each column, given the others; and the rows left over those."""
        gaps, count = absent.shape
        present = np.ones((self.soft.shape[1], count))
        present[absent, np.arange(count)] = 0

        def front(rows: Floats, sign: int) -> Floats:
            return np.concatenate([rows[:, absent], sign * rows[:, :, None] * present], axis=1)

        exact, spare = None, len(self.exact.exact)
        if len(self.exact.exact):
            slack = np.broadcast_to(self.exact.slack[:, None, None], (len(self.exact.slack), 1, count))
            rows = ExactRows(
                np.concatenate([front(self.exact.exact, -1), 0 * slack], axis=1),
                np.concatenate([front(self.exact.exact_terms, 1), slack], axis=1),
            )
            rows.zero_what_cancelled(gaps)
            mean, scale = (rough[self._readings[absent - 1]] for rough in self._network.rough_prior)
            exact = rows, RoughBeliefs(mean, scale, np.eye(1, len(present))[0])
        soft = front(np.pad(self.soft, [(spare, 0), (0, 0)]), -1)
        if not gaps:
            return Conditional(soft[:0, :0], soft[:0, :0], soft[:0], soft[:0]), soft, exact[0] if exact else None
        whole = Front(soft, np.full(count, len(soft)), np.zeros(absent.shape, bool), np.zeros(count, np.int64), exact)
        return eliminate(whole)
