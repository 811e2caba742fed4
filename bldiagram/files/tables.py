"""Tables with named columns, from files or from memory."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DataError, listing, suggestion
from bldiagram.files.cells import CellError, Notation, folded, is_number
from bldiagram.files.faults import read_content
from bldiagram.files.grids import as_text, check_cells
from bldiagram.files.headers import Recogniser, as_columns, chosen_grid, first_gap, header_row
from bldiagram.files.sources import FilePath, suffix_of
from bldiagram.files.totals import refuse_totals
from bldiagram.model.numbers import StatementError, as_floats
from bldiagram.model.plain import without_collection

NESTED_FORMATS = (".yaml", ".yml", ".json")


@dataclass
class Table:
    """Columns are lists of text, or arrays of numbers. Rows are told by their numbers in a file, or else from 1."""

    name: str
    header: list[str]
    columns: Sequence[Any]
    row_numbers: Sequence[int]
    separator: str | None = None
    gap: int | None = None  # the number of a blank row, which was skipped but may stand for missing values
    counted: Sequence[str] = ()  # the row numbers that pandas and R write first, which are not among the columns

    def __len__(self) -> int:
        return len(self.row_numbers)

    def place(self, row: int | None = None, column: int | None = None) -> str:
        row_part = "" if row is None else f", row {self.row_numbers[row]}"
        return self.name + row_part + ("" if column is None else f", column {self.header[column]!r}")

    def refuse_gap(self) -> None:
        """For where a row is known only by its position."""
        if self.gap is not None:
            raise DataError(
                f"{self.name}, row {self.gap} is blank, and skipping it would move the later rows up. Write NA in it "
                "if its values are missing, or else delete it."
            )

    def has(self, name: str) -> bool:
        return folded(name) in self._positions

    def find(self, name: str) -> int:
        """The column of that name; or of that name but for case and spacing, if only one fits."""
        alike = self._positions.get(folded(name), [])
        found = [column for column in alike if self.header[column] == name] or alike
        if len(found) > 1:
            raise DataError(f"{self.name} has {len(found)} columns named {name!r}. Keep one.")
        if not found:
            hint = suggestion(name, self.header) or f" It has {listing(self.header)}."
            raise DataError(f"{self.name} has no column {name!r}.{hint}")
        return found[0]

    def rows(self, kept: Sequence[int]) -> "Table":
        if len(kept) == len(self):
            return self
        texts = map(self.texts, range(len(self.header)))
        columns = [tuple(cells[row] for row in kept) for cells in texts]
        return Table(self.name, self.header, columns, [self.row_numbers[row] for row in kept], self.separator)

    def texts(self, column: int) -> list[str]:
        cells = self.columns[column]
        if isinstance(cells, tuple | range):
            return [str(cell).strip() for cell in cells]
        return [as_text(cell).strip() for cell in (cells.tolist() if hasattr(cells, "tolist") else cells)]

    def numbers(self, column: int, *, complete: bool = False) -> Floats:
        """NaN where a value is missing, unless the column has to be complete."""
        cells = self.columns[column]
        if getattr(getattr(cells, "dtype", None), "kind", "O") in "fiub":
            values = cells.to_numpy(float, na_value=np.nan) if hasattr(cells, "to_numpy") else cells.astype(float)
        else:
            try:
                values = self._notation.read(cells if isinstance(cells, tuple) else self.texts(column))
            except CellError as fault:
                raise DataError(f"{self.place(fault.row, column)}: {fault.problem}.") from None
        try:
            return as_floats(values, "", missing=not complete)
        except StatementError as fault:
            problem = "has no value. Fill it in" if np.isnan(values[fault.member]) else fault.problem.split(",")[0]
            raise DataError(f"{self.place(fault.member, column)}: the cell {problem}.") from None

    @cached_property
    def _notation(self) -> Notation:
        texts = [cells for cells in self.columns if isinstance(cells, tuple)] if type(self.columns) is list else []
        return Notation(texts, "," if self.separator == ";" else ".")

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for column, name in enumerate(self.header):
            positions[folded(name)].append(column)
        return positions


def named_columns(names: Iterable[str]) -> Recogniser | None:
    known = set(map(folded, names))
    return (lambda cell: folded(cell) in known) if known else None


def open_table(source: Any, wanted: Recogniser | None = None) -> Table:
    """A table from a path, a DataFrame, a mapping of columns or a list of rows by name."""
    if not isinstance(source, str | os.PathLike):
        return _in_memory("The table", source)
    with without_collection():
        if suffix_of(source) not in NESTED_FORMATS:
            return _from_file(source, wanted)
        content, text, repeats = read_content(source, DataError, lambda _: True, frozenset())
    if repeats:
        raise DataError(text.report(repeats))
    return _in_memory(str(source), content)


class _FrameColumns(Sequence[Any]):
    """Taken from the frame only when they are asked for."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __len__(self) -> int:
        return len(self._frame.columns)

    def __getitem__(self, column: Any) -> Any:
        return self._frame.iloc[:, column]


def is_frame(source: Any) -> bool:
    return hasattr(source, "iloc") and hasattr(source, "columns")


def _in_memory(name: str, source: Any) -> Table:
    if is_frame(source):
        header = [as_text(label) for label in source.columns.tolist()]
        return Table(name, header, _FrameColumns(source), range(1, len(source) + 1))
    if isinstance(source, list | tuple) and source and all(isinstance(row, Mapping) for row in source):
        keys = dict.fromkeys(chain.from_iterable(source))
        check_cells(name, len(keys) * len(source))
        source = {key: [row.get(key) for row in source] for key in keys}
    if not isinstance(source, Mapping):
        kinds = "a file's path, a pandas DataFrame, or a mapping from names to columns"
        raise DataError(f"A table must be {kinds}, but got a {type(source).__name__}.")
    columns = [_column(name, key, cells) for key, cells in source.items()]
    if len(lengths := dict(zip(map(len, columns), source, strict=True))) > 1:
        sizes = " and ".join(f"{key!r} has {length:,}" for length, key in list(lengths.items())[:2])
        raise DataError(f"{name}: columns must be of one length, but {sizes} values.")
    indexes = [cells.index for cells in source.values() if hasattr(cells, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise DataError(f"{name}: the Series differ in their indexes. Align them in a DataFrame.")
    return Table(name, list(map(as_text, source)), columns, range(1, max(lengths, default=0) + 1))


def _column(name: str, key: Any, cells: Any) -> Any:
    if isinstance(cells, str | Mapping | set) or not isinstance(cells, Iterable) or getattr(cells, "ndim", 1) != 1:
        raise DataError(f"{name}: {key!r} must be a list, with a value for each row.")
    if isinstance(cells, range):
        return cells
    if hasattr(cells, "dtype"):
        return np.ma.filled(cells.astype(float), np.nan) if isinstance(cells, np.ma.MaskedArray) else cells
    listed = list(cells)
    return np.array(listed) if set(map(type, listed)) in ({float}, {int}, {bool}) else listed


def _from_file(path: FilePath, wanted: Recogniser | None) -> Table:
    grid = chosen_grid(path, wanted)
    start = header_row(grid, wanted)[0]
    header = [cell.strip() for cell in grid.rows[start]]
    columns = as_columns(grid, start + 1, len(header))
    header += [""] * (len(columns) - len(header))
    kept = [i for i, cells in enumerate(columns) if header[i] or not _says_nothing(cells, may_count=i == 0)]
    names = [header[i] or f"column {i + 1}" for i in kept]
    table = Table(grid.name, names, [columns[i] for i in kept], grid.numbers[start + 1 :], grid.separator)
    table.gap = first_gap(grid, start, len(kept))
    table.counted = columns[0] if 0 not in kept and any(columns[0][:1]) else ()
    if table.gap and len(kept) == 1 and not table.counted and any(map(is_number, table.columns[0])):
        table.refuse_gap()
    refuse_totals(table, wanted)
    return table


def _says_nothing(cells: Sequence[str], *, may_count: bool) -> bool:
    """Empty; or just the row numbers that pandas and R write first."""
    counts = may_count and cells[:1] in (("0",), ("1",))
    return not "".join(cells).strip() or (counts and all(cell == str(i) for i, cell in enumerate(cells, int(cells[0]))))
