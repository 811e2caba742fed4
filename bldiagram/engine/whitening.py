"""Coordinates in which a variance is the identity: W with Wᵀ W = V⁻, the pseudo-inverse on the correlation scale."""

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Floats
from bldiagram.engine.limits import DERIVED_RANK

_WELL_CONDITIONED = 50


def whitener(root: Floats, scale: Floats | None = None) -> Floats:
    """W for each root in a stack, with a row of zeros for each rank that it lacks.

    Rank is decided against `scale`, where the rows are what is left of larger ones.
    """
    size, _, count = root.shape
    sd = stacks.row_norms(root)
    scale = sd if scale is None else scale
    uncertain = sd > DERIVED_RANK * scale
    unit = np.where(uncertain, sd, np.inf)
    if size == 1:
        return (1 / unit)[None]
    correlation = stacks.gram(root / unit[:, None])
    stacks.diagonal(correlation)[:] = 1
    with np.errstate(all="ignore"):
        inverse = stacks.solve_triangular(stacks.cholesky(correlation), stacks.identity(size, count), lower=True)
        growth = np.abs(inverse).max(axis=0)
        clear = ((growth < _WELL_CONDITIONED) & (growth * scale * DERIVED_RANK * size < unit)).all(axis=0)
        whitening = inverse / unit
    if not clear.all():
        unit = np.where(uncertain, scale, np.inf)[:, ~clear]
        scaled = root[..., ~clear] / unit[:, None]
        scaled = scaled[:, scaled.any(axis=(0, 2))]  # a large node of low rank has mostly empty columns
        scaled = stacks.squared_up(scaled) if scaled.shape[1] > size else scaled
        directions, spread, _ = np.linalg.svd(scaled.transpose(2, 0, 1), full_matrices=False)
        spread = np.where(spread > DERIVED_RANK, spread, np.inf)
        whitening[..., ~clear] = 0
        whitening[: spread.shape[1], :, ~clear] = directions.T / spread.T[:, None] / unit
    return whitening


def rank_of(whitening: Floats) -> Floats:
    rank: Floats = (whitening != 0).any(axis=1).sum(axis=0, dtype=float)
    return rank


def absorb(root: Floats, source: Floats, scale: Floats | None = None) -> tuple[Floats, Floats, Floats]:
    """Adjust quantities by a source, where both are roots over the same noise.

    Returns the source's whitener W, the quantities' covariance H with the whitened source, and the root that is
    left. The regression coefficients are H W, and the resolved variance is H Hᵀ.
    """
    whitening = whitener(source, scale)
    basis = stacks.product(whitening, source)
    loading = stacks.product(root, stacks.transposed(basis))
    left = root - stacks.product(loading, basis)
    # Once more, as the basis is orthonormal only to its conditioning.
    again = stacks.product(left, stacks.transposed(basis))
    return whitening, loading + again, left - stacks.product(again, basis)
