"""From a node's own moments to its regression on its parents:  coef = Cov(x, parents) Var(parents)⁻."""

import numpy as np

from bldiagram.engine import noise, stacks
from bldiagram.engine.arrays import Floats
from bldiagram.engine.limits import ROUNDING, NegativeVarianceError
from bldiagram.engine.whitening import whitener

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
    strays = (np.abs(implied - cov) > _OUT_OF_RANGE * sd[:, None] * parent_sd).any(axis=(0, 1))
    blur = 1 + (stacks.row_norms(coef * parent_sd) / np.where(sd > 0, sd, 1)).max(axis=0) ** 2
    try:
        parts = noise.factor_on_scale(var - stacks.gram(loading), sd, blur)
    except NegativeVarianceError as fault:
        strays[fault.member] = True
    if strays.any():
        member = int(strays.argmax())
        shared, root = cov[..., member], parent_root[..., member]
        joint = np.block([[var[..., member], shared], [shared.T, root @ root.T]])
        scale = np.concatenate([sd[:, member], parent_sd[:, member]])
        raise NegativeVarianceError(member, *noise.most_negative(joint, np.where(scale > 0, scale, 1)))
    root = np.zeros(var.shape)
    for members, part in parts:
        root[:, : part.rank, members] = part.root()
    # What is left of an element that its parents determine is rounding, and must not pass for a small variance.
    root *= (stacks.row_norms(root) > 1e-7 * sd)[:, None]
    return coef, root, 5 * sd * np.sqrt(ROUNDING * blur)
