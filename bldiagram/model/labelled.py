"""pandas objects that have names for labels are matched by those names, never read by position."""

from collections.abc import Mapping, Sequence
from typing import Any

from bldiagram.errors import listing
from bldiagram.model.numbers import StatementError, axis_names
from bldiagram.model.statement import Spec, links_of

_OWN_KEYS = ("mean", "intercept", "var", "noise_var", "sd", "noise_sd", "corr")


def by_label(value: Any, key: str, *axes: Sequence[str] | None) -> Any:
    """A pandas object as an array whose axes run over these names; None leaves an axis as it is."""
    if not hasattr(value, "loc"):
        return value
    for axis, (given, wanted) in enumerate(zip(axis_names(value), axes, strict=False)):
        if given is not None and wanted is not None:
            place = {label: i for i, label in enumerate(given)}
            # An element that several nodes have is wanted as node.element.
            order = [place.get(name, place.get(name.rpartition(".")[2], -1)) for name in wanted]
            if sorted(order) != list(range(len(given))):
                raise StatementError(key, f"is labelled {listing(given, 4)}, but must be labelled {listing(wanted, 4)}")
            value = value.take(order, axis=axis)
    return value.to_numpy()


def names_among(*values: Any) -> list[str] | None:
    """The labels of the first value that has any."""
    return next((names for value in values for names in axis_names(value) if names), None)


def in_element_order(spec: Spec, elements: Mapping[str, Sequence[str]], sizes: Mapping[str, int]) -> Spec:
    """A node's keys as arrays. `elements` and `sizes` are its parents'. A node without names takes its labels."""
    links, spec = links_of(spec), dict(spec)
    if "elements" not in spec and len(labels := names_among(*map(spec.get, _OWN_KEYS)) or ()) > 1:
        spec["elements"] = labels
    own = list(spec["elements"]) if "elements" in spec else None
    spec |= {key: by_label(spec[key], key, own, own) for key in _OWN_KEYS if key in spec}
    key, blocks = "coef" if "coef" in spec else "cov", {}
    for parent, block in links.items():
        above = elements.get(parent)
        runs_over_parent = getattr(block, "ndim", 2) == 1 and sizes[parent] > 1
        blocks[parent] = by_label(block, f"{key} for {parent!r}", *([above] if runs_over_parent else [own, above]))
    return spec | {key: blocks} if links else spec


def in_node_order(spec: Spec, names: Sequence[str]) -> Spec:
    """The arrays for many nodes. Rows are labelled by the nodes, or else by their shared elements."""
    elements = spec.get("elements")
    ordered = dict(spec)
    for key in spec.keys() & {"intercept", "noise_var"}:
        rows = next(iter(axis_names(spec[key])), None)
        if rows and (elements is None or set(rows) == set(names)):
            table = by_label(spec[key], key, names, elements)
            ordered[key] = table if table.ndim > 1 else table.reshape(-1, *[1] * (1 + (key == "noise_var")))
        else:
            ordered[key] = by_label(spec[key], key, elements, elements)
    return ordered
