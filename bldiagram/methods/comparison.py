"""Comparing two specifications of the same quantities, along directions that are uncorrelated under both."""

from dataclasses import dataclass

import numpy as np

from bldiagram.engine import noise
from bldiagram.engine.arrays import Floats
from bldiagram.engine.limits import CANCELLED
from bldiagram.engine.whitening import whitener
from bldiagram.errors import DiagramError, listing
from bldiagram.model.adjustment import with_positive_lead
from bldiagram.model.beliefs import Moments


@dataclass(frozen=True, slots=True)
class Comparison:
    """Directions, one a column, those that differ most in variance first.

    Each has variance 1 under the first specification, or under the second where the first gives it none.
    """

    elements: tuple[str, ...]
    directions: Floats
    variance_ratios: Floats  # second over first: inf where only the second is uncertain
    mean_shifts: Floats  # second less first; NaN where a mean is not known


def compare_moments(first: Moments, second: Moments) -> Comparison:
    """Quantities are matched by their labels."""
    order = _matched(first.elements, second.elements)
    roots = [noise.root_of(side.var) if side.root is None else side.root for side in (first, second)]
    roots[1] = roots[1][order]
    whitening = whitener(np.hstack(roots)[:, :, None])[..., 0]
    whitening = whitening[whitening.any(axis=1)]

    # The two variances now sum to the identity. Each direction is found from the root that is small along it.
    axes, sd, _ = np.linalg.svd(whitening @ roots[0], full_matrices=False)
    directions, large = axes.T @ whitening, sd > 0.7
    directions[large] = np.linalg.svd(directions[large] @ roots[1], full_matrices=False)[0].T @ directions[large]
    sds = np.array([np.linalg.norm(directions @ root, axis=1) for root in roots])
    sds[sds < CANCELLED] = 0
    with np.errstate(divide="ignore"):
        ratios = (sds[1] / sds[0]) ** 2
        ranked = np.argsort(-np.abs(np.log(ratios)).round(10), kind="stable")
    directions = (directions / np.where(sds[0] > 0, sds[0], sds[1])[:, None])[ranked].T
    directions = with_positive_lead(directions, first.sd + second.sd[order])
    unknown = np.full(len(order), np.nan)
    shift = unknown if first.mean is None or second.mean is None else second.mean[order] - first.mean
    return Comparison(first.elements, directions, ratios[ranked], shift @ directions)


def _matched(first: tuple[str, ...], second: tuple[str, ...]) -> list[int]:
    """Where each of the first labels is among the second. One side may have had to write node.element."""
    place = {label: i for i, label in enumerate(second)}
    spare = [label for label in second if label not in first]
    for label in set(first) - place.keys():
        alike = [other for other in spare if other.endswith(f".{label}") or label.endswith(f".{other}")]
        if len(alike) == 1:
            place[label] = place.pop(alike[0])
            spare.remove(alike[0])
    if odd := sorted(set(first) ^ place.keys()):
        raise DiagramError(f"Only one of the specifications has {listing(odd)}. Compare the same quantities.")
    return [place[label] for label in first]
