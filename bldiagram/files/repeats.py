"""Nodes repeated over a range or over the rows of a table: time steps, members of groups, sites."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bldiagram.errors import DiagramError, ModelError, listing, suggestion
from bldiagram.files import limits
from bldiagram.files.draft import Draft
from bldiagram.files.faults import Fault, Source
from bldiagram.files.sources import FilePath, Folder
from bldiagram.files.tables import Table, is_frame, named_columns, open_table
from bldiagram.files.templates import Filler, column_of, places_in, weight
from bldiagram.files.validation import plain, validate
from bldiagram.files.yaml_text import Keys
from bldiagram.model.plain import without_collection
from bldiagram.model.statement import Spec, links_of

_RANGE = re.compile(r"\s*([-+]?[0-9]{1,18})\s*\.\.\s*([-+]?[0-9]{1,18})\s*\Z")


def expand_in_python(
    nodes: Mapping[str, Any],
    over: Any,
    *,
    first: Any = None,
    data: Mapping[str, Any] | None = None,
    stages: Mapping[str, Any] | None = None,
    folder: FilePath | None = None,
    allow_outside: bool = False,
) -> tuple[dict[str, Spec], dict[str, Any], dict[str, list[str]]]:
    """The nodes, data and stages of a repeat, whose keys are those of a file's.

    `over` may also be a range, a DataFrame or any path. A `{file: ...}` in a template needs a `folder`.
    """
    given = {"nodes": nodes, "over": [], "first": first or [], "data": data or {}, "stages": stages or {}}
    with without_collection():
        content, has_references, faults = validate({"repeat": plain(given)})
        draft = Draft(Folder(None if folder is None else Path(folder), allow_outside, []), faults)
        if not faults:
            is_path = isinstance(over, str | os.PathLike) and not _RANGE.match(str(over))
            expand(content["repeat"] | {"over": Path(folder or "", over) if is_path else over}, ("repeat",), draft)
            (draft.resolve if has_references else draft.is_within_limits)()
    if draft.faults:
        raise Source().error(draft.faults)
    return dict(draft.specs), draft.data, draft.stages


def expand(repeat: Mapping[str, Any], keys: Keys, draft: Draft) -> None:
    """Add a repeat's nodes row by row, and its data and stages."""
    templates, first = repeat["nodes"], repeat.get("first", [])
    firsts = [first] if isinstance(first, dict) else first
    for position, others in enumerate(firsts):
        for name in others.keys() - templates.keys():
            at = (*keys, "first", *([] if others is first else [position]), name)
            draft.faults.append(Fault(at, f"{name!r} is not among the repeat's nodes.{suggestion(name, templates)}"))
    count = len(draft.faults)
    with _noting(draft, (*keys, "over")):
        filler = Filler(_rows(repeat, draft.folder))
        _check_size(repeat, firsts, filler, draft)
    if len(draft.faults) > count:
        draft.is_whole = False
        return
    rows = range(len(filler.table))
    columns = []
    for name, template in templates.items():
        at = (*keys, "nodes", name)
        if any(name in others for others in firsts):
            draft.lagged.add(at)
        with _noting(draft, at):
            early = [(others.get(name), position) for position, others in enumerate(firsts[: len(rows)])]
            specs, origins = [], []
            for other, position in early:
                specs += filler.fill(template if other is None else other, rows[position : position + 1])
                origins.append(
                    at if other is None else (*keys, "first", *([] if firsts is not first else [position]), name)
                )
            specs += filler.fill(template, rows[len(early) :])
            origins += [at] * (len(rows) - len(early))
            columns.append(zip(filler.distinct_names(name, rows), specs, origins, strict=True))
    draft.is_whole &= len(draft.faults) == count
    _add_nodes(zip(*columns, strict=True), filler.table, draft)
    _add_data(repeat.get("data", {}), (*keys, "data"), filler, draft)
    _add_stages(repeat.get("stages", {}), (*keys, "stages"), filler, draft)


def _add_nodes(rows: Iterator[tuple[tuple[str, dict[str, Any], Keys], ...]], table: Table, draft: Draft) -> None:
    """A node that several rows state alike, such as their group, is one node."""
    specs, clashes = draft.specs, set()
    for row, nodes in enumerate(rows):
        for name, spec, origin in nodes:
            if name not in specs:
                specs[name], draft.origins[name] = spec, origin
                if type(spec.get("sample")) is float and spec["sample"].is_integer():
                    spec["sample"] = int(spec["sample"])
            elif specs[name] != spec and origin not in clashes:
                clashes.add(origin)
                problem = f"{table.place(row)}: node {name!r} has been stated already, with other beliefs"
                draft.faults.append(Fault(origin, f"{problem}. Put a column in its name that tells them apart.", name))


def _add_data(templates: Mapping[str, Any], keys: Keys, filler: Filler, draft: Draft) -> None:
    rows, columns = range(len(filler.table)), []
    for name, template in templates.items():
        with _noting(draft, at := (*keys, name)):
            values = filler.fill(template, rows, gaps=True, named=type(template) is dict)
            columns.append(zip(filler.names(name, rows), values, [at] * len(rows), strict=True))
    for row, readings in enumerate(zip(*columns, strict=True)):
        for name, value, at in readings:
            if name in draft.data:
                problem = f"{filler.table.place(row)}: {name!r} has been given a value already"
                draft.faults.append(Fault(at, f"{problem}. Each row's reading needs a node of its own.", name))
                return
            draft.data[name], draft.data_origins[name] = value, at


def _add_stages(templates: Mapping[str, Any], keys: Keys, filler: Filler, draft: Draft) -> None:
    """Rows that come to the same stage are gathered in it."""
    rows, columns = range(len(filler.table)), []
    for name, template in templates.items():
        with _noting(draft, at := (*keys, name)):
            members = filler.fill([template] if isinstance(template, str) else template, rows, as_text=True)
            columns.append(zip(filler.distinct_names(name, rows), members, [at] * len(rows), strict=True))
    gathered: dict[str, dict[str, None]] = {}
    for stages in zip(*columns, strict=True):
        for name, nodes, at in stages:
            gathered.setdefault(name, {}).update(dict.fromkeys(nodes))
            draft.stage_origins.setdefault(name, at)
    for name, nodes in gathered.items():
        earlier = draft.stages.get(name, [])
        draft.stages[name] = [*([earlier] if isinstance(earlier, str) else earlier), *nodes]


@contextmanager
def _noting(draft: Draft, keys: Keys) -> Iterator[None]:
    try:
        yield
    except (DiagramError, OSError) as fault:
        draft.faults.append(Fault(keys, str(fault)))


def _rows(repeat: Mapping[str, Any], folder: Folder) -> Table:
    over = repeat["over"]
    places = dict.fromkeys(places_in([value for key, value in repeat.items() if key != "over"]))
    columns = list(dict.fromkeys(map(column_of, places)))
    if isinstance(over, Mapping):
        over = {name: _listed(cells) for name, cells in over.items()}
    elif isinstance(over, str) and not _RANGE.match(over):
        over = folder.find(over)
    elif not is_frame(over) and not isinstance(over, Path):
        over = _listed(over)
        if not (isinstance(over, list | tuple) and over and isinstance(over[0], Mapping)):
            columns = [column for column in columns if column != "row"] or ["row"]
            if len(columns) > 1:
                raise ModelError(f"A range or a list is one column, but the repeat uses {listing(columns)}.")
            over = {columns[0]: over}
    table = open_table(over, named_columns([*places, *columns]))
    if not len(table):
        raise ModelError(f"{table.name} has no rows to repeat over.")
    return table


def _listed(cells: Any) -> Any:
    """A range that is typed as 1..10 holds both of its ends."""
    if isinstance(cells, str):
        if not (ends := _RANGE.match(cells)) or int(ends[1]) > int(ends[2]):
            raise ModelError(f"{cells!r:.60} is not a range. Write one as 1..10, from low to high, or give a list.")
        cells = range(int(ends[1]), int(ends[2]) + 1)
    if isinstance(cells, range) and cells[limits.MAX_REPEATED_NODES :]:
        raise _too_many()
    return cells


def _too_many() -> ModelError:
    return ModelError(
        f"Repeats may make {limits.MAX_REPEATED_NODES:,} nodes in all. For more, use add_nodes in Python."
    )


def _check_size(repeat: Mapping[str, Any], firsts: list[dict[str, Any]], filler: Filler, draft: Draft) -> None:
    rows, templates = range(len(filler.table)), repeat["nodes"]
    draft.repeated_nodes += len(rows) * len(templates)
    if draft.repeated_nodes > limits.MAX_REPEATED_NODES:
        raise _too_many()
    draft.repeated_values += len(rows) * sum(weight(repeat.get(key, {})) for key in ("nodes", "data", "stages"))
    if draft.repeated_values > limits.MAX_EXPANSION:
        raise ModelError(f"Repeats expand to more than {limits.MAX_EXPANSION:,} values, which is the limit.")
    # A first look, which spares expanding most of what is too large. A chain takes its size from where it starts.
    sizes: dict[str, int] = {}

    def stated(parent: str) -> Spec | None:
        with suppress(DiagramError):
            return draft.specs.get(filler.names(parent, rows[:1])[0])
        return None

    for name, template in templates.items():
        start = firsts[0].get(name, {}) if firsts else {}
        parent_sizes = [sizes.get(p) or limits.size_or_one(stated(p) or start) for p in links_of(template)]
        sizes[name] = size = limits.size_or_one(template, parent_sizes)
        if len(rows) * (each := size * (size + sum(parent_sizes))) > limits.MAX_STATED_NUMBERS:
            limits.check_numbers(len(set(filler.names(name, rows))) * each)
