"""Filling in a template for every row of a table at once. Nothing here is evaluated: a place only names a column.

<x>             the row's value in column x
<x-1>, <x+2>    that whole number, less 1 or plus 2
<previous x>    the value in the row above
<row>           the row's position, from 1
<<              the character <
"""

import re
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from bldiagram.errors import DataError
from bldiagram.files.cells import folded
from bldiagram.files.limits import MAX_FILE_BYTES
from bldiagram.files.tables import Table

_PLACE = re.compile(r"<<|<([^<>]+)>")
_SHIFT = re.compile(r"(.+?)\s*([-+])\s*([0-9]{1,9})\Z")
_WHOLE = re.compile(r"([-+]?[0-9]{1,18})(?:\.0*)?\Z")
_TEXT_KEYS = frozenset({"label", "elements", "parents", "file", "column", "columns", "kind"})
_HOLD_NAMES = frozenset({"coef", "cov"})


def places_in(template: Any) -> Iterator[str]:
    """What stands between each pair of angle brackets."""
    if isinstance(template, str):
        yield from (place.strip() for place in _PLACE.findall(template) if place)
    elif isinstance(template, dict | list):
        for part in [*template, *template.values()] if isinstance(template, dict) else template:
            if not isinstance(part, float):
                yield from places_in(part)


def column_of(place: str) -> str:
    shifted = _SHIFT.match(place)
    return shifted[1] if shifted else place.removeprefix("previous ").strip()


def weight(template: Any) -> int:
    """About how many new values each row takes. What has no place in it is shared by all the rows."""
    if isinstance(template, str):
        return template.count("<") + len(template) // 50 if "<" in template else 0
    parts = [*template, *template.values()] if isinstance(template, dict) else template
    inner = sum(map(weight, parts)) if isinstance(parts, list) else 0
    return inner and inner + len(template)


class Filler:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._texts: dict[int, list[str]] = {}
        self._names: dict[tuple[str, range], list[str]] = {}
        self._letters = 0

    def names(self, template: str, rows: range) -> list[str]:
        """The text for each row."""
        if (template, rows) not in self._names:
            parts = _PLACE.split(template)
            cells = {place: self._cells(place.strip(), rows) for place in dict.fromkeys(parts[1::2]) if place}
            lengths = {place: sum(map(len, own)) for place, own in cells.items()}
            self._letters += sum(lengths.get(place, 0) for place in parts[1::2])
            if self._letters > MAX_FILE_BYTES:
                raise DataError(f"A repeat's names come to over {MAX_FILE_BYTES:,} characters, which is the limit.")
            columns = [
                cells[part] if position % 2 and part else repeat("<" if part is None else part, len(rows))
                for position, part in enumerate(parts)
            ]
            self._names[template, rows] = list(map("".join, zip(*columns, strict=True)))
        return self._names[template, rows]

    def distinct_names(self, template: str, rows: range) -> list[str]:
        """The names of nodes or stages. Two that differ only by case or spacing are most likely one, mistyped."""
        names = self.names(template, rows)
        if not all("".join(cells).isdecimal() for cells in self._texts.values()):
            spellings: dict[str, str] = {}
            for name in dict.fromkeys(names):
                if (other := spellings.setdefault(folded(name), name)) != name:
                    raise DataError(
                        f"{self.table.place(rows[names.index(name)])}: {name!r} differs from {other!r} only by case "
                        "or spacing. Spell them alike if they are one, or else tell them apart in another way."
                    )
        return names

    def fill(
        self, template: Any, rows: range, *, as_text: bool = False, gaps: bool = False, named: bool = False
    ) -> Any:
        """The value for each row. With `gaps`, a number may be missing. If `named`, the keys are the user's own."""
        if not weight(template):
            return repeat(template, len(rows))
        if isinstance(template, str):
            return self.names(template, rows) if as_text else self._numbers(template[1:-1].strip(), rows, gaps)
        if isinstance(template, list):
            return map(
                list, zip(*(self.fill(item, rows, as_text=as_text, gaps=gaps) for item in template), strict=True)
            )
        keys = zip(*(self.names(key, rows) for key in template), strict=True)
        values = (
            self.fill(
                item, rows, as_text=not named and key in _TEXT_KEYS, gaps=gaps, named=not named and key in _HOLD_NAMES
            )
            for key, item in template.items()
        )
        filled = list(map(type(template), map(zip, keys, zip(*values, strict=True))))
        if min(lengths := list(map(len, filled)), default=len(template)) < len(template):
            row = rows[lengths.index(min(lengths))]
            raise DataError(f"{self.table.place(row)}: two of {', '.join(template)} come to the same name.")
        return filled

    def _source(self, place: str, rows: range) -> tuple[int | None, range, int]:
        """A place's column, or None for the rows' own positions; the rows to take; and what to add."""
        table, name, shift = self.table, place, 0
        if not table.has(place):
            name = column_of(place)
            if shifted := _SHIFT.match(place):
                shift = int(shifted[2] + shifted[3])
            elif name != place:
                if rows and not rows.start:
                    raise DataError(
                        f"The first row has no <{place}>. Give this node other beliefs there, under `first`."
                    )
                rows = range(rows.start - 1, rows.stop - 1)
        return None if name == "row" and not table.has(name) else table.find(name), rows, shift

    def _cells(self, place: str, rows: range) -> list[str]:
        column, rows, shift = self._source(place, rows)
        if column is None:
            if shift:
                self.table.refuse_gap()
            return [str(row + 1 + shift) for row in rows]
        if column not in self._texts:
            self._texts[column] = _without_points(self.table.texts(column))
        cells = self._texts[column][rows.start : rows.stop]
        if "" in cells:
            raise DataError(
                f"{self.table.place(rows[cells.index('')], column)}: the cell is empty, but <{place}> needs it."
            )
        if not shift:
            return cells
        if not all(wholes := list(map(_WHOLE.match, cells))):
            row = wholes.index(None)
            raise DataError(
                f"{self.table.place(rows[row], column)}: <{place}> needs a whole number, and {cells[row]!r} is not "
                f"one. For the row above, write <previous {column_of(place)}>."
            )
        width = max((len(cell) for cell in self._texts[column] if cell[:1] == "0"), default=0)
        return [str(int(whole[1]) + shift).zfill(width) for whole in wholes if whole]

    def _numbers(self, place: str, rows: range, gaps: bool) -> list[float | None]:
        column, taken, shift = self._source(place, rows)
        if column is None or shift:
            return list(map(float, self._cells(place, rows)))
        values = self.table.numbers(column)[taken.start : taken.stop].tolist()
        numbers = [value if value == value else None for value in values]
        if not gaps and None in numbers:
            row = taken[numbers.index(None)]
            raise DataError(f"{self.table.place(row, column)}: the cell has no value, but beliefs need one.")
        return numbers


def _without_points(cells: list[str]) -> list[str]:
    """A column of whole numbers gives the same names when it has been saved as 1871.0, 1872.0 and so on."""
    return [cell[:-2] for cell in cells] if all(c[-2:] == ".0" and _WHOLE.match(c) for c in cells) else cells
