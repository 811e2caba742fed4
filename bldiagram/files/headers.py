"""Finding a table within a file: its sheet, its header below any titles, and its columns."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from bldiagram.errors import DataError
from bldiagram.files.cells import is_number
from bldiagram.files.grids import Grid, check_cells, read_grids
from bldiagram.files.limits import MAX_LINES_ABOVE_HEADER
from bldiagram.files.sources import FilePath

Recogniser = Callable[[str], object]  # true of a name that the caller is looking for


def chosen_grid(path: FilePath, wanted: Recogniser | None) -> Grid:
    """Of a workbook's sheets, the only one with numbers and with names that are wanted."""
    grids = read_grids(path)
    if len(grids) == 1:
        return grids[0]
    heads = [chain.from_iterable(grid.rows[: 2 * MAX_LINES_ABOVE_HEADER]) for grid in grids]
    named = [header_row(grid, wanted)[1] > 0 for grid in grids]
    scores = [(has_names, any(map(is_number, head))) for has_names, head in zip(named, heads, strict=True)]
    best = [grid for grid, score in zip(grids, scores, strict=True) if score == max(scores)]
    if len(best) > 1:
        raise DataError(
            f"Either of {best[0].name} and {best[1].name} could be meant. Hide or delete all sheets but one."
        )
    return best[0]


def _reach(row: Sequence[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip()), 0)


def header_row(grid: Grid, wanted: Recogniser | None) -> tuple[int, int]:
    """The row below any titles, and how many wanted names it has."""
    best, most = 0, 0
    for position, row in enumerate(grid.rows[: MAX_LINES_ABOVE_HEADER + 1] if wanted else ()):
        known = [bool(wanted and wanted(cell.strip())) for cell in row]
        if most and any(is_number(cell) and not found for cell, found in zip(row, known, strict=True)):
            break
        count, wider = sum(known), _reach(row) > _reach(grid.rows[best])
        # Where nodes are named by numbers, a row of values must not pass for a better header.
        if (count > most and (wider or not any(map(is_number, row)))) or (
            0 < count == most and wider and _reach(grid.rows[best]) == 1
        ):
            best, most = position, count
    return (best, most) if most else (first_full_row(grid), 0)


def first_full_row(grid: Grid) -> int:
    """The first that is as wide as most are. Those above it are titles."""
    reaches = [_reach(row) for row in grid.rows[: 2 * MAX_LINES_ABOVE_HEADER]]
    counts = Counter(reaches)
    usual = max(counts, key=lambda reach: (counts[reach], reach))
    return next(position for position, reach in enumerate(reaches) if reach >= usual)


def first_gap(grid: Grid, start: int, width: int) -> int | None:
    """The number of the first row, within a table, that may stand for missing values.

    An empty line cannot if there are several columns, as it would have their separators.
    """
    first, last = grid.numbers[start], grid.numbers[-1]
    if len(grid.rows) - start < 3 or last - first < len(grid.rows) - start:
        return None
    if grid.separator and width > 1:
        return next((number for number in grid.emptied if first < number < last), None)
    rows = zip(grid.rows[start:], grid.numbers[start:], grid.numbers[start + 1 :], strict=False)
    for row, number, following in rows:
        after = number + 1 + ("".join(row).count("\n") if grid.separator else 0)
        if after < following:
            return after
    return None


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
