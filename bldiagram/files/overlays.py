"""Changes to data that have been read: values laid over them, and names taken out of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from bldiagram.engine.arrays import Ints
from bldiagram.files.names import Names
from bldiagram.model.readings import read_data
from bldiagram.model.snapshot import Snapshot


def overlaid(model: Snapshot, data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The data with some values added or replaced, whether each side names a node or an element."""
    names, result = Names(model, ()), dict(data)
    for name, value in changes.items():
        elements = names.locate(name)
        node = model.names[model.network.owner[elements[0]]]
        own = model.locate(node)
        earlier = {key: result[key] for key in result if key == node or _is_within(names, key, own)}
        if len(elements) < len(own):
            values = read_data(model, earlier).values
            values[elements] = read_data(model, {names.spelling(name): value}).values[elements]
            value = values[own]
        for key in earlier.keys() - {node}:
            del result[key]
        result[node] = value
    return result


def _is_within(names: Names, name: str, elements: Ints) -> bool:
    return name not in names.model.index and bool(names.fits(name)) and names.locate(name)[0] in elements


def without(model: Snapshot, data: Mapping[str, Any], ignore: Sequence[str]) -> dict[str, Any]:
    """The data less these nodes and elements, even where an element is one value in its node's list."""
    names = Names(model, ignore)
    rest = {name: value for name, value in data.items() if not names.is_ignored(name)}
    return overlaid(model, rest, dict.fromkeys(name for name in ignore if len(names.fits(name)) == 1))
