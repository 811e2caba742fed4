"""The cells of a CSV, TSV or xlsx file, as rows of text."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bldiagram.errors import DataError
from bldiagram.files.limits import MAX_CELLS, MAX_LINES_ABOVE_HEADER
from bldiagram.files.sources import FilePath, check_bytes, read_bytes, read_text, suffix_of

_OTHER_FORMATS = frozenset({".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".feather", ".zip", ".gz"})
SHEET_ROWS = 2**20
_UNCALCULATED = "a formula with no saved result"  # which must not pass for a missing value
_STAND_INS = {"f": _UNCALCULATED, "str": ""}  # by type of cell: a formula, and one whose result is empty text
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n')


@dataclass(frozen=True)
class Grid:
    """Rows that are not blank, each with its number in the file."""

    name: str
    rows: list[list[str]]
    numbers: list[int]
    separator: str | None = None  # None for a sheet, whose rows end at their last filled cell
    emptied: list[int] = field(default_factory=list)  # in text, the numbers of the rows of nothing but separators


def read_grids(path: FilePath) -> list[Grid]:
    """One grid, or one for each visible sheet of a workbook."""
    suffix = suffix_of(path)
    if suffix in _OTHER_FORMATS:
        raise DataError(f"{path}: a {suffix} file cannot be read. Save the table as .csv or .xlsx.")
    grids = _workbook(path) if suffix in (".xlsx", ".xlsm") else [_delimited(path)]
    if not (grids := [grid for grid in grids if grid.rows]):
        raise DataError(f"{path} is empty.")
    return grids


def check_cells(name: FilePath, count: int) -> None:
    if count > MAX_CELLS:
        raise DataError(f"{name} has over {MAX_CELLS:,} cells, which is the limit. Split it, or pass a DataFrame.")


def _delimited(path: FilePath) -> Grid:
    text = read_text(path, DataError)
    if stated := _SEPARATOR_LINE.match(text):
        separator, text = stated[1], text[stated.end() - 1 :]
    else:
        separator = _separator(text)
    check_cells(path, text.count(separator) + text.count("\n"))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, numbers, emptied, line = [], [], [], 0
    try:
        for row in reader:
            if row and (row[0].strip() or "".join(row).strip()):
                rows.append(row)
                numbers.append(line + 1)
            elif len(row) > 1:
                emptied.append(line + 1)
            line = reader.line_num
    except csv.Error as fault:
        mend = "Check that each quote is closed, just before a separator"
        raise DataError(f"{path}, row {line + 1}: this is not valid CSV ({fault}). {mend}.") from None
    return Grid(str(path), rows, numbers, separator, emptied)


def _separator(text: str) -> str:
    """The one that splits most lines alike. Commas come last, as they may be decimal marks."""
    lines = text[:5_000_000].split("\n", 2 * MAX_LINES_ABOVE_HEADER)[: 2 * MAX_LINES_ABOVE_HEADER]
    unquoted = [re.sub('"[^"]*"', "", line) for line in lines]

    def agreement(separator: str) -> int:
        counts = Counter(line.count(separator) for line in unquoted if separator in line)
        return max(counts.values(), default=0)

    best = max("\t;,", key=agreement)
    return best if agreement(best) else ","


def _workbook(path: FilePath) -> list[Grid]:
    payload = io.BytesIO(read_bytes(path, DataError))
    try:
        with zipfile.ZipFile(payload) as archive:
            check_bytes(f"{path}, unpacked,", sum(part.file_size for part in archive.infolist()), DataError)
        with warnings.catch_warnings(action="ignore"):  # openpyxl's are about styles
            sheets = list(_sheets(path, payload, formulas=True))
            if any(cell is _UNCALCULATED for _, rows in sheets for row in rows.values() for cell in row):
                for (_, rows), (_, results) in zip(sheets, _sheets(path, payload, formulas=False), strict=True):
                    for number, row in rows.items():
                        rows[number] = [b if b is not None else a for a, b in zip(row, results[number], strict=True)]
    except (DataError, MemoryError):
        raise
    except Exception as fault:  # openpyxl lets through whatever its parts raise
        raise DataError(f"{path} is not an xlsx workbook that can be read ({fault}). Save it again as .xlsx.") from None
    grids = []
    for title, rows in sheets:
        texts = {number: cells for number, row in rows.items() if "".join(cells := list(map(as_text, row))).strip()}
        name = f"{path}, sheet {title!r}" if len(sheets) > 1 else str(path)
        grids.append(Grid(name, list(texts.values()), list(texts)))
    return grids


def _sheets(path: FilePath, payload: io.BytesIO, *, formulas: bool) -> Iterator[tuple[str, dict[int, list[Any]]]]:
    """Each sheet's rows by number, with either a mark for each formula or its saved result."""
    from openpyxl import load_workbook

    count = 0
    for sheet in load_workbook(payload, read_only=True, data_only=not formulas, keep_links=False).worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # the stated ones are often wrong
            rows = {}
            for number, row in enumerate(sheet.iter_rows(), 1):
                check_cells(path, count := count + len(row) if number <= SHEET_ROWS else MAX_CELLS + 1)
                if row:
                    rows[number] = [
                        _STAND_INS.get(cell.data_type) if cell.value is None or cell.data_type == "f" else cell.value
                        for cell in row
                    ]
            yield sheet.title, rows


def as_text(cell: Any) -> str:
    """A cell as it would be typed, with a number's every digit."""
    if type(cell) is str:
        return cell
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else str(cell)
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell)
