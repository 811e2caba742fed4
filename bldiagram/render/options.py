"""Checking the options of a call, and laying them over those of the model file."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from bldiagram.errors import DiagramError, listing, suggestion
from bldiagram.model.drawing import DrawingOptions, PlotOptions
from bldiagram.model.records import Outline, Stage
from bldiagram.render.parts.theme import THEMES, Theme

if TYPE_CHECKING:
    from pydantic import TypeAdapter

# A file's option lapses when the call gives one that it cannot go with.
_DISPLACES = {"nodes": ("around", "radius"), "around": ("nodes",)}
_FIRST = "first"  # as a baseline, whatever that stage is called


@cache
def _validator() -> "TypeAdapter[DrawingOptions]":
    from pydantic import TypeAdapter

    return TypeAdapter(DrawingOptions)


def _checked(given: Mapping[str, Any], known: frozenset[str]) -> DrawingOptions:
    for key in given:
        if key not in known:
            hint = suggestion(key, known) or f" The options are {listing(sorted(known), most=len(known))}."
            raise DiagramError(f"There is no drawing option {key!r}.{hint}")
    stated = {key: value for key, value in given.items() if value is not None}
    if not stated:
        return {}
    from pydantic import ValidationError

    try:
        return _validator().validate_python(stated)
    except ValidationError as error:
        fault = error.errors()[0]
        should = fault["msg"].removeprefix("Input ")
        raise DiagramError(f"The drawing option {fault['loc'][0]!r} {should}, not {fault['input']!r}.") from None


def drawing_options(outline: Outline, given: Mapping[str, Any], stages: Sequence[Stage]) -> DrawingOptions:
    called = _checked(given, DrawingOptions.__optional_keys__)
    lapsed = {*given, *(other for key in given for other in _DISPLACES.get(key, ()))}
    if "around" in given and "around" not in called:
        lapsed.add("radius")
    if called.get("view") == "parents" or not stages:
        lapsed |= {"view", "baseline"}
    if len(stages) == 1 and outline.drawing.get("baseline") == _FIRST:
        lapsed.add("baseline")
    if "baseline" in called:
        lapsed.add("view")
    options = cast(DrawingOptions, {key: value for key, value in outline.drawing.items() if key not in lapsed} | called)
    if stages and options.get("baseline") == _FIRST and all(stage.name != _FIRST for stage in stages):
        options["baseline"] = stages[0].name
    for key, amount in (("radius", options.get("radius", 0)), ("wrap", options.get("wrap", 0))):
        if amount < 0:
            raise DiagramError(f"The drawing option {key!r} should be 0 or more, not {amount}.")
    return options


def plot_options(given: Mapping[str, Any], outline: Outline | None = None) -> PlotOptions:
    """A plot takes the model file's theme. The file's other options are about the diagram."""
    inherited = outline.drawing.get("theme") if outline else None
    return _checked({"theme": inherited, **given}, PlotOptions.__optional_keys__)


def theme_of(options: PlotOptions) -> Theme:
    return THEMES[options.get("theme", "colour")]
