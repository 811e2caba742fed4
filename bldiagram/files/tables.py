"""Tables with named columns, from files or from memory, and the numbers in their cells."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DataError, listing, suggestion
from bldiagram.files.faults import read_content
from bldiagram.files.grids import Grid, as_text, check_cells, read_grids
from bldiagram.files.limits import MAX_LINES_ABOVE_HEADER
from bldiagram.files.sources import FilePath, suffix_of, without_collection
from bldiagram.model.numbers import StatementError, as_floats

Recogniser = Callable[[str], object]  # true of a name that the caller is looking for

NESTED_FORMATS = (".yaml", ".yml", ".json")
_MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", ".nan", "null", "none"})
_NAN = dict.fromkeys([*_MISSING, *map(str.upper, _MISSING)], "nan")
_NUMBER = re.compile(r"\s*[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+−]?\d+)?\s*\Z")
_TOTALS = frozenset({"total", "totals", "grand total", "sum"})
# For each mark: a number in which it could be either a decimal mark or a thousands separator, and any with it.
_EITHER = {mark: re.compile(rf"^\s*?[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}} *$", re.M) for mark in ".,"}
_MARKED = {mark: re.compile(rf"^ *[-+−]?\d*[{mark}]\d+(?:[eE][-+]?\d+)? *$", re.M) for mark in ".,"}


def folded(name: str) -> str:
    """A name without what does not tell names apart: case, spacing, and the apostrophe that marks a cell as text."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removeprefix("'")


def is_number(cell: str) -> bool:
    return _NUMBER.match(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


@dataclass
class Table:
    """Columns are lists of text, or arrays of numbers. Rows are told by their numbers in a file, or else from 1."""

    name: str
    header: list[str]
    columns: Sequence[Any]
    row_numbers: Sequence[int]
    separator: str | None = None

    def __len__(self) -> int:
        return len(self.row_numbers)

    def place(self, row: int | None = None, column: int | None = None) -> str:
        row_part = "" if row is None else f", row {self.row_numbers[row]}"
        return self.name + row_part + ("" if column is None else f", column {self.header[column]!r}")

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
        return [as_text(cell).strip() for cell in (cells.tolist() if hasattr(cells, "tolist") else cells)]

    def numbers(self, column: int, *, complete: bool = False) -> Floats:
        """NaN where a value is missing, unless the column has to be complete."""
        cells = self.columns[column]
        if getattr(getattr(cells, "dtype", None), "kind", "O") in "fiub":
            values = cells.to_numpy(float, na_value=np.nan) if hasattr(cells, "to_numpy") else cells.astype(float)
        else:
            values = self._parsed(column, cells if isinstance(cells, tuple) else self.texts(column))
        try:
            return as_floats(values, "", missing=not complete)
        except StatementError as fault:
            problem = "has no value. Fill it in" if np.isnan(values[fault.member]) else fault.problem.split(",")[0]
            raise DataError(f"{self.place(fault.member, column)}: the cell {problem}.") from None

    def _parsed(self, column: int, cells: Sequence[str]) -> Floats:
        joined = "\n".join(cells)
        for mark, name in ((".", "point"), (",", "comma")):
            if mark in joined and not self._is_decimal(mark) and (doubtful := _EITHER[mark].search(joined)):
                cell = doubtful[0].strip()
                raise DataError(
                    f"{self.place(self.texts(column).index(cell), column)}: in {cell!r}, the {name} could be a decimal "
                    f"mark or a thousands separator. Write {cell.replace(mark, '')} or {cell}0, whichever is meant."
                )
        if "_" not in joined and joined.count("\n") < len(cells):
            cleaned = joined.replace(",", ".").split("\n") if "," in joined else cells
            try:
                return np.fromiter(map(float, map(_NAN.get, cleaned, cleaned)), float, len(cells))
            except ValueError:
                pass
        return np.array([self._number(cell.strip(), row, column) for row, cell in enumerate(cells)], float)

    def _number(self, cell: str, row: int, column: int) -> float:
        if is_missing(cell):
            return np.nan
        if is_number(cell):
            return float(cell.replace(",", ".").replace("−", "-"))
        mend = "Give a plain number, with no units or thousands separators, or leave the cell empty"
        raise DataError(f"{self.place(row, column)}: {cell!r:.60} is not a number. {mend}.")

    def _is_decimal(self, mark: str) -> bool:
        """By the table's other numbers; or, where they do not tell, by the custom that goes with its separator."""
        other, customary = "," if mark == "." else ".", "," if self.separator == ";" else "."
        return not self._shows_decimal(other) and (mark == customary or self._shows_decimal(mark))

    def _shows_decimal(self, mark: str) -> bool:
        if mark not in self._shown:
            texts = ("\n".join(cells) for cells in self.columns if isinstance(cells, tuple))
            numbers = chain.from_iterable(_MARKED[mark].finditer(text) for text in texts if mark in text)
            self._shown[mark] = any(not _EITHER[mark].match(number[0]) for number in numbers)
        return self._shown[mark]

    @cached_property
    def _shown(self) -> dict[str, bool]:
        return {}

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
    if hasattr(cells, "dtype"):
        return np.ma.filled(cells.astype(float), np.nan) if isinstance(cells, np.ma.MaskedArray) else cells
    listed = list(cells)
    return np.array(listed) if set(map(type, listed)) in ({float}, {int}, {bool}) else listed


def _from_file(path: FilePath, wanted: Recogniser | None) -> Table:
    grid = chosen_grid(path, wanted)
    start = _header_row(grid, wanted)[0]
    header = [cell.strip() for cell in grid.rows[start]]
    columns = as_columns(grid, start + 1, len(header))
    header += [""] * (len(columns) - len(header))
    kept = [i for i, cells in enumerate(columns) if header[i] or not _says_nothing(cells, may_count=i == 0)]
    names = [header[i] or f"column {i + 1}" for i in kept]
    table = Table(grid.name, names, [columns[i] for i in kept], grid.numbers[start + 1 :], grid.separator)
    _refuse_totals(table, wanted)
    return table


def chosen_grid(path: FilePath, wanted: Recogniser | None) -> Grid:
    """Of a workbook's sheets, the one with numbers and with most of the names that are wanted."""
    grids = read_grids(path)
    if len(grids) == 1:
        return grids[0]
    heads = [chain.from_iterable(grid.rows[: 2 * MAX_LINES_ABOVE_HEADER]) for grid in grids]
    scores = [
        (_header_row(grid, wanted)[1], any(map(is_number, head))) for grid, head in zip(grids, heads, strict=True)
    ]
    best = [grid for grid, score in zip(grids, scores, strict=True) if score == max(scores)]
    if len(best) > 1:
        raise DataError(
            f"Either of {best[0].name} and {best[1].name} could be meant. Hide or delete all sheets but one."
        )
    return best[0]


def _reach(row: Sequence[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip()), 0)


def _header_row(grid: Grid, wanted: Recogniser | None) -> tuple[int, int]:
    """The row below any titles, and how many wanted names it has."""
    best, most = 0, 0
    for position, row in enumerate(grid.rows[: MAX_LINES_ABOVE_HEADER + 1] if wanted else ()):
        known = [bool(wanted and wanted(cell.strip())) for cell in row]
        if most and any(is_number(cell) and not found for cell, found in zip(row, known, strict=True)):
            break
        if (count := sum(known)) > most or (0 < count == most and _reach(grid.rows[best]) == 1 < _reach(row)):
            best, most = position, count
    return (best, most) if most else (first_full_row(grid), 0)


def first_full_row(grid: Grid) -> int:
    """The first that is as wide as most are. Those above it are titles."""
    reaches = [_reach(row) for row in grid.rows[: 2 * MAX_LINES_ABOVE_HEADER]]
    counts = Counter(reaches)
    usual = max(counts, key=lambda reach: (counts[reach], reach))
    return next(position for position, reach in enumerate(reaches) if reach >= usual)


def as_columns(grid: Grid, start: int, width: int) -> list[tuple[str, ...]]:
    """The rows from `start` on. In text, a row of another width has lost or gained a separator."""
    rows = grid.rows[start:]
    lengths = set(map(len, rows))
    if grid.separator and lengths - {width}:
        least = _reach(grid.rows[max(start - 1, 0)])
        for row, number in zip(rows, grid.numbers[start:], strict=True):
            if len(row) < least or (len(row) > width and _reach(row) > width):
                mend = "Give every row a cell for each column, and put quotes round a cell that holds the separator"
                found = f"{row[0]!r:.40} stands alone" if len(row) == 1 else f"there are {len(row)} cells"
                raise DataError(f"{grid.name}, row {number}: {found}, but the table has {least} columns. {mend}.")
    check_cells(grid.name, len(rows) * max(width, *lengths, 0))
    columns = list(zip_longest(*rows, fillvalue=""))
    return columns + [("",) * len(rows)] * (width - len(columns))


def _says_nothing(cells: Sequence[str], *, may_count: bool) -> bool:
    """Empty; or just the row numbers that pandas and R write first."""
    counts = may_count and cells[:1] in (("0",), ("1",))
    return not "".join(cells).strip() or (counts and all(cell == str(i) for i, cell in enumerate(cells, int(cells[0]))))


def _refuse_totals(table: Table, wanted: Recogniser | None) -> None:
    last = [cells[-1].strip() for cells in table.columns] if len(table) > 2 else []
    labels = [cell for cell in last if folded(cell).rstrip(":") in _TOTALS and not (wanted and wanted(cell))]
    for column in range(len(last)) if labels else ():
        try:
            values = table.numbers(column)
        except DataError:
            continue
        if values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-6, atol=0):
            raise DataError(
                f"{table.place(-1)}: {labels[0]!r} adds up the rows above. Delete it, or move it up if it is data."
            )
