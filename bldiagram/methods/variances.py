"""Learning a population's variance, or its variance matrix as one object (Wilkinson and Goldstein 1996).

The products of each individual's residuals are exchangeable: R_k R_kᵀ = V + U_k. Matrices are measured by
E Σ_ij X_ij² / (E(V_ii) E(V_jj)), so that units do not matter. Adjusting V by the sample's matrix S then gives
(1 − α) E(V) + α S, which is non-negative definite because both parts are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.engine.limits import ROUNDING
from bldiagram.engine.whitening import whitener
from bldiagram.errors import DataError, ModelError
from bldiagram.model.factorise import read_joint
from bldiagram.model.labelled import by_label
from bldiagram.model.numbers import StatementError, as_floats, describe


@dataclass(frozen=True, slots=True)
class LearnedVariance:
    elements: tuple[str, ...]
    prior: Floats  # E(V)
    sample: Floats  # S
    adjusted: Floats
    resolution: float  # α
    size_ratio: float | None  # the squared distance of S from E(V), over its expectation


def adjust_variance(
    elements: Sequence[str],
    rows: Floats,
    expected: Any,
    var_of_variance: Any,
    var_of_products: Any,
    kurtosis: float | None,
    mean: Any,
) -> LearnedVariance:
    centre, prior, root = read_joint(elements, 0 if mean is None else mean, expected, "expected")
    count, free = len(rows), len(rows) - (mean is None)
    if np.isnan(rows).any():
        raise DataError(f"Member {np.isnan(rows).any(axis=1).argmax() + 1} of the sample has a gap. Drop that row.")
    if free < 1:
        raise DataError("A variance needs a sample of two, or of one if the population's mean is given.")
    residuals = rows - (rows[0] + (rows - rows[0]).mean(axis=0) if mean is None else centre)
    sample = residuals.T @ residuals / free
    sd = np.sqrt(prior.diagonal())
    _refuse_impossible(sample, root, sd, np.abs(rows).max(axis=0))

    weights = np.divide(1, sd * sd, out=np.zeros_like(sd), where=sd > 0)
    spread, spread_of_trace = _fourth_order(var_of_variance, elements, weights, "var_of_variance")
    squares = spread + weights @ prior**2 @ weights  # E tr V²
    traces = spread_of_trace + np.count_nonzero(sd) ** 2  # E (tr V)²
    if (var_of_products is None) == (kurtosis is None):
        raise ModelError("Give either var_of_products or kurtosis. For a normal population, kurtosis is 3.")
    if kurtosis is None:
        noise = _fourth_order(var_of_products, elements, weights, "var_of_products")[0]
    elif not 0 < kurtosis < np.inf or (noise := kurtosis / 3 * (2 * squares + traces) - squares) < -ROUNDING * squares:
        raise ModelError(f"No population of this size has kurtosis {kurtosis}. For a normal one it is 3.")
    # Residuals about the sample's own mean bring in products across individuals.
    noise = max(noise, 0) / count + ((squares + traces) / (count * free) if mean is None else 0)
    total = float(spread + noise)
    share = spread / total if total else 0.0
    distance = float(weights @ (sample - prior) ** 2 @ weights)
    adjusted = (1 - share) * prior + share * sample
    return LearnedVariance(tuple(elements), prior, sample, adjusted, share, distance / total if total else None)


def _refuse_impossible(sample: Floats, root: Floats, sd: Floats, size: Floats) -> None:
    whitening = whitener(root[:, :, None])[..., 0]
    outside = np.eye(len(sd)) - root @ root.T @ whitening.T @ whitening
    if ((outside @ sample @ outside.T).diagonal() > (1e-6 * sd + 1e-12 * size) ** 2).any():
        raise DataError("The sample varies in a direction where the expected variance is 0. Raise `expected` there.")


def _fourth_order(judgement: Any, elements: Sequence[str], weights: Floats, key: str) -> tuple[float, float]:
    """For a random symmetric matrix on the standard scale: the sum of its entries' variances, and its trace's."""
    size = len(weights)
    try:
        given = as_floats(by_label(judgement, key, elements, elements), key)
    except StatementError as fault:
        raise ModelError(f"{key} {fault.problem}.") from None
    if given.shape == (size,) * 4:
        labels = [f"[{i}, {j}]" for i in range(size) for j in range(size)]
        read_joint(labels, 0, given.reshape(size * size, -1), key)
        return float(np.einsum("ijij,i,j", given, weights, weights)), float(
            np.einsum("iijj,i,j", given, weights, weights)
        )
    if given.shape != (size, size) and not size == given.size == 1:
        wanted = f"{size} × {size}, the variance of each entry, or {describe((size,) * 4)}, their covariances"
        raise ModelError(f"{key} is {describe(given.shape)}, but must be {wanted}.")
    given = given.reshape(size, size)
    if (given < 0).any() or not np.allclose(given, given.T, rtol=1e-9, atol=0):
        raise ModelError(f"{key} must be symmetric and hold no negative variance.")
    return float(weights @ given @ weights), float(given.diagonal() @ weights**2)
