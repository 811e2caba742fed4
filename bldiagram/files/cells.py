"""What the text in a cell says: a name, a number in some notation, or that there is no value."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from pydantic_core import SchemaValidator, ValidationError, core_schema

from bldiagram.engine.arrays import Floats

_MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", ".nan", "null", "none"})
_NAN = dict.fromkeys([*_MISSING, *map(str.upper, _MISSING)], "nan")
# Exact, like float(), and several times quicker.
_FLOATS = SchemaValidator(core_schema.list_schema(core_schema.float_schema(), fail_fast=True))
_TO_ASCII = str.maketrans("−－＋．", "--+.")
_OTHER = {".": ",", ",": "."}
_SPACERS = "\xa0\u202f\u2009'’"  # which can only separate thousands


def _whole_cell(number: str) -> re.Pattern[str]:
    """Also finds such a cell among many that are joined by line feeds."""
    return re.compile(rf"^[^\S\n]*+[-+−]?(?:{number})[^\S\n]*+$", re.M)


_PLAIN = _whole_cell(r"(?:\d++[.,]?+\d*+|[.,]\d++)(?:[eE][-+−]?\d++)?")
# By decimal mark: a number in thousands; one with a fraction; and one in which the mark might separate thousands.
_GROUPED = {m: _whole_cell(rf"[1-9]\d{{0,2}}(?:[{o}{_SPACERS}]\d{{3}})++(?:[{m}]\d++)?") for m, o in _OTHER.items()}
_MARKED = {m: _whole_cell(rf"\d*+[{m}]\d++(?:[eE][-+−]?\d++)?") for m in _OTHER}
_EITHER = {m: _whole_cell(rf"[1-9]\d{{0,2}}[{m}]\d{{3}}") for m in _OTHER}


def folded(name: str) -> str:
    """A name without what does not tell names apart: case, spacing, and the apostrophe that marks a cell as text."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removeprefix("'")


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (_PLAIN, *_GROUPED.values()))


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


@dataclass
class CellError(Exception):
    row: int
    problem: str


@dataclass
class Notation:
    """How a table writes its numbers. Most cells speak for themselves, but 1,234 and 1.234 need the others."""

    columns: Sequence[Sequence[str]]
    customary: str  # the decimal mark that goes with the table's separator
    _shown: dict[str, bool] = field(default_factory=dict)

    def read(self, cells: Sequence[str]) -> Floats:
        """NaN where a value is missing."""
        joined = "\n".join(cells)
        if joined.count("\n") >= len(cells) or not joined.isascii():
            cells = [cell.strip().replace("\n", "\r").translate(_TO_ASCII) for cell in cells]
            joined = "\n".join(cells)
        for mark, name in ((".", "point"), (",", "comma")):
            if mark in joined and not self._is_decimal(mark) and (doubtful := _EITHER[mark].search(joined)):
                cell = doubtful[0].strip()
                raise CellError(
                    joined.count("\n", 0, doubtful.start()),
                    f"in {cell!r}, the {name} could be a decimal mark or a thousands separator. Write "
                    f"{cell.replace(mark, '')} or {cell}0, whichever is meant",
                )
        if "_" not in joined:  # which the parser would pass over
            cleaned = joined.replace(",", ".").split("\n") if "," in joined else cells
            for attempt in (cleaned, map(_NAN.get, cleaned, cleaned)):
                with suppress(ValidationError):
                    return np.array(_FLOATS.validate_python(attempt), float)
        return np.array([_number(cell.strip(), row) for row, cell in enumerate(cells)], float)

    def _is_decimal(self, mark: str) -> bool:
        return not self._shows_decimal(_OTHER[mark]) and (mark == self.customary or self._shows_decimal(mark))

    def _shows_decimal(self, mark: str) -> bool:
        if mark not in self._shown:
            # Two of the other mark in a cell, as in 1.234.567, tell as much as one of this.
            twice = re.compile(rf"\{_OTHER[mark]}\d\d\d\{_OTHER[mark]}")
            texts = (text for text in map("\n".join, self.columns) if mark in text or twice.search(text))
            found = (chain(_MARKED[mark].finditer(text), _GROUPED[mark].finditer(text)) for text in texts)
            self._shown[mark] = any(map(_is_telling, (number[0] for number in chain.from_iterable(found))))
        return self._shown[mark]


def _is_telling(number: str) -> bool:
    return any(mark in number for mark in _OTHER) and not any(either.match(number) for either in _EITHER.values())


def _number(cell: str, row: int) -> float:
    if is_missing(cell):
        return np.nan
    if _PLAIN.fullmatch(cell):
        return float(cell.replace(",", "."))
    for mark, grouped in _GROUPED.items():
        if grouped.fullmatch(cell):
            return float(re.sub(f"[{_OTHER[mark]}{_SPACERS}]", "", cell).replace(",", "."))
    raise CellError(row, f"{cell!r:.60} is not a number. Give a plain one, with no units, or leave the cell empty")
