"""Checking content against the schema, and saying in plain words where it departs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from bldiagram.errors import ModelError, listing, suggestion
from bldiagram.files import schema
from bldiagram.files.faults import Fault
from bldiagram.files.limits import MAX_NESTING, TOO_DEEP
from bldiagram.files.yaml_text import Keys
from bldiagram.model.building import MOST_FAULTS
from bldiagram.model.drawing import DrawingOptions

_ERRORS_PER_FAULT = 20  # one for each form that the value might have taken
_SCALARS = frozenset({float, int, str, bool, type(None)})
_WANTED = {
    "float_type": "a number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "string_type": "text",
    "list_type": "a list",
    "dict_type": "a mapping of the form {name: value}",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}
_SECTIONS: dict[str, Any] = {"joint": schema.Joint, "repeat": schema.Repeat, "drawing": DrawingOptions}


def plain(value: Any, depth: int = 0) -> Any:
    """Python data as JSON would hold them. A pandas object with names for labels becomes a mapping."""
    if type(value) in _SCALARS:
        return value
    if depth > MAX_NESTING:
        raise ModelError(TOO_DEEP)
    if isinstance(value, list | tuple | range):
        flat = _SCALARS.issuperset(map(type, value))
        return list(value) if flat else [plain(item, depth + 1) for item in value]
    if isinstance(value, Mapping) or (hasattr(value, "loc") and any(isinstance(key, str) for key in value.keys())):  # noqa: SIM118
        return {plain(key): plain(item, depth + 1) for key, item in value.items()}
    if hasattr(value, "to_numpy") or hasattr(value, "tolist"):
        return plain((value.to_numpy() if hasattr(value, "to_numpy") else value).tolist(), depth + 1)
    if isinstance(value, Real | Decimal):
        return float(value)
    if hasattr(value, "__fspath__"):
        return str(value)
    return None if type(value).__name__ == "NAType" else value


def validate(content: Any, adapter: TypeAdapter[Any] | None = None) -> tuple[Any, bool, list[Fault]]:
    """A checked copy of the content and whether it holds references; or None, and its faults."""
    references: list[schema.Reference] = []
    try:
        return (adapter or schema.adapter()).validate_python(content, context=references), bool(references), []
    except ValidationError as error:
        errors = error.errors(include_url=False)[: _ERRORS_PER_FAULT * MOST_FAULTS]
    found = list(_nearest(content, errors))
    # A key that is missing beside an unknown one has most likely been misspelt.
    misspelt = {keys[:-1] for keys, details in found if details["type"] == "extra_forbidden"}
    found = [(keys, details) for keys, details in found if details["type"] != "missing" or keys[:-1] not in misspelt]
    return None, False, [_in_words(keys, details) for keys, details in found[:MOST_FAULTS]]


def _nearest(content: Any, errors: list[ErrorDetails]) -> Iterator[tuple[Keys, ErrorDetails]]:
    """Each form that a value may take reports its own errors. Keep those of the form that was most likely meant."""
    traced = [(*_trace(content, error), error) for error in errors]
    groups = [(traced, 0)]
    while groups:
        group, depth = groups.pop()
        unions: defaultdict[Keys, defaultdict[str | int, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for item in group:
            keys, forms, error = item
            if len(forms) > depth:
                unions[error["loc"][: forms[depth]]][error["loc"][forms[depth]]].append(item)
            else:
                yield keys, error
        groups += [(max(forms.values(), key=_likelihood), depth + 1) for forms in reversed(unions.values())]


def _likelihood(items: list[tuple[Keys, list[int], ErrorDetails]]) -> tuple[Any, ...]:
    kinds = Counter(error["type"] for _, _, error in items)
    keys = max((keys for keys, _, _ in items), key=len)
    strangers = kinds["missing"] > 0 and kinds["extra_forbidden"] > 0
    return len(keys) - strangers / 2, [key for key in keys if type(key) is int], -len(items)


def _trace(content: Any, error: ErrorDetails) -> tuple[Keys, list[int]]:
    """The keys that lead to an error, and where its location names a form in place of a key."""
    keys: list[str | int] = []
    forms = []
    for place, key in enumerate(error["loc"]):
        if (type(content) is dict and key in content) or (type(content) is list and type(key) is int):
            content = content[key]  # type: ignore[index]
            keys.append(key)
        elif error["type"] == "missing" and place == len(error["loc"]) - 1:
            keys.append(key)
        else:
            forms.append(place)
    return tuple(keys), forms


def _in_words(keys: Keys, error: ErrorDetails) -> Fault:
    named = [key for key in keys if type(key) is str]
    start = next((i + 1 for i in (0, 1) if named[i : i + 1] in (["nodes"], ["first"])), len(named))
    is_node = start < len(named) and (start == 1 or named[0] == "repeat")
    node, inner = (named[start], named[start + 1 :]) if is_node else (None, named)
    opening = f"Node {node!r}: " if is_node else ""
    if error["type"] == "extra_forbidden":
        key, known = str(keys[-1]), _known_keys(named[:-1], is_node and len(inner) == 1)
        hint = suggestion(key, known) or f" The keys here are {listing(known, len(known))}."
        if ":" in key:
            hint = " Put a space after the colon."
        elif key.isdigit():
            hint = " Write numbers with a decimal point, and no commas."
        return Fault(keys, f"{opening}{'there' if opening else 'There'} is no key {key!r}.{hint}", node)
    subject = _subject(inner) or ("it" if is_node else "The model")
    if error["type"] == "missing":
        return Fault(keys, f"{opening}{subject} is missing.", node)
    value = error["input"]
    found = "is empty" if value is None else f"{'holds' if keys and type(keys[-1]) is int else 'is'} {_shown(value)}"
    wanted = _WANTED.get(error["type"]) or error["msg"].removeprefix("Input should be ")
    if error["type"] in ("too_short", "too_long"):
        found, wanted = (
            f"has a list of {len(value)}",
            "a pair of names" if "arcs" in keys[:2] else "a list of one number",
        )
    return Fault(keys, f"{opening}{subject} {found}, where {wanted} is needed.{_mend(keys, error)}", node)


def _subject(named: list[str]) -> str:
    if len(named) > 1 and named[0] in ("coef", "cov", "data", "stages"):
        return ".".join([f"{named[0]} for {named[1]!r}", *named[2:]])
    return ".".join(named)


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return str(value).lower() if isinstance(value, bool) else f"{value!r:.60}"


def _mend(keys: Keys, error: ErrorDetails) -> str:
    value = error["input"]
    if value is None and keys and ":" in str(keys[-1]):
        return " Put a space after the colon."
    if error["type"] == "float_type" and isinstance(value, str):
        if "<" in value:
            return " A column stands alone, as <name>, and only inside a repeat."
        missing = ", or null if it is missing" if "data" in keys[:3] else ""
        return f" Write it out, such as 1250.5 or 1e-3, with no quotes or arithmetic{missing}."
    return " Put it in quotes." if error["type"] == "string_type" and isinstance(value, bool) else ""


def _known_keys(above: list[str], of_node: bool) -> Collection[str]:
    if of_node or not above:
        return list((schema.Node if of_node else schema.ModelFile).__annotations__)
    if len(above) == 1 or above[-1] == "kernel":
        return list(_SECTIONS.get(above[-1], schema.Kernel).__annotations__)
    return [*schema.TableFile.__annotations__, "kernel"]
