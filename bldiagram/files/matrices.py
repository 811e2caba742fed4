"""A matrix in a table file, bare or with the labels that pandas, R and spreadsheets put round it."""

from dataclasses import dataclass, replace

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DataError, listing, suggestion
from bldiagram.files.cells import folded, is_missing, is_number
from bldiagram.files.headers import as_columns, chosen_grid, first_full_row
from bldiagram.files.sources import FilePath
from bldiagram.files.tables import Table

Labels = list[str] | None


@dataclass(frozen=True)
class Matrix:
    name: str
    values: Floats
    rows: Labels
    columns: Labels

    @property
    def transposed(self) -> "Matrix":
        return Matrix(self.name, self.values.T, self.columns, self.rows)

    def ordered(self, rows: Labels, columns: Labels) -> Floats:
        """The values, put in the order of these names wherever the file has labels to match them to."""
        return self._by_rows(rows).transposed._by_rows(columns).values.T

    def _by_rows(self, wanted: Labels) -> "Matrix":
        if wanted is None or self.rows is None or wanted == self.rows or len(wanted) == 1 == len(self.rows):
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


def read_matrix(path: FilePath, *, complete: bool = True) -> Matrix:
    grid = chosen_grid(path, None)
    start = first_full_row(grid)
    for row, number in zip(grid.rows[:start], grid.numbers, strict=False):
        if is_number(row[0]):
            raise DataError(f"{grid.name}, row {number} is shorter than the others. Give the matrix in full.")
    # The cell in the corner tells little, as it may be a row's label, a heading for the labels, or empty.
    columns = [cells for cells in as_columns(grid, start, len(grid.rows[start])) if "".join(cells).strip()]
    top = [cells[0].strip() for cells in columns]
    has_header = (complete and not top[0]) or any(map(_is_label, top[1:] or top))
    body = [cells[has_header:] for cells in columns]
    has_labels = len(body) > 1 and ((has_header and not top[0]) or all(map(_is_label, body[0])))
    header = top if has_header else [str(position + 1) for position in range(len(top))]
    table = Table(grid.name, header, body, grid.numbers[start + has_header :], grid.separator)
    if not len(table):
        raise DataError(f"{grid.name} holds no numbers.")
    values = np.array([table.numbers(column, complete=complete) for column in range(has_labels, len(body))]).T
    rows = table.texts(0) if has_labels else None
    return Matrix(grid.name, values, _meaningful(rows), _meaningful(top[has_labels:] if has_header else None))


def _is_label(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def _meaningful(labels: Labels) -> Labels:
    """Not the mere counting of a table that was saved without names."""
    counting = (("", 0), ("", 1), ("V", 1))
    return None if any(labels == [f"{s}{i + n}" for i in range(len(labels or ()))] for s, n in counting) else labels
