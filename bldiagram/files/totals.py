"""Rows at the foot of a table that sum up the others, and must not pass for data."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bldiagram.errors import DataError
from bldiagram.files.cells import folded, is_missing, is_number
from bldiagram.files.headers import Recogniser

if TYPE_CHECKING:
    from bldiagram.files.tables import Table

_SUM = re.compile(r"\b(?:(?:sub)?totals?|sum|overall|all)\b")
_AVERAGE = re.compile(r"\b(?:averages?|avg|means?|overall|all)\b")
_FRACTION = re.compile(r"[.,](\d+)\s*\Z")
_FOOT = 10  # rows of notes and totals
_MOST_ROUNDING = 0.1  # as a share of the total: whole numbers may well be exact


def refuse_totals(table: "Table", wanted: Recogniser | None) -> None:
    """A row is refused only if both its label and its numbers say that it is a sum or an average."""
    for row in range(len(table) - 1, max(len(table) - 1 - _FOOT, 1), -1):
        cells = [column[row].strip() for column in table.columns]
        if not any(map(is_number, cells)):
            continue  # a footnote
        sums, averages = (_label(table, cells, words, wanted) for words in (_SUM, _AVERAGE))
        is_bare = not cells[0] and _labels_rows(table, row, wanted)
        if not (sums or averages or is_bare):
            return
        are_sums, are_averages = _agreement(table.rows(range(row + 1)), cells)
        if (sums and any(are_sums)) or (is_bare and are_sums and all(are_sums)):
            finding = f"{repr(sums) if sums else 'this row has no label, and'} adds up"
        elif averages and are_averages and all(are_averages):
            finding = f"{averages!r} is the average of"
        else:
            continue
        raise DataError(f"{table.place(row)}: {finding} the rows above. Delete it, or move it up if it is data.")


def _label(table: "Table", cells: list[str], words: re.Pattern[str], wanted: Recogniser | None) -> str:
    """The cell with one of the words, unless it is a wanted name or the table's first row speaks so too."""
    for cell, column in zip(cells, table.columns, strict=True):
        if words.search(folded(cell)) and not words.search(folded(column[0])) and not (wanted and wanted(cell)):
            return cell
    return ""


def _labels_rows(table: "Table", end: int, wanted: Recogniser | None) -> bool:
    """Whether the first column names each row above, and is not a column of readings with a gap."""
    cells = table.columns[0][:end]
    is_unused = wanted is not None and not wanted(table.header[0])
    return (is_unused or not is_number(cells[0])) and not any(map(is_missing, cells))


def _agreement(table: "Table", last: list[str]) -> tuple[list[bool], list[bool]]:
    """For each number in the last row, whether it is the sum of those above, and whether it is their mean."""
    sums, averages = [], []
    for column in (column for column, cell in enumerate(last) if is_number(cell)):
        try:
            values = table.numbers(column)
        except DataError:
            continue
        above, stated = values[:-1][~np.isnan(values[:-1])], values[-1]
        if len(above) and (stated or above.any()):
            each, own = _rounding(table.columns[column][:-1]), _rounding([last[column]])
            least, most = 1e-6 * abs(stated), _MOST_ROUNDING * abs(stated)
            sums.append(bool(stated and abs(above.sum() - stated) <= np.clip(own + each * len(above), least, most)))
            averages.append(bool(abs(above.mean() - stated) <= max(own + each, least)))
    return sums, averages


def _rounding(cells: Sequence[str]) -> float:
    """Half a unit in the last decimal place that is shown."""
    return 0.5 * 0.1 ** max((len(found[1]) for found in map(_FRACTION.search, cells) if found), default=0)
