"""The pass up the junction tree: put the data into the equations, and eliminate every hidden element.

Many right-hand sides go through at once. Each is a column of values of the observed elements, with a `constant`:
1 for a set of data, or 0 for a change in the data, which the intercepts take no part in.
"""

from dataclasses import dataclass

import numpy as np

from bldiagram.engine.arena import Arena
from bldiagram.engine.arrays import Floats, Ints
from bldiagram.engine.exact import NO_SLACK, ExactRows, RoughBeliefs, strain
from bldiagram.engine.front import Conditional, Front, eliminate
from bldiagram.engine.limits import DATA_ROUNDING
from bldiagram.engine.network import Equations, Network
from bldiagram.engine.plan import Group, Plan, Route

_FAINT = 1e-14


@dataclass(frozen=True, slots=True)
class Leftovers:
    """The rows in which nothing hidden is left, with a column for each right-hand side.

    The squares of the soft rows sum to the discrepancy. Each exact row is a redundancy in the data, and must be 0.
    """

    soft: Floats
    exact: Floats
    exact_terms: Floats
    slack: Floats

    def combined(self, weights: Floats) -> "Leftovers":
        """The leftovers of right-hand sides that are these combinations of the present ones."""
        return Leftovers(self.soft @ weights, self.exact @ weights, self.exact_terms @ np.abs(weights), self.slack)

    def strain(self) -> Floats:
        return strain(self.exact, self.exact_terms, self.slack[:, None])


def ascend(plan: Plan, values: Floats, constants: Floats) -> tuple[list[Conditional], Leftovers]:
    """Eliminate, given a row of `values` for each element, zero where it is hidden."""
    fronts = _Fronts(plan, constants)
    for source in plan.sources:
        fronts.send(source.route, *_rows(plan.network, source.equations, source.hidden, values, constants))
    conditionals = []
    for index, group in enumerate(plan.groups):
        conditional, soft, exact = eliminate(fronts.take(index, group))
        conditionals.append(conditional)
        fronts.send(group.route, soft, exact)
    return conditionals, fronts.leftovers()


def _rows(
    network: Network, part: Equations, hidden: Ints, values: Floats, constants: Floats
) -> tuple[Floats, ExactRows | None]:
    """The soft and exact rows of some equations, with a column for each hidden row of their family."""
    size, unknowns, count = part.size, len(hidden), len(part.nodes)
    own = int(np.searchsorted(hidden, size))
    rows = np.zeros((size, unknowns + len(constants), count))
    rows[hidden[:own], np.arange(own)] = 1
    np.negative(
        part.coef if unknowns - own == part.coef.shape[1] else part.coef[:, hidden[own:] - size],
        out=rows[:, own:unknowns],
    )
    known = values.take(part.family, axis=0).transpose(0, 2, 1)
    intercepts = part.intercept[:, None] * constants[:, None]
    rows[:, unknowns:] = intercepts - part.noise_of(known)
    if part.noise.rank == size:
        return part.noise.whiten(rows), None
    assert part.noise.slack is not None
    # A coefficient such as cos(π/2) is rounding. As a pivot it would fix its element by the rounding in the data.
    scale = network.rough_prior[1][part.family]
    faint = np.abs(part.coef) < _FAINT
    faint &= np.abs(part.coef) * scale[size:] < _FAINT * scale[:size, None]
    rows[:, own:unknowns] *= ~faint[:, hidden[own:] - size]
    terms = np.abs(rows)
    terms[:, unknowns:] = np.abs(intercepts) + part.terms_of(known)
    exact, terms = part.noise.exact_rows(rows, terms)
    terms[:, unknowns:] += part.noise.slack[:, :1] * constants[:, None] / DATA_ROUNDING
    slack = part.noise.slack[:, 1:] + NO_SLACK
    split = ExactRows(np.concatenate([exact, np.zeros_like(slack)], axis=1), np.concatenate([terms, slack], axis=1))
    split.zero_what_cancelled(unknowns)
    return part.noise.whiten(rows), split


class _Fronts:
    """The fronts of a plan while rows are being sent to them, and the rows that go to none."""

    def __init__(self, plan: Plan, constants: Floats) -> None:
        self._plan, self._constants = plan, constants
        sides = len(constants)
        self._soft = Arena(plan, [int(group.heights.max()) for group in plan.groups], sides)
        if plan.network.has_exact_rows:
            heights = [group.exact_height for group in plan.groups]
            self._exact, self._terms = Arena(plan, heights, sides + 1), Arena(plan, heights, sides + 1)
        self._left_soft = [np.zeros((0, sides))]
        self._left_exact, self._left_terms = [np.zeros((0, sides + 1))], [np.zeros((0, sides + 1))]

    def send(self, route: Route, soft: Floats, exact: ExactRows | None) -> None:
        unknowns = len(route.columns)
        if route.row_count[0].any():
            addresses = self._addresses(self._soft, route, 0, soft)
            self._soft.put(addresses, soft[: len(addresses)])
        if (least := route.row_count[0].min()) < len(soft):
            left = np.arange(least, len(soft))[:, None] >= route.row_count[0]
            self._left_soft.append(soft[least:, unknowns:].transpose(0, 2, 1)[left])
        if exact:
            addresses = self._addresses(self._exact, route, 1, exact.values)
            self._exact.put(addresses, exact.values[: len(addresses)])
            self._terms.put(addresses, exact.terms[: len(addresses)])
            left = (np.arange(len(exact.values))[:, None] >= route.row_count[1]) & exact.real
            self._left_exact.append(exact.values[:, unknowns:].transpose(0, 2, 1)[left])
            self._left_terms.append(exact.terms[:, unknowns:].transpose(0, 2, 1)[left])

    def take(self, index: int, group: Group) -> Front:
        exact = None
        if group.exact_height:
            rows = ExactRows(self._exact[index], self._terms[index])
            if height := rows.real.sum(axis=0).max():
                rows = rows.front_first(rows.real)
                elements = np.concatenate([group.frontal, group.separator])
                mean, scale = self._plan.network.rough_prior
                rough = RoughBeliefs(mean[elements], scale[elements], self._constants)
                exact = ExactRows(rows.values[:height], rows.terms[:height]), rough
        return Front(self._soft[index], group.heights, group.frontal < 0, (group.separator >= 0).sum(axis=0), exact)

    def leftovers(self) -> Leftovers:
        exact, terms = np.concatenate(self._left_exact), np.concatenate(self._left_terms)
        return Leftovers(np.concatenate(self._left_soft), exact[:, :-1], terms[:, :-1], terms[:, -1])

    def _addresses(self, arena: Arena, route: Route, kind: int, rows: Floats) -> Ints:
        counts = route.row_count[kind]
        index = np.arange(min(counts.max(), len(rows)))[:, None]
        sides = self._plan.width[route.clique] + np.arange(rows.shape[1] - len(route.columns))[:, None]
        at = np.where(index < counts, route.first_row[kind] + index, -1)
        return arena.addresses(route.clique, at, np.concatenate([route.columns, sides]))
