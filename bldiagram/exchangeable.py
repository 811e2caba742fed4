"""Second-order exchangeability: individuals with one mean, one variance, and one covariance between any two.

Each is X_i = M + R_i, where the population mean M has Var(M) = cov, and the residuals have Var(R_i) = var − cov and
are uncorrelated with each other and with M. A sample tells about M through its mean alone.
"""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from bldiagram.analysis import Analysis
from bldiagram.diagram import Diagram
from bldiagram.engine import noise
from bldiagram.engine.arrays import Floats
from bldiagram.engine.cases import Patterns
from bldiagram.engine.limits import NegativeVarianceError
from bldiagram.errors import DataError, DiagramError, ModelError
from bldiagram.methods.joint import Partial
from bldiagram.methods.variances import LearnedVariance, adjust_variance
from bldiagram.model import wording
from bldiagram.model.beliefs import select
from bldiagram.model.drawing import PlotOptions
from bldiagram.model.factorise import read_joint
from bldiagram.model.labelled import by_label, names_among
from bldiagram.model.numbers import StatementError, as_floats
from bldiagram.model.readings import sample_rows
from bldiagram.model.statement import size_of

if TYPE_CHECKING:
    from bldiagram.render.picture import Picture

Combination = str | Mapping[str, float] | Sequence[float] | Floats

_MOST_CURVES = 6


class Exchangeable:
    """Beliefs about one individual (`mean`, `var`) and between two different ones (`cov`)."""

    def __init__(self, mean: ArrayLike, var: ArrayLike, cov: ArrayLike, elements: Sequence[str] | None = None) -> None:
        elements = names_among(mean, var, cov) if elements is None else elements
        self.elements = _element_names(elements, mean=mean, var=var, corr=cov)
        self._named = {} if elements is None else {"elements": self.elements}
        self.mean, self.var, _ = read_joint(self.elements, mean, var)
        self.cov = read_joint(self.elements, mean, cov, "cov")[1]
        try:
            sd = np.sqrt(self.var.diagonal()) / 8  # one subtraction loses less than a stated matrix is allowed
            ((_, factor),) = noise.factor_on_scale((self.var - self.cov)[:, :, None], sd[:, None])
        except NegativeVarianceError as fault:
            raise ModelError(f"var − cov is incoherent, {wording.negative(fault, self.elements)}") from None
        root = factor.root()[..., 0]
        root *= (np.linalg.norm(root, axis=1) > 1e-7 * sd)[:, None]
        self.residual_var = root @ root.T

    def __repr__(self) -> str:
        with np.printoptions(precision=4, threshold=8):
            return f"<Exchangeable: mean {self.mean}, canonical resolutions {self.canonical_resolutions()} for n = 1>"

    def diagram(self, n: int | None = None) -> Diagram:
        """The population mean `M`, a future individual `X`, and if `n` is given, the mean of a `sample` of n."""
        return self._diagram({} if n is None else {"sample": n})

    def adjust(self, sample: Any) -> Analysis:
        """Adjust `M` and a future `X` by a row for each individual: an array, or a table with the elements' columns.

        Individuals that lack the same elements form a sample of their own.
        """
        rows = _read_sample(sample, self.elements, by_name=bool(self._named))
        patterns = Patterns(np.isnan(rows))
        used = [i for i in np.argsort(patterns.missing.sum(axis=1), kind="stable") if not patterns.missing[i].all()]
        data = {
            f"sample {number}" if number > 1 else "sample": rows[patterns.cases(np.array([pattern]))[0]]
            for number, pattern in enumerate(used, 1)
        }
        return self._diagram({name: len(members) for name, members in data.items()}).adjust(data)

    @property
    def canonical_directions(self) -> Floats:
        """Combinations of M, one a column, each with prior variance 1. They are the same for every n."""
        return self._one.canonical_directions

    def canonical_resolutions(self, n: int = 1) -> Floats:
        """What a sample of n resolves along each canonical direction."""
        if not (isinstance(n, Real) and 0 <= n < np.inf):
            raise DiagramError(f"A sample size must be one number, 0 or more, but got {n!r}.")
        one = self._one.canonical_resolutions
        return n * one / (1 + (n - 1) * one) if n else np.zeros_like(one)

    def resolution(self, n: int, of: Combination | None = None) -> float:
        """The share of M, or `of` an element or a combination of M's elements, that a sample of n resolves."""
        return float(self._shares(of) @ self.canonical_resolutions(n))

    def sample_size(self, resolution: float, of: Combination | None = None) -> int:
        """The smallest n that resolves this share of M, or `of` an element or a combination of M's elements."""
        if not (isinstance(resolution, Real) and 0 <= resolution <= 1):
            raise DiagramError(f"A resolution is a share from 0 to 1, but got {resolution}.")
        shares, one = self._shares(of), self._one.canonical_resolutions
        if not resolution:
            return 0
        if not shares.any():
            raise DiagramError("No sample size will do: the target has no prior variance, so there is none to resolve.")

        def enough(n: int) -> bool:
            return bool(shares @ ((1 - one) / (1 + (n - 1) * one)) <= (1 - resolution) * (1 + 1e-12) + 1e-15)

        if not enough(high := 1 if resolution == 1 else 2**62):
            raise DiagramError(
                f"No sample size resolves {resolution:.6%} of the target, as each individual has a residual of its "
                f"own. One individual resolves {self.resolution(1, of):.3%}. Ask for a smaller share."
            )
        low = 0
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if enough(middle) else (middle, high)
        return high

    def plot(self, up_to: int | None = None, **options: Unpack[PlotOptions]) -> "Picture":
        """Resolution against sample size, for M and its canonical directions; by default until 95% is resolved."""
        from bldiagram.render.curves import curves

        last = max(self.sample_size(0.95), 10) if up_to is None else up_to
        sizes = np.unique(np.concatenate([[0], np.geomspace(1, max(last, 1), 200).round()]))
        table = np.array([self.canonical_resolutions(n) for n in sizes]).T
        series = {"M as a whole": self._shares(None) @ table}
        if len(table) > 1:
            shown = np.unique(np.linspace(0, len(table) - 1, _MOST_CURVES).round().astype(int))
            series |= {f"direction {i + 1}": table[i] for i in shown}
        options = {"title": "What a sample resolves of the population mean", **options}
        return curves(sizes, series, x_label="sample size", y_label="resolution", **options)

    @cached_property
    def _one(self) -> Partial:
        return self.diagram().adjust().joint("M").by("X")

    def _shares(self, of: Combination | None) -> Floats:
        """How the target's prior variance divides among the canonical directions."""
        rank = self._one.rank
        if of is None:
            return np.full(rank, 1 / max(rank, 1))
        terms = {of: 1.0} if isinstance(of, str) else of if isinstance(of, Mapping) else {"M": of}
        population = Diagram()
        population.add_node("M", mean=self.mean, var=self.cov, elements=self.elements)
        weights = select(population.adjust().passes.model, {"of": terms}).of(np.eye(len(self.mean)))[0]
        parts = (weights @ self.cov @ self.canonical_directions) ** 2
        certain = parts.sum() <= 1e-20 * (np.abs(weights) @ np.sqrt(self.cov.diagonal())) ** 2
        return np.zeros(rank) if certain else parts / parts.sum()

    def _diagram(self, samples: Mapping[str, int]) -> Diagram:
        diagram = Diagram()
        diagram.add_node("M", mean=self.mean, var=self.cov, **self._named)  # type: ignore[arg-type]
        for name, count in [*samples.items(), ("X", None)]:
            diagram.add_node(name, coef={"M": 1}, noise_var=self.residual_var, sample=count, **self._named)  # type: ignore[arg-type]
        return diagram


def learn_variance(
    sample: Any,
    expected: ArrayLike,
    var_of_variance: ArrayLike,
    *,
    var_of_products: ArrayLike | None = None,
    kurtosis: float | None = None,
    mean: ArrayLike | None = None,
    elements: Sequence[str] | None = None,
) -> LearnedVariance:
    """Adjust a population's variance V, or its variance matrix as one object, by a sample.

    `expected` is E(V) and `var_of_variance` is Var(V). `var_of_products` is the variance of one individual's squared
    residuals, or products of residuals, about V; or give the population's `kurtosis` in its place. For a matrix, each
    variance is a matrix of the entries' variances, or a four-way array of their covariances. Residuals are taken
    about `mean` if it is known, and else about the sample's.
    """
    elements = names_among(expected) if elements is None else elements
    names = _element_names(elements, var=expected)
    rows = _read_sample(sample, names, by_name=elements is not None)
    return adjust_variance(names, rows, expected, var_of_variance, var_of_products, kurtosis, mean)


def _element_names(elements: Sequence[str] | None, **parts: Any) -> tuple[str, ...]:
    if elements is not None:
        return (elements,) if isinstance(elements, str) else tuple(elements)
    try:
        return wording.default_elements("M", size_of(parts, ()))
    except StatementError as fault:
        raise wording.misstated("M", fault) from None


def _read_sample(sample: Any, elements: tuple[str, ...], by_name: bool) -> Floats:
    if isinstance(sample, str | os.PathLike | Mapping) or hasattr(sample, "columns"):
        from bldiagram.files.data import read_columns

        columns = read_columns(sample, list(elements) if by_name else None)
        if not by_name and (len(columns) > 1 or len(elements) > 1):
            raise DataError("A table is matched by its columns' names. Give `elements`, or pass an array.")
        sample = np.column_stack([columns[name] for name in (elements if by_name else columns)])
    try:
        rows = sample_rows(as_floats(by_label(sample, "sample"), "sample", missing=True), len(elements))
    except StatementError as fault:
        raise DataError(f"The sample {fault.problem}.") from None
    if not len(rows):
        raise DataError("The sample is empty.")
    return rows
