"""Adjusting a network by data, keeping what can be used again for other values of the same elements."""

from dataclasses import dataclass, field

import numpy as np

from bldiagram.engine.arrays import Bools, Floats, Ints
from bldiagram.engine.ascent import Leftovers, ascend
from bldiagram.engine.descent import Solution
from bldiagram.engine.limits import CANCELLED, ContradictionError, PrecisionError, TooDenseError
from bldiagram.engine.network import Network
from bldiagram.engine.plan import Plan

_RETRY_GROWTH = 1e8  # cancellation that costs half the digits
_HOPELESS_GROWTH = 1e12
_SMALL_NETWORK = 2_000  # elements
_LIGHT_PLAN = 500_000  # numbers
_FEW_READINGS = 32
_PROBES = 32


@dataclass(frozen=True, slots=True)
class Adjusted:
    """Beliefs after one set of data. The solution's variances hold for any data with the same pattern."""

    mean: Floats
    solution: Solution
    discrepancy: float
    rank: int


@dataclass(frozen=True, slots=True)
class Response:
    """A solution for given right-hand sides, with what was left over."""

    solution: Solution
    leftovers: Leftovers

    @property
    def rank(self) -> int:
        """Of the variance of the observed elements."""
        return int(self.solution.plan.observed.sum()) - len(self.leftovers.exact)


@dataclass
class Solver:
    network: Network
    _recent: dict[bytes, Plan | Response] = field(default_factory=dict)

    def adjust(self, values: Floats, planned: Bools | None = None, *, remember: bool = True) -> Adjusted:
        """Adjust by a value for each element, NaN where there is none.

        `planned` elements count as observed, but the mean and discrepancy then say nothing.
        """
        observed = ~np.isnan(values)
        known = np.where(observed, values, 0)
        if planned is not None:
            observed = observed | planned
        key = np.packbits(observed).tobytes()
        kept = self._recent.get(key)
        if len(values) <= _SMALL_NETWORK and np.count_nonzero(observed) <= _FEW_READINGS:
            # Solve for the data as unknowns, so that other values cost one product.
            kept = response = kept if isinstance(kept, Response) else self.linear_response(observed, known)
            weights = np.concatenate([[1], known[observed]])[:, None]
        else:
            response = self.respond(observed, known[:, None], np.ones(1), plan=kept if isinstance(kept, Plan) else None)
            kept, weights = response.solution.plan, np.ones((1, 1))
        light = len(values) <= _SMALL_NETWORK and response.solution.plan.numbers < _LIGHT_PLAN
        if remember or light:
            # Replaced whole, as threads may share a solver.
            self._recent = dict([*self._recent.items(), (key, kept)][-8 if light else -1 :])
        with np.errstate(over="ignore", invalid="ignore"):
            leftovers = response.leftovers.combined(weights)
            mean = response.solution.means @ weights[:, 0]
            discrepancy = float(np.vdot(leftovers.soft, leftovers.soft))
        if not (np.isfinite(discrepancy) and np.isfinite(mean).all()):
            raise PrecisionError(int(np.abs(known).argmax()))
        if planned is None and len(leftovers.exact) and leftovers.strain().max() > 1:
            raise _broken_relation(response.solution.plan, known, int(leftovers.strain().argmax()))
        return Adjusted(mean, response.solution, discrepancy, response.rank)

    def linear_response(self, observed: Bools, typical: Floats) -> Response:
        """Solve with a right-hand side for data that are all 0, then one for a unit change in each reading."""
        at = np.flatnonzero(observed)
        values, constants = np.zeros((len(observed), len(at) + 1)), np.zeros(len(at) + 1)
        values[at, np.arange(1, len(at) + 1)] = constants[0] = 1
        size = np.abs(typical[at]) + (self.network.rough_prior[1][at] if self.network.has_exact_rows else 0)
        return self.respond(observed, values, constants, np.concatenate([[1], size]))

    def respond(
        self,
        observed: Bools,
        values: Floats,
        constants: Floats,
        typical: Floats | None = None,
        plan: Plan | None = None,
    ) -> Response:
        """Solve for any right-hand sides.

        The order of elimination ignores the numbers. Where that makes an element a small difference of large terms,
        solve again with its node put off until those terms are gone.
        """
        typical = np.ones(len(constants)) if typical is None else typical
        late = np.zeros(len(self.network.sizes), bool)
        best = latest = _run(plan or Plan(self.network, observed, late), values, constants, typical)
        for _ in range(2):
            late = latest.solution.plan.late.copy()
            late[self.network.owner[latest.solution.growth > _RETRY_GROWTH]] = True
            if (late == latest.solution.plan.late).all():
                break
            try:
                latest = _run(Plan(self.network, observed, late), values, constants, typical)
            except TooDenseError:
                break
            best = min(best, latest, key=lambda response: float(response.solution.growth.max()))
        solution = best.solution
        sound = (solution.variance_growth < _HOPELESS_GROWTH) & (solution.sd < 1e154)
        if not (sound := sound & np.isfinite(solution.means).all(axis=1)).all():
            raise PrecisionError(int(sound.argmin()))
        return best


def _run(plan: Plan, values: Floats, constants: Floats, typical: Floats) -> Response:
    with np.errstate(all="ignore"):  # overflow is looked for in the result
        conditionals, leftovers = ascend(plan, values, constants)
        return Response(Solution(plan, conditionals, values, typical), leftovers)


def _broken_relation(plan: Plan, known: Floats, row: int) -> ContradictionError:
    """Find the readings in one leftover exact row, by changing ever smaller runs of them."""
    suspects, whole = np.flatnonzero(plan.observed), True
    shifts = np.random.default_rng(0).uniform(1, 2, len(known))
    while True:
        runs: list[Ints] = np.array_split(suspects, min(len(suspects), _PROBES))
        values, constants = np.zeros((len(known), len(runs) + 2)), np.zeros(len(runs) + 2)
        values[:, 0], constants[:2] = known, 1
        for column, run in enumerate(runs, 2):
            values[run, column] = shifts[run]
        with np.errstate(all="ignore"):
            leftovers = ascend(plan, values, constants)[1]
        moved = leftovers.exact[row]
        felt = np.flatnonzero(np.abs(moved[2:]) > CANCELLED * leftovers.exact_terms[row, 2:])
        if len(runs) == len(suspects) or not len(felt):
            elements = suspects[felt]
            weights = moved[2:][felt] / shifts[elements]
            return ContradictionError(elements, weights, -float(moved[1]), float(moved[0]), whole)
        if len(felt) > _PROBES // 2:
            felt, whole = felt[-_PROBES // 4 :], False
        suspects = np.concatenate([runs[i] for i in felt])
