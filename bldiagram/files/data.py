"""Data from files and pandas objects, matched to a model by name and never by position."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from bldiagram.engine.arrays import Floats, Ints
from bldiagram.errors import DataError, listing, suggestion
from bldiagram.files.cells import folded, is_missing, is_number
from bldiagram.files.faults import Fault, read_content
from bldiagram.files.grids import as_text
from bldiagram.files.limits import MAX_LINES_ABOVE_HEADER
from bldiagram.files.names import Names
from bldiagram.files.sources import FilePath, suffix_of
from bldiagram.files.tables import NESTED_FORMATS, Table, is_frame, named_columns, open_table
from bldiagram.model.building import MOST_FAULTS
from bldiagram.model.evidence import in_stages
from bldiagram.model.plain import without_collection
from bldiagram.model.readings import read_data
from bldiagram.model.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd

StageLists = dict[str, list[str]]

_NAME_COLUMNS = ("name", "node", "element")
_LIST_COLUMNS = frozenset({*_NAME_COLUMNS, "value", "stage"})
_SET_ASIDE = " To set it aside, use --ignore, or ignore= in Python."
_MANY_CASES = "For a case in each row, use --cases, or adjust_many in Python"


def read_data_table(
    source: Any, model: Snapshot, ignore: Iterable[str] = (), *, strict: bool = False
) -> tuple[dict[str, Any], StageLists | None]:
    """Values by node, and the stages if the source has any. If `strict`, all that is ignored must be there."""
    names = Names(model, ignore, strict=strict)
    with without_collection():
        if isinstance(source, str | os.PathLike) and suffix_of(source) in NESTED_FORMATS:
            return _from_nested_file(source, names)
        if hasattr(source, "iloc") and not is_frame(source):
            return _from_pairs(source.items(), names, "The Series"), None
        if is_frame(source) and folded(str(source.index.name)) in _NAME_COLUMNS and "value" in source:
            source = source.reset_index()
        table = open_table(source, lambda cell: folded(cell) in _LIST_COLUMNS or names.fits(cell))
        if not len(table):
            raise DataError(f"{table.name} has no row of values below its header.")
        name_column = next((name for name in _NAME_COLUMNS if table.has(name) and name not in model.index), None)
        if name_column and table.has("value"):
            names.check_ignored(chain(table.header, table.texts(table.find(name_column))))
            return _from_list(table, table.find(name_column), names)
        return _from_rows(table, names), None


def _from_pairs(pairs: Iterable[tuple[Any, Any]], names: Names, source: str) -> dict[str, Any]:
    data = {}
    for label, value in pairs:
        if not names.is_ignored(name := as_text(label)):
            if (name := names.spelling(name)) in data:
                raise DataError(f"{source} gives {name!r} twice. Keep one.", name)
            data[name] = None if isinstance(value, str) and is_missing(value) else value
    return data


def _from_nested_file(path: FilePath, names: Names) -> tuple[dict[str, Any], StageLists | None]:
    """Values by name; or `data` and `stages`, as in a model file."""
    content, source, faults = read_content(
        path, DataError, lambda keys: keys == ("stages",) and "stages" not in names.model.index, frozenset({"stages"})
    )
    wrapped = isinstance(content, dict) and content.keys() <= {"data", "stages"} - names.model.index.keys()
    given, stages = (content.get("data") or {}, content.get("stages")) if wrapped else (content, None)
    if not isinstance(given, dict):
        raise DataError(f"{path} must map names to values, such as {{A: 1.5}}. {_MANY_CASES}.")
    names.check_ignored(given)
    data = _from_pairs(given.items(), names, str(path))
    if faults := faults + data_faults(names.model, data, stages):
        faults = [f._replace(keys=f.keys[1:]) if not wrapped else f for f in faults]
        raise DataError(source.report(faults), faults[0].node)
    return data, stages


def data_faults(model: Snapshot, data: Mapping[str, Any], stages: Any) -> list[Fault]:
    """Every value and stage that does not fit the model, each tried on its own if they fail together."""

    def fault_in(some_data: Mapping[str, Any], some_stages: Any) -> list[Fault]:
        try:
            in_stages(model, read_data(model, some_data), some_stages)
        except DataError as error:
            return [as_fault(error)]
        return []

    def halving(section: int, items: list[tuple[str, Any]]) -> Iterator[Fault]:
        found = fault_in(*((dict(items), None), ({}, dict(items)))[section])
        if found and len(items) > 1:
            yield from halving(section, items[: len(items) // 2])
            yield from halving(section, items[len(items) // 2 :])
        else:
            yield from found

    if not (together := fault_in(data, stages)):
        return []
    sections = [data, stages if isinstance(stages, Mapping) else {}]
    alone = (fault for i, section in enumerate(sections) for fault in halving(i, list(section.items())))
    return list(islice(alone, MOST_FAULTS)) or together


def as_fault(error: DataError) -> Fault:
    keys = ("data", error.node or "") if error.stage is None else ("stages", error.stage)
    return Fault(keys, str(error), error.node)


def _element(names: Names, name: str, place: Callable[[], str], *, or_node: bool = False) -> int:
    try:
        return names.locate(name)[0] if or_node else names.element(name)
    except DataError as error:
        raise DataError(f"{place()}: {error}{'' if names.fits(name) else _SET_ASIDE}", error.node) from None


def _from_list(table: Table, name_column: int, names: Names) -> tuple[dict[str, Any], StageLists | None]:
    """A row for each value, or for each member of a sample."""
    model, value_column = names.model, table.find("value")
    stage_column = table.find("stage") if table.has("stage") and not names.is_ignored("stage") else None
    for column, name in enumerate(table.header):
        if column not in (name_column, value_column, stage_column) and not names.is_ignored(name):
            raise DataError(
                f"{table.place(None, column)}: a list has only the columns name, value and stage."
                f"{suggestion(name, ['stage'])}{_SET_ASIDE}"
            )
    table = table.rows([row for row, name in enumerate(table.texts(name_column)) if not names.is_ignored(name)])
    stage_names = [""] * len(table) if stage_column is None else table.texts(stage_column)
    given: defaultdict[int, list[float]] = defaultdict(list)
    stage_of: dict[str, str] = {}
    owners = model.network.owner.tolist()
    rows = zip(table.texts(name_column), table.numbers(value_column).tolist(), stage_names, strict=True)
    for row, (name, value, stage) in enumerate(rows):
        place = partial(table.place, row)
        # A whole vector node can be named, for its stage, if it has no value.
        element = _element(names, name, place, or_node=value != value)
        node = model.names[owners[element]]
        if value == value or node in model.store.samples:
            if given[element] and node not in model.store.samples:
                raise DataError(f"{place()}: {name!r} has a value in an earlier row too. Keep one.", node)
            given[element].append(value)
        if stage and stage_of.setdefault(node, stage) != stage:
            raise DataError(f"{place()}: {node!r} is in both stage {stage_of[node]!r} and {stage!r}. Keep one.", node)
    stages: StageLists = {}
    spellings: dict[str, str] = {}
    for node, stage in stage_of.items():
        stages.setdefault(spellings.setdefault(folded(stage), stage), []).append(node)
    return _by_node(model, given, may_be_means=True), stages or None


def _columns_by_element(table: Table, names: Names, but: int | None = None) -> dict[int, int]:
    names.check_ignored(table.header)
    columns: dict[int, int] = {}
    for column, name in enumerate(table.header):
        if column != but and not names.is_ignored(name):
            element = _element(names, name, partial(table.place, None, column))
            if columns.setdefault(element, column) != column:
                pair = listing([table.header[columns[element]], name])
                raise DataError(f"{table.name}: the columns {pair} are for the same element. Keep one.", name)
    if not columns:
        raise DataError(f"{table.name} has no column for any node or element.")
    return columns


def _from_rows(table: Table, names: Names) -> dict[str, Any]:
    """A header of names over one row of values, or over a row for each member of a sample."""
    model = names.model
    if len(table.header) == 2 and is_number(table.header[1]) and not names.fits(table.header[1]):
        raise DataError(f"{table.name} seems to be a list without a header. Put the line name,value above it.")
    for column, heading in enumerate(table.header if not any(map(names.fits, table.header)) else ()):
        if any(names.fits(cell) and not is_number(cell) for cell in table.texts(column)[:MAX_LINES_ABOVE_HEADER]):
            raise DataError(
                f"{table.name} seems to be a list, with the names under {heading!r}. Head its columns name,value."
            )
    columns = _columns_by_element(table, names)
    given = {element: table.numbers(column).tolist() for element, column in columns.items()}
    singles = [e for e in columns if model.names[model.network.owner[e]] not in model.store.samples]
    for element in singles:
        given[element] = [value for value in given[element] if value == value]
        if len(table) > 1 and (len(singles) == len(columns) or len(given[element]) > 1):
            raise DataError(
                f"{table.place(1, columns[element])}: there are {len(table):,} rows of values, but one is needed. "
                f"{_MANY_CASES}. If the rows are members of a sample, give their node the key `sample`."
            )
    return _by_node(model, given, may_be_means=len(table) == 1)


def _by_node(model: Snapshot, given: Mapping[int, list[float]], *, may_be_means: bool) -> dict[str, Any]:
    """From the values of each element, which are several only for a sample."""
    elements = np.fromiter(given, np.int64, len(given))
    nodes = model.network.owner[elements]
    data: dict[str, Any] = {}
    positions = (elements - model.network.starts[nodes]).tolist()
    for node, position, values in zip(nodes.tolist(), positions, given.values(), strict=True):
        name, size = model.names[node], model.store.sizes[node]
        if name in model.store.samples:
            data.setdefault(name, [[]] * size)[position] = values
        elif values and size == 1:
            data[name] = values[0]
        elif values:
            if name not in data:
                data[name] = [None] * size
            data[name][position] = values[0]
    for name in model.store.samples.keys() & data.keys():
        members = np.array(list(zip_longest(*data[name], fillvalue=np.nan)))
        if may_be_means and len(members) == 1:
            # A mean has no axis for members, so a scalar's is a bare number.
            data[name] = members.squeeze().tolist()
        elif len(present := members[~np.isnan(members).all(axis=1)]):
            data[name] = present
        else:
            del data[name]
    return data


@dataclass(frozen=True)
class Cases:
    """A row of values for each case, and a column for each of `elements`."""

    elements: Ints
    values: Floats
    ids: "pd.Series[Any] | None"
    index: "pd.Index[Any] | None"
    _table: Table

    def describe(self, row: int) -> str:
        """Where a case is, for an error."""
        place = (
            self._table.place(row)
            if self.index is None
            else f"The row labelled {self.index[row : row + 1].tolist()[0]!r}"
        )
        return place if self.ids is None else f"{place} ({self.ids.name} {as_text(self.ids.iloc[row])!r})"


def read_cases(
    source: Any, model: Snapshot, id: str | None = None, ignore: Iterable[str] = (), *, strict: bool = False
) -> Cases:
    """A table with a row for each case. The column `id` is carried through as it is."""
    names = Names(model, ignore, strict=strict)
    table = open_table(source, lambda cell: (id is not None and folded(cell) == folded(str(id))) or names.fits(cell))
    id_column = None if id is None else table.find(as_text(id))
    columns = _columns_by_element(table, names, id_column)
    if id is None:
        table.refuse_gap()
    chosen = list(columns.values())
    values = _all_numbers(source, chosen) if is_frame(source) else None
    if values is None:
        values = np.array([table.numbers(column) for column in chosen]).T
    ids = None
    if id_column is not None:
        import pandas as pd

        cells = table.columns[id_column]
        ids = (
            cells
            if is_frame(source)
            else pd.Series(
                table.texts(id_column) if type(cells) is tuple else np.asarray(cells, object),
                name=table.header[id_column],
            ).infer_objects()
        )
    return Cases(np.fromiter(columns, np.int64), values, ids, source.index if is_frame(source) else None, table)


def _all_numbers(frame: Any, columns: list[int]) -> Floats | None:
    """A DataFrame's columns in one piece, if they are all plain finite numbers or NaN."""
    part = frame if len(columns) == frame.shape[1] else frame.take(columns, axis=1)
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in part.dtypes.tolist()):
        return None
    values: Floats = part.to_numpy(float)
    return None if (np.abs(values) >= 1e300).any() else values


def read_columns(source: Any, columns: Iterable[str] | None = None) -> dict[str, Floats]:
    """Columns of numbers, with NaN for a missing one, from a CSV, TSV or xlsx file, a DataFrame or a mapping.

    With `columns`, those are read, under the names given, and the others may hold anything.
    """
    wanted = None if columns is None else [columns] if isinstance(columns, str) else list(columns)
    table = open_table(source, named_columns(wanted or ()))
    if wanted is None and table.separator and all(map(is_number, table.header)):
        raise DataError(f"{table.name} starts with numbers. Put a row of column names above them.")
    return {name: np.array(table.numbers(table.find(name))) for name in (table.header if wanted is None else wanted)}
