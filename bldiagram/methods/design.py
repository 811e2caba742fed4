"""Choosing what to observe. What an observation would resolve is known before its value is."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Bools, Floats, Ints, chunks, grouped
from bldiagram.engine.descent import Solution
from bldiagram.engine.steps import NOTHING_RESOLVED
from bldiagram.engine.whitening import rank_of, whitener
from bldiagram.errors import DiagramError, suggestion
from bldiagram.model.beliefs import Beliefs, Targets, select
from bldiagram.model.graph import listed
from bldiagram.model.passes import Passes


@dataclass(frozen=True, slots=True)
class Choice:
    """A candidate, the share of the target's prior variance that it would add, and the share resolved by then."""

    name: str
    resolution: float
    total: float
    cost: float


@dataclass(frozen=True, slots=True)
class Design:
    """`ranking` holds each candidate on its own, best first; `chosen`, those taken one after another."""

    target: tuple[str, ...]
    resolution: float  # by the data and plans that there are already
    ranking: list[Choice]
    chosen: list[Choice]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"target": list(self.target)}


def design(
    passes: Passes,
    target: Targets,
    candidates: Iterable[str] | None,
    count: int | None,
    budget: float | None,
    costs: Mapping[str, float] | None,
    by_element: bool,
) -> Design:
    """Rank candidates, then take the best in turn: for their cost under a budget, and else outright."""
    if count is not None and (not isinstance(count, int | np.integer) or count < 0):
        raise DiagramError(f"count must be a whole number, 0 or more, but is {count!r}.")
    if budget is not None and not (isinstance(budget, Real) and float(budget) >= 0):
        raise DiagramError(f"budget must be a number, 0 or more, but is {budget!r}.")
    search = _Search(passes, target, candidates, by_element)
    if costs is not None and not hasattr(costs, "items"):
        raise DiagramError("costs must map candidates to numbers, such as {'core': 10}.")
    costs = {} if costs is None else dict(costs.items())
    cost = _read_costs(search.names, costs)
    resolved, first_gains = search.gains(search.known)

    def choice(index: int, gains: Floats, so_far: float) -> Choice:
        gain = float(gains[index])
        return Choice(search.names[index], gain, min(so_far + gain, 1.0), float(cost[index]))

    def stepwise(per_cost: bool) -> list[Choice]:
        chosen: list[Choice] = []
        known, gains, so_far = search.known.copy(), first_gains, resolved
        while count is None or len(chosen) < count:
            left = np.inf if budget is None else budget * (1 + 1e-12) - sum(taken.cost for taken in chosen)
            if not (cost <= left).any():
                break
            if chosen:
                so_far, gains = search.gains(known)
            worth = np.where(cost <= left, gains / (np.maximum(cost, 1e-200) if per_cost else 1), 0)
            if not worth.any():
                break
            chosen.append(choice(best := int(_best_first(worth)[0]), gains, so_far))
            known[search.elements[best]] = True
        return chosen

    # Value for cost can fill the budget with trifles and miss one dear candidate that beats them all.
    ways = [] if count is None and budget is None else [True, False] if budget is not None and costs else [False]
    chosen = max(map(stepwise, ways), key=lambda taken: round(taken[-1].total, 12) if taken else 0, default=[])
    ranking = [choice(index, first_gains, resolved) for index in _best_first(first_gains).tolist()]
    return Design(search.target.labels, resolved, ranking, chosen)


def _best_first(worth: Floats) -> Ints:
    """Ties, which rounding would break at random, keep the order given."""
    mantissa, exponent = np.frexp(worth)
    return np.argsort(-np.ldexp(mantissa.round(10), exponent), kind="stable")


def _read_costs(names: list[str], costs: Mapping[str, float]) -> Floats:
    known = set(names)
    for name, cost in costs.items():
        if name not in known:
            raise DiagramError(f"There is a cost for {name!r}, which is not a candidate.{suggestion(name, names)}")
        if not (isinstance(cost, Real) and 0 <= float(cost) < np.inf):
            raise DiagramError(f"The cost of {name!r} must be a number, 0 or more, but is {cost!r}.")
    return np.array([costs.get(name, 1) for name in names], float)


class _Search:
    def __init__(self, passes: Passes, target: Targets, candidates: Iterable[str] | None, by_element: bool) -> None:
        self._model = model = passes.model
        self._values, self.target = passes.evidence.values, select(model, target)
        self.known = passes.evidence.entry < len(passes.evidence.stages)
        if candidates is None:
            nodes = np.setdiff1d(model.network.owner[~self.known], model.network.owner[self.target.elements])
            candidates = [model.names[node] for node in nodes.tolist()]
        self.names = list(dict.fromkeys(listed(candidates)))
        self.elements = [model.locate(name) for name in self.names]
        self._by_size = [
            (at, np.array([self.elements[i] for i in at.tolist()]).T)
            for _, at in grouped(np.array([len(own) for own in self.elements], np.int64))
        ]
        root = self._root(passes.prior.solution)
        whitening = np.diag(whitener(root.T[None])[0, 0])[:, :, None] if by_element else whitener(root[:, :, None])
        rank = float(rank_of(whitening)[0])
        self._rank = max(rank, 1)
        self._whitening = whitening[..., 0]
        self._weights = self._whitening if self.target.weights is None else self._whitening @ self.target.weights
        self._prior_left = rank / self._rank

    def gains(self, known: Bools) -> tuple[float, Floats]:
        """The resolution by the known elements, and what each candidate would add: all from one pass."""
        with self._model.in_words():
            solution = self._model.solver.adjust(self._values, known, remember=False).solution
            left = float(np.square(self._whitening @ self._root(solution)).sum()) / self._rank
            whitenings = [whitener(solution.roots(elements)) for _, elements in self._by_size]
            gains = np.zeros(len(self.names))
            for rows in chunks(len(self._weights), len(known) // 20):
                cov = solution.covariances(self.target.elements, self._weights[rows])
                for (at, elements), whitening in zip(self._by_size, whitenings, strict=True):
                    gains[at] += np.square(stacks.product(whitening, cov[elements].transpose(0, 2, 1))).sum(axis=(0, 1))
        gains = np.minimum(gains / self._rank, left)
        return max(round(self._prior_left - left, 15), 0.0), np.where(gains > NOTHING_RESOLVED * left, gains, 0)

    def _root(self, solution: Solution) -> Floats:
        return Beliefs(self._model, None, solution).root(self.target)
