"""Measuring and wrapping text without a font file, so that every machine lays a picture out alike.

The widths are those that Arial, Helvetica and Liberation Sans share, rounded up.
"""

import re
import unicodedata
from functools import cache, lru_cache

FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"

_EIGHTEENTHS_OF_AN_EM = {
    4: "'ijlι’",
    5: " !,./:;I[\\]ft|Ι·",
    6: "()-`r{}²³",
    7: '"*г',
    8: "εζτк°",
    9: "J^cksvxyzγκλνξςзстух",
    10: "#$0123456789?L_abdeghnopquΓδηθουχГавенопрчьэя±–",
    11: "+<=>FTZ~ΖΤαβμρЗКТбдийлц−×",
    12: "&ABEKPSVXYΑΒΔΕΚΛΞΡΣΥΧσφАБВЕЛРУХЧЬжъ",
    13: "CDHNRUwΗΝΠπψДИЙНПСЭЯмы",
    14: "GOQΘΟΩОФЦю",
    15: "MmΜΦΨωМЪфшщ",
    16: "%Ы",
    17: "WЖШЩ",
    18: "…",
    19: "@Ю",
}
_EMS = {letter: width / 18 for width, letters in _EIGHTEENTHS_OF_AN_EM.items() for letter in letters}
_BOLD_EXTRA = 0.06

# What XML cannot hold or a reader cannot see, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_BREAK = re.compile(r"[ _/-]+|(?<=[a-z])(?=[A-Z])")


def printable(text: str) -> str:
    """Spell out control characters as Python would. Line breaks stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


@cache
def _ems(letter: str) -> float:
    base = unicodedata.normalize("NFKD", letter)[0]
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.3 if unicodedata.category(letter) == "So" else 1.0
    if unicodedata.combining(letter):
        return 0.0
    if letter in _EMS or unicodedata.decomposition(letter).startswith(("0", "1", "<su")):  # accented, or a subscript
        return _EMS.get(letter) or _EMS.get(base, 1.0) + 0.06
    return 1.0


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    shown = printable(text)
    return size * (sum(map(_ems, shown)) + bold * _BOLD_EXTRA * len(shown))


def _fitting(text: str, width: float, size: float, bold: bool) -> int:
    """How many leading letters fit, but at least one."""
    for count, letter in enumerate(text):
        width -= text_width(letter, size, bold)
        if width < 0:
            return max(count, 1)
    return len(text)


def shorten(text: str, width: float, size: float, bold: bool = False) -> str:
    """One line that fits. The middle gives way, since names of a family tend to differ at the end."""
    text = text.replace("\n", " ")
    if text_width(text, size, bold) <= width:
        return text
    half = (width - text_width("…", size, bold)) / 2
    return f"{text[: _fitting(text, half, size, bold)]}…{text[-_fitting(text[::-1], half, size, bold) :]}"


def wrap(text: str, width: float, size: float, bold: bool = False, most: int = 12) -> list[str]:
    """Break text into at most `most` lines that fit, between words where that is possible."""
    lines: list[str] = []
    while len(lines) < most - 1:
        paragraph, newline, _ = text.partition("\n")
        count = _fitting(paragraph, width, size, bold)
        if count < len(paragraph):
            breaks = [gap.end() for gap in _BREAK.finditer(paragraph[: count + 1])]
            count = max((at for at in breaks if 0 < len(paragraph[:at].rstrip()) <= count), default=count)
        elif newline:
            count += 1
        else:
            break
        lines.append(text[:count].rstrip())
        text = text[count:]
    return [*lines, shorten(text, width, size, bold)] if text or not lines else lines
