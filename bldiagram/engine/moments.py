"""From a node's own moments to its regression on its parents:  coef = Cov(x, parents) Var(parents)⁻."""

import numpy as np

from bldiagram.engine import noise, stacks
from bldiagram.engine.arrays import Floats
from bldiagram.engine.limits import CANCELLED, DERIVED_RANK, ROUNDING, NegativeVarianceError
from bldiagram.engine.whitening import absorb, whitener

_OUT_OF_RANGE = 3e-6  # a direction too small to count in the parents' rank can carry a correlation up to this


def regress(var: Floats, cov: Floats, parent_root: Floats) -> tuple[Floats, Floats, Floats]:
    """The coefficients, a root of the noise variance, and the slack that rounding leaves in each element.

    Where no joint variance has these parts, the fault's weights run over the node's elements, then its parents'.
    """
    sd, parent_sd = np.sqrt(np.abs(stacks.diagonal(var))), stacks.row_norms(parent_root)
    whitening = whitener(parent_root)
    loading = stacks.product(cov, stacks.transposed(whitening))
    coef = stacks.product(loading, whitening)
    implied = stacks.product(stacks.product(coef, parent_root), stacks.transposed(parent_root))
    strays = np.asarray((np.abs(implied - cov) > _OUT_OF_RANGE * sd[:, None] * parent_sd).any(axis=(0, 1)))
    blur = 1 + (stacks.row_norms(coef * parent_sd) / np.where(sd > 0, sd, 1)).max(axis=0) ** 2
    growth = np.abs(whitening * parent_sd).max(axis=(0, 1))
    coef = _without_rounding(coef, sd * np.clip(10 * ROUNDING * growth**2, CANCELLED, 1e-7), parent_sd)
    left = var - stacks.gram(loading)
    root, smooth = stacks.cholesky(left), np.maximum(growth**2, blur) * noise.CLEARLY_POSITIVE > 1
    try:
        if not (stacks.diagonal(root) > sd * np.sqrt(noise.CLEARLY_POSITIVE * blur)).all():
            root = np.zeros(var.shape)
            for members, part in noise.factor_on_scale(left, sd, blur):
                root[:, : part.rank, members] = part.root()
                smooth[members] |= part.slack is not None and part.slack[:, 1].any(axis=0)
    except NegativeVarianceError as fault:
        strays[fault.member] = True
    if strays.any():
        member = int(strays.argmax())
        shared, root = cov[..., member], parent_root[..., member]
        joint = np.block([[var[..., member], shared], [shared.T, root @ root.T]])
        scale = np.concatenate([sd[:, member], parent_sd[:, member]])
        raise NegativeVarianceError(member, *noise.most_negative(joint, np.where(scale > 0, scale, 1)))
    # What is left of an element that its parents determine is rounding, and must not pass for a small variance.
    root *= (stacks.row_norms(root) > 1e-7 * sd)[:, None]
    return coef, root, noise.slack_of(sd, blur, smooth)


def regress_roots(root: Floats, parent_root: Floats) -> tuple[Floats, Floats]:
    """The coefficients and a root of the noise variance, for one node whose root shares its parents' columns."""
    if not len(parent_root):
        return np.zeros((len(root), 0)), root
    own, parents = root[:, :, None], parent_root[:, :, None]
    whitening, loading, left = absorb(own, parents)
    sd = stacks.row_norms(own)
    left *= (stacks.row_norms(left) > DERIVED_RANK * sd)[:, None]
    coef = _without_rounding(stacks.product(loading, whitening), 1e-2 * CANCELLED * sd, stacks.row_norms(parents))
    return coef[..., 0], left[..., 0]


def partial_correlation(first: Floats, second: Floats, given: Floats) -> float:
    """The largest correlation between combinations of two sets of quantities, adjusted by a third. All are roots."""
    bases = []
    for root in (first, second):
        left = regress_roots(root, given)[1][:, :, None]
        bases.append(stacks.product(whitener(left, stacks.row_norms(root[:, :, None])), left)[..., 0])
    return min(float(np.linalg.norm(bases[0] @ bases[1].T, 2)), 1.0)


def _without_rounding(coef: Floats, least_term: Floats, parent_sd: Floats) -> Floats:
    """In an exact node, a coefficient that should be 0 and is not would pass for information about that parent."""
    return np.where(np.abs(coef) * parent_sd > least_term[:, None], coef, 0)
