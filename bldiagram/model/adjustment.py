"""One change of belief about one target, in all its detail."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import NamedTuple

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Floats
from bldiagram.engine.steps import NOTHING_RESOLVED, Change, Targets
from bldiagram.model.records import Step


class Stacked(NamedTuple):
    """Means and roots of a stack of targets. The means are NaN where they wait on planned data."""

    mean: Floats
    root: Floats


@dataclass(frozen=True)
class Measured:
    """A step for a whole stack of targets, worked out when it is first asked for."""

    prior: Stacked
    before: Stacked
    after: Stacked

    @cached_property
    def targets(self) -> Targets:
        return Targets(*self.prior)

    @cached_property
    def change(self) -> Change:
        before = self.targets.prior if self.before is self.prior else self.targets.state(*self.before)
        return Change.between(before, self.targets.state(*self.after))

    @cached_property
    def measures(self) -> Floats:
        return np.array(self.targets.measure(self.change))

    @cached_property
    def canonical(self) -> tuple[Floats, Floats, Floats]:
        values, directions, shifts = self.targets.canonical(self.change)
        return values * (self.measures[0] > 0), directions, shifts

    @cached_property
    def prior_var(self) -> Floats:
        return stacks.gram(self.prior.root)

    @cached_property
    def resolved_var(self) -> Floats:
        before = self.prior_var if self.before is self.prior else stacks.gram(self.before.root)
        return np.where(self.measures[0] > 0, before - stacks.gram(self.after.root), 0)

    @cached_property
    def element_resolutions(self) -> Floats:
        prior = stacks.diagonal(self.prior_var)
        return np.clip(stacks.diagonal(self.resolved_var) / np.where(prior > 0, prior, 1), 0, 1)

    @cached_property
    def bearings(self) -> Floats:
        return stacks.apply(stacks.transposed(self.targets.whitening), self.change.shift)


def step_fields(row: list[float]) -> tuple[float, float | None, float | None, float | None, bool, float, float]:
    """A row of `Measures` as the fields of a `Step`."""
    resolution, size, ratio, correlation, warning, share, by_element = row
    return (
        resolution,
        None if isnan(size) else size,
        None if isnan(ratio) else ratio,
        None if isnan(correlation) else correlation,
        warning > 0,
        share,
        by_element,
    )


def with_positive_lead(directions: Floats, sd: Floats) -> Floats:
    """Columns signed so that the largest standardised weight in each is positive; the first, among equals."""
    size = np.abs(directions * sd[:, None])
    lead = (size >= size.max(axis=0) * (1 - 1e-9)).argmax(axis=0)
    return np.asarray(directions * np.sign(directions[lead, np.arange(len(lead))]) + 0.0)


class Adjustment(ABC):
    """What a step does to a target, measured against the target's prior variance."""

    source: str
    elements: tuple[str, ...]
    _slot: int = 0

    @property
    @abstractmethod
    def _measured(self) -> Measured: ...

    def _own(self, stack: Floats) -> Floats:
        return stack[..., self._slot].copy()

    @cached_property
    def _step(self) -> Step:
        return Step(self.source, *step_fields(self._measured.measures[:, self._slot].tolist()))

    @property
    def prior_mean(self) -> Floats:
        return self._own(self._measured.prior.mean)

    @property
    def prior_var(self) -> Floats:
        return self._own(self._measured.prior_var)

    @property
    def prior_sd(self) -> Floats:
        return np.sqrt(self.prior_var.diagonal())

    @property
    def mean(self) -> Floats:
        """The adjusted expectation; NaN after a step that has no values."""
        return self._own(self._measured.after.mean)

    @property
    def root(self) -> Floats:
        """A matrix S with `var` = S Sᵀ. Beside a vague direction, it keeps precise ones that `var` rounds away."""
        return self._own(self._measured.after.root)

    @property
    def var(self) -> Floats:
        root = self.root
        return root @ root.T

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.var.diagonal())

    @property
    def rank(self) -> int:
        return int(self._measured.targets.rank[self._slot])

    @property
    def resolved_var(self) -> Floats:
        return self._own(self._measured.resolved_var)

    @property
    def resolution(self) -> float:
        return self._step.resolution

    @property
    def element_resolutions(self) -> Floats:
        return self._own(self._measured.element_resolutions)

    @property
    def resolution_transform(self) -> Floats:
        """Var(B)⁻ times the resolved variance."""
        whitening = self._own(self._measured.targets.whitening)
        return whitening.T @ (whitening @ self.resolved_var)

    @property
    def canonical_resolutions(self) -> Floats:
        return self._own(self._measured.canonical[0])[: self.rank]

    @property
    def canonical_directions(self) -> Floats:
        """A column for each canonical resolution, with prior variance 1 and largest standardised weight positive."""
        return with_positive_lead(self._own(self._measured.canonical[1])[:, : self.rank], self.prior_sd)

    @property
    def canonical_size_ratios(self) -> list[float | None]:
        """The squared change along each canonical direction, over its expectation."""
        shifts, left = self._own(self._measured.canonical[2]).tolist(), self._measured.change.before.left[self._slot]
        floor = NOTHING_RESOLVED * left if self.size is not None else np.inf
        pairs = zip(shifts, self.canonical_resolutions.tolist(), strict=False)
        return [shift**2 / resolved if resolved > floor else None for shift, resolved in pairs]

    @property
    def bearing(self) -> Floats:
        """The weights of the combination whose expectation changed most, for its prior sd."""
        return self._own(self._measured.bearings)

    @property
    def standardised_adjustments(self) -> Floats:
        """Each element's change in expectation over the sd of that change; NaN where nothing was resolved."""
        measured, resolved = self._measured, self.resolved_var.diagonal()
        left = np.square(self._own(measured.before.root)).sum(axis=1)
        spread = np.sqrt(np.where(resolved > NOTHING_RESOLVED * left, resolved, np.nan))
        return np.asarray((self._own(measured.after.mean) - self._own(measured.before.mean)) / spread)

    @property
    def size(self) -> float | None:
        return self._step.size

    @property
    def size_ratio(self) -> float | None:
        return self._step.size_ratio

    @property
    def path_correlation(self) -> float | None:
        return self._step.path_correlation

    @property
    def warning(self) -> bool:
        return self._step.warning
