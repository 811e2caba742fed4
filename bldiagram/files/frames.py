"""Results as tidy tables, and tables as files."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from bldiagram.engine.arrays import Floats, Ints
from bldiagram.engine.steps import Measures
from bldiagram.errors import DiagramError, listing
from bldiagram.files.cells import is_number
from bldiagram.files.grids import SHEET_ROWS, as_text
from bldiagram.files.sources import FilePath, suffix_of
from bldiagram.files.text import element_figures, harmless
from bldiagram.output import write_whole

if TYPE_CHECKING:
    from bldiagram.model.results import Results

_SHEET_COLUMNS, _CELL_LENGTH = 2**14, 2**15 - 1
_STARTS_A_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_STEP_FIELDS = ("resolution", "size", "size_ratio", "path_correlation", "warning")


def to_frame(results: "Results", kind: str = "elements") -> pd.DataFrame:
    """A row for each element; for each node's parents, stages and residual; or for each arc."""
    kinds = {"elements": _elements, "steps": _steps, "arcs": _arcs}
    if kind not in kinds:
        raise DiagramError(f"There is no table of {kind!r}. The kinds are {listing(kinds)}.")
    return pd.DataFrame(kinds[kind](results), copy=False)


def _texts(names: Sequence[str], positions: Ints) -> Any:
    return pd.Series(names, dtype=str).array.take(positions)


def _elements(results: "Results") -> dict[str, Any]:
    model = results.passes.model
    owner = model.network.owner
    return {"node": _texts(model.names, owner), "element": model.labels(np.arange(len(owner)))} | element_figures(
        results
    )


def _step_columns(table: Floats, prefix: str = "") -> dict[str, Any]:
    columns = {field: table[:, Measures._fields.index(field)].copy() for field in _STEP_FIELDS}
    return {prefix + field: values > 0 if field == "warning" else values for field, values in columns.items()}


def _children(results: "Results") -> Ints:
    return np.repeat(np.arange(len(results)), np.diff(results.passes.model.network.parent_starts))


def _steps(results: "Results") -> dict[str, Any]:
    passes, count, stages = results.passes, len(results), [stage.name for stage in results.stages]
    nodes = [_children(results), np.repeat(np.arange(count), len(stages)), np.arange(count)]
    sources = [passes.model.network.parents, np.tile(count + 1 + np.arange(len(stages)), count), np.full(count, count)]
    tables = [passes.parent_table[:, 0], passes.stage_table.reshape(-1, len(Measures._fields)), passes.residual_table]
    order = np.argsort(np.concatenate(nodes), kind="stable")
    return {
        "node": _texts(results.names, np.concatenate(nodes)[order]),
        "kind": _texts(["parent", "stage", "residual"], np.repeat(np.arange(3), list(map(len, nodes)))[order]),
        "source": _texts([*results.names, "residual", *stages], np.concatenate(sources)[order]),
        **_step_columns(np.concatenate(tables)[order]),
    }


def _arcs(results: "Results") -> dict[str, Any]:
    table = results.passes.parent_table
    leaving = _step_columns(table[:, 1], "leaving_")
    del leaving["leaving_path_correlation"]  # nothing comes before it
    return {
        "parent": _texts(results.names, results.passes.model.network.parents),
        "child": _texts(results.names, _children(results)),
        **leaving,
        **_step_columns(table[:, 2], "arriving_"),
    }


def write_table(frame: pd.DataFrame, path: FilePath) -> None:
    """Write the columns as .csv, .tsv or .xlsx. No spreadsheet will take their text for a formula."""
    suffix = suffix_of(path)
    if suffix not in (".csv", ".tsv", ".xlsx"):
        raise DiagramError(f"Cannot save a table as {str(path)!r}: the name must end in .csv, .tsv or .xlsx.")
    write_whole(path, _workbook(frame) if suffix == ".xlsx" else _delimited(frame, "," if suffix == ".csv" else "\t"))


def _delimited(frame: pd.DataFrame, separator: str) -> str:
    def quoted(cell: Any) -> str:
        text = as_text(cell)
        if text.lstrip().startswith(_STARTS_A_FORMULA) and not is_number(text):
            text = "'" + text
        needs_quotes = any(mark in text for mark in ',;\t"\r\n')
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    def cells(column: "pd.Series[Any]") -> list[str]:
        values = column.tolist()
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu":
            # The shortest digits that read back the same, as from repr(), in a tenth of its time.
            return to_json(values).decode()[1:-1].replace("NaN", "").split(",")
        if column.dtype == bool:
            return list(map(str, values))
        known = {value: quoted(value) for value in set(values) if type(value) is str}
        return [known[value] if type(value) is str else quoted(value) for value in values]

    lines = [separator.join(map(quoted, frame.columns))]
    for start in range(0, len(frame), 50_000):
        part = frame.iloc[start : start + 50_000]
        lines.append("\n".join(map(separator.join, zip(*(cells(column) for _, column in part.items()), strict=True))))
    return "\n".join(lines) + "\n"


def _workbook(frame: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(frame) >= SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise DiagramError(f"A sheet cannot hold {len(frame):,} rows of {frame.shape[1]:,} columns. Save them as .csv.")

    def as_value(cell: Any) -> Any:
        if isinstance(cell, int | float) and abs(cell) < (2**49 if isinstance(cell, int) else np.inf):
            return cell
        if len(text := ILLEGAL_CHARACTERS_RE.sub(lambda found: harmless(found[0]), as_text(cell))) > _CELL_LENGTH:
            raise DiagramError(f"A sheet's cell cannot hold the long text {text!r:.40}. Save the table as .csv.")
        return text or None

    def as_cell(value: Any) -> Any:
        if type(value) is not str or value[0] not in "=#":
            return value
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # and not a formula or an error
        return cell

    columns = [list(map(as_value, [name, *column.tolist()])) for name, column in frame.items()]
    book, payload = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("results")
    sheet.freeze_panes = "A2"
    for row in zip(*columns, strict=True):
        sheet.append(list(map(as_cell, row)))
    book.save(payload)
    return payload.getvalue()
