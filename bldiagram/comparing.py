"""`compare`, for whatever holds a specification: diagrams, analyses, their parts, or plain arrays."""

from typing import Any

from bldiagram.analysis import Analysis
from bldiagram.diagram import Diagram
from bldiagram.errors import DiagramError
from bldiagram.methods.comparison import Comparison, compare_moments
from bldiagram.model.beliefs import Beliefs, Moments, Targets
from bldiagram.model.factorise import read_joint
from bldiagram.model.labelled import names_among
from bldiagram.model.statement import size_of
from bldiagram.model.wording import default_elements


def compare(a: Any, b: Any, targets: Targets | None = None) -> Comparison:
    """The directions in which two specifications of the same quantities differ most, with their variance ratios.

    Each is a diagram (its prior), an analysis (its adjusted beliefs), any result with a mean and a variance, or a
    pair `(mean, var)`. Of two diagrams or analyses, `targets` are compared: by default, every node that both have.
    """
    sides = [_beliefs(side) for side in (a, b)]
    whole = [side for side in sides if isinstance(side, Beliefs)]
    if whole and targets is None:
        targets = [name for name in whole[0] if name in whole[-1].model.index]
        if not targets:
            raise DiagramError("The two specifications have no node in common.")
    elif targets is not None and not whole:
        raise DiagramError("targets picks quantities out of a diagram or an analysis, and neither of these is one.")
    sides = [side.joint(targets or []) if isinstance(side, Beliefs) else side for side in sides]
    labels = next((side.elements for side in sides if hasattr(side, "elements")), None)
    labels = labels or tuple(
        names_among(*(part for side in sides if isinstance(side, tuple | list) for part in side)) or ()
    )
    return compare_moments(*(_moments(side, labels) for side in sides))


def _beliefs(side: Any) -> Any:
    side = side.adjust({}, {}) if isinstance(side, Diagram) else side
    return side.beliefs if isinstance(side, Analysis) else side


def _moments(side: Any, labels: tuple[str, ...] | None) -> Moments:
    if all(hasattr(side, key) for key in ("elements", "mean", "var")):
        return Moments(tuple(side.elements), side.mean, side.var, getattr(side, "root", None))
    if not isinstance(side, tuple | list) or len(side) != 2:
        raise DiagramError(f"Cannot compare a {type(side).__name__}. Give a diagram, an analysis or (mean, var).")
    labels = labels or default_elements("x", size_of({"mean": side[0], "var": side[1]}, ()))
    return Moments(labels, *read_joint(labels, *side)[:2])
