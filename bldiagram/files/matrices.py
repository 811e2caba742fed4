"""A matrix in a table file, bare or with the labels that pandas, R and spreadsheets put round it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DataError, listing, suggestion
from bldiagram.files.cells import folded, is_missing, is_number
from bldiagram.files.headers import as_columns, chosen_grid, first_full_row, first_gap
from bldiagram.files.sources import FilePath
from bldiagram.files.tables import Table

Labels = tuple[str, ...] | None


def same_names(some: Sequence[str] | None, others: Sequence[str] | None) -> bool:
    """In any order."""
    if not some or not others or len(some) != len(others):
        return False
    return sorted(map(folded, some)) == sorted(map(folded, others))


def is_counting(labels: Sequence[str] | None) -> bool:
    """As in a table that was saved without names."""
    starts = (("", 0), ("", 1), ("V", 1))
    return bool(labels) and any(all(x == f"{s}{i}" for i, x in enumerate(labels or (), n)) for s, n in starts)


@dataclass(frozen=True)
class Matrix:
    name: str
    values: Floats
    rows: Labels
    columns: Labels

    @property
    def transposed(self) -> "Matrix":
        return Matrix(self.name, self.values.T, self.columns, self.rows)

    @property
    def upright(self) -> "Matrix":
        """A single row, as a column."""
        return self.transposed if len(self.values) == 1 < self.values.size else self

    def ordered(self, rows: Labels, columns: Labels) -> Floats:
        """The values, put in the order of these names wherever the file has labels to match them to."""
        return self._by_rows(rows).transposed._by_rows(columns).values.T

    def _by_rows(self, wanted: Labels) -> "Matrix":
        if wanted is None or self.rows is None or wanted == self.rows or len(wanted) == 1 == len(self.rows):
            return self
        if is_counting(self.rows) and (
            is_counting(wanted) or set(map(folded, wanted)).isdisjoint(map(folded, self.rows))
        ):
            return self
        exact = set(wanted) == set(self.rows)
        places = {label if exact else folded(label): row for row, label in enumerate(self.rows)}
        order = [places.get(name if exact else folded(name), -1) for name in wanted]
        if -1 in order:
            name = wanted[order.index(-1)]
            hint = suggestion(name, self.rows) or f" Its labels are {listing(self.rows)}."
            raise DataError(f"{self.name} has nothing labelled {name!r}.{hint}")
        if not len(set(order)) == len(order) == len(self.rows):
            raise DataError(f"{self.name} is labelled {listing(self.rows)}, but needs each of {listing(wanted)} once.")
        return replace(self, values=self.values[order], rows=wanted)


@dataclass(frozen=True)
class Axis:
    """What is known of one side of a matrix before its file is read."""

    names: Labels = None
    size: int | None = None

    def allows(self, size: int) -> bool:
        return self.size in (None, size)


@dataclass(frozen=True)
class Wanted:
    """What a file is read for. Only this can tell labels that are numbers from values."""

    kind: Literal["vector", "square", "block", "points", "members"]
    rows: Axis = Axis()
    columns: Axis = Axis()

    def fits(self, height: int, width: int) -> bool:
        rows, columns, length = self.rows, self.columns, height * width
        if 1 in (height, width) and self.kind in ("vector", "square"):
            return rows.allows(length)
        if 1 in (height, width) and self.kind == "block":
            return (rows.allows(length) and columns.allows(1)) or (rows.allows(1) and columns.allows(length))
        is_shaped = self.kind != "vector" and (self.kind != "square" or height == width)
        return is_shaped and rows.allows(height) and columns.allows(width)

    def across(self, cells: Sequence[str], height: int) -> bool:
        """Whether these are the names for the columns. A single row may be a column on its side."""
        on_its_side = height == 1 and self.kind in ("vector", "block") and same_names(cells, self.rows.names)
        return on_its_side or same_names(cells, self.columns.names)

    def down(self, cells: Sequence[str], width: int) -> bool:
        on_its_side = width == 1 and self.kind == "block" and same_names(cells, self.columns.names)
        return len(cells) > 1 and (on_its_side or same_names(cells, self.rows.names))


def read_matrix(path: FilePath, wanted: Wanted, *, complete: bool = True) -> Matrix:
    grid = chosen_grid(path, None)
    start = first_full_row(grid)
    for row, number in zip(grid.rows[:start], grid.numbers, strict=False):
        if is_number(row[0]):
            raise DataError(f"{grid.name}, row {number} is shorter than the others. Give the matrix in full.")
    columns = [cells for cells in as_columns(grid, start, len(grid.rows[start])) if "".join(cells).strip()]
    top, side = [cells[0].strip() for cells in columns], [cell.strip() for cell in columns[0]]
    has_header = (complete and not top[0]) or _has_header(grid.name, top, side, wanted)
    has_labels = len(top) > 1 and _has_labels(grid.name, top if has_header else [], side[has_header:], len(top), wanted)
    header = top if has_header else [str(position + 1) for position in range(len(top))]
    body = [cells[has_header:] for cells in columns]
    table = Table(grid.name, header, body, grid.numbers[start + has_header :], grid.separator)
    if not len(table):
        raise DataError(f"{grid.name} holds no numbers.")
    if len(top) == 1:
        replace(table, gap=first_gap(grid, start, 1)).refuse_gap()
    values = np.array([table.numbers(column, complete=complete) for column in range(has_labels, len(body))]).T
    rows = tuple(side[has_header:]) if has_labels else None
    return Matrix(grid.name, values, rows, tuple(top[has_labels:]) if has_header else None)


def _has_header(name: str, top: list[str], side: list[str], wanted: Wanted) -> bool:
    height, width = len(side), len(top)
    if any(map(_is_label, top[1:] or top)):
        return True
    if height == 1:
        return False
    is_named = len(top) > 1 and (wanted.across(top, height - 1) or (width > 2 and wanted.across(top[1:], height - 1)))
    # The cell in the corner tells little, as it may be a row's label, a heading for the labels, or empty.
    numbers = top
    if _is_label(top[0]):
        if is_named or wanted.down(side[1:], width - 1) or not any(map(_is_label, side[1:])):
            return True
        numbers, width = top[1:], width - 1
    if not top[0] and wanted.down(side[1:], width - 1):
        return True
    could_be_values = wanted.fits(height, width)
    if is_named:
        is_header, is_doubtful = True, could_be_values and wanted.rows.size is not None
    else:  # pandas heads columns without names 0, 1, 2
        is_header = numbers[:1] == ["0"] and is_counting(numbers) and wanted.fits(height - 1, width)
        is_doubtful = is_header and could_be_values
    if is_doubtful:
        raise DataError(
            f"{name}: the first row, {','.join(top):.40}, could be a header or values. If it is a header, "
            "delete it or label the rows too. If it holds values, put a row of names above it."
        )
    return is_header


def _has_labels(name: str, header: list[str], side: list[str], width: int, wanted: Wanted) -> bool:
    if (header and not header[0]) or all(map(_is_label, side)):
        return True
    if wanted.across(header, len(side)):
        return False
    if wanted.across(header[1:], len(side)) or same_names(header[1:], side):
        return True
    if not wanted.down(side, width - 1):
        return False
    is_sized = wanted.columns.size is not None and not (header and wanted.kind == "square")
    if wanted.kind == "points" or (is_sized and wanted.fits(len(side), width)):
        raise DataError(
            f"{name}: the first column holds the names of the elements, so it could be labels or values. Give the "
            "table a header, and list the columns of values as {file: ..., columns: [...]}."
        )
    return True


def _is_label(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def matrix_of_columns(table: Table, chosen: list[int], wanted: Wanted, *, complete: bool = True) -> Matrix:
    """Some of a table's columns. Another that holds just the wanted names labels the rows."""
    values = np.array([table.numbers(column, complete=complete) for column in chosen]).T
    rows = None
    if any(len(axis.names or ()) == len(table) for axis in (wanted.rows, wanted.columns)):
        # Points may be named by their own inputs, such as years.
        others = [column for column in range(len(table.header)) if column not in chosen or wanted.kind == "points"]
        sides = {table.header[column]: table.texts(column) for column in others} | {"": list(table.counted)}
        found = {heading: tuple(side) for heading, side in sides.items() if wanted.down(side, len(chosen))}
        in_order = [side for side in found.values() if side in (wanted.rows.names, wanted.columns.names)]
        if not in_order and len({tuple(map(folded, side)) for side in found.values()}) > 1:
            raise DataError(
                f"{table.name}: the columns {listing(found)} each hold the names of the elements, in different orders. "
                "List the elements in the order of the rows."
            )
        rows = next(iter(in_order or found.values()), None)
    header = tuple(table.header[column] for column in chosen)
    return Matrix(table.name, values, rows, header if wanted.kind == "points" or wanted.across(header, 0) else None)
