"""Any collection of nodes, elements and combinations as the target of an adjustment."""

from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.engine.moments import regress_roots
from bldiagram.engine.solver import Adjusted
from bldiagram.errors import listing
from bldiagram.model.adjustment import Adjustment, Measured, Stacked
from bldiagram.model.beliefs import Beliefs, Selection, Targets, select
from bldiagram.model.graph import Names, listed
from bldiagram.model.passes import Passes

if TYPE_CHECKING:
    import pandas as pd


class Partial(Adjustment):
    """One step for a target. `mean` and `var` are the beliefs after it."""

    def __init__(self, source: str, elements: tuple[str, ...], measured: Measured) -> None:
        self.source, self.elements, self._step_taken = source, elements, measured

    def __repr__(self) -> str:
        return f"<{self.source!r} resolves {self.resolution:.1%} of {listing(self.elements, 4)}>"

    @property
    def _measured(self) -> Measured:
        return self._step_taken


class Joint(Adjustment):
    """A target adjusted by all the data. `elements` labels the rows of every array."""

    source = "all the data"

    def __init__(self, passes: Passes, targets: Targets) -> None:
        self._passes, self._selection = passes, select(passes.model, targets)
        self.elements = self._selection.labels

    def __repr__(self) -> str:
        with np.printoptions(precision=4, threshold=8):
            return f"<Joint {listing(self.elements, 4)}: mean {self.mean}, sd {self.sd}>"

    @property
    def mean(self) -> Floats:
        return self._selection.of(self._passes.final.mean)

    @property
    def root(self) -> Floats:
        return self._own(self._final.root)

    @cached_property
    def stages(self) -> list[Partial]:
        """The step that each stage takes."""
        passes, states = self._passes, [self._measured.prior]
        stages = passes.evidence.stages[passes.start :]
        for count, stage in enumerate(stages, passes.start + 1):
            mean, root = self._stacked(passes.after(count))
            states.append(Stacked(mean * np.nan if stage.planned else mean, root))
        steps = zip(stages, pairwise(states), strict=True)
        return [Partial(stage.name, self.elements, Measured(states[0], *pair)) for stage, pair in steps]

    def by(self, source: Names, after: Names = ()) -> Partial:
        """The step from adjusting by `after` alone to adjusting by `source` too. Neither need have been observed."""
        passes, size = self._passes, len(self.elements)
        earlier, added = listed(after), listed(source)
        sources = select(passes.model, earlier + added)
        root = self._root(passes.prior, self._selection + sources)
        surprise = sources.of(passes.evidence.values - passes.prior.mean)
        states = []
        for count in (0, len(select(passes.model, earlier).labels) if earlier else 0, len(surprise)):
            coef, left = regress_roots(root[:size], root[size : size + count])
            mean = self._selection.of(passes.prior.mean) + (coef * surprise[:count]).sum(axis=1)
            states.append(Stacked(mean[:, None], left[:, :, None]))
        return Partial(", ".join(added), self.elements, Measured(*states))

    @cached_property
    def coefficients(self) -> "pd.DataFrame":
        """Cov(B, D) Var(D)⁻: a row for each element of the target, and a column for each observed element."""
        import pandas as pd

        passes, size = self._passes, len(self.elements)
        observed = np.flatnonzero((passes.evidence.entry >= passes.start) & (passes.evidence.entry < passes.end))
        data = Selection(tuple(passes.model.labels(observed)), observed)
        root = self._root(passes.prior, self._selection + data)
        return pd.DataFrame(regress_roots(root[:size], root[size:])[0], list(self.elements), list(data.labels))

    @cached_property
    def _final(self) -> Stacked:
        return self._stacked(self._passes.final)

    @cached_property
    def _measured(self) -> Measured:
        prior = self._stacked(self._passes.prior)
        return Measured(prior, prior, self._final)

    def _root(self, adjusted: Adjusted, selection: Selection) -> Floats:
        return Beliefs(self._passes.model, adjusted.mean, adjusted.solution).root(selection)

    def _stacked(self, adjusted: Adjusted) -> Stacked:
        return Stacked(self._selection.of(adjusted.mean)[:, None], self._root(adjusted, self._selection)[:, :, None])
