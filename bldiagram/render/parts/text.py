"""Measuring and wrapping text without a font file, so that every machine lays a picture out alike.

The widths are those that Arial, Helvetica and Liberation Sans share, rounded up.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate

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
_BREAKS = re.compile(" +"), re.compile("[_/-]+|(?<=[a-z])(?=[A-Z])")  # the better kind first

# Fonts for lines with letters that the main ones may lack. Left to itself, resvg would set the line in a serif.
_OTHER_FONTS = {
    "[\u3040-\u30ff]": "'Noto Sans CJK JP', 'Hiragino Sans', 'Yu Gothic'",
    "[\u1100-\u11ff\uac00-\ud7af]": "'Noto Sans CJK KR', 'Apple SD Gothic Neo', 'Malgun Gothic'",
    "[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]": "'Noto Sans CJK SC', 'PingFang SC', 'Microsoft YaHei'",
    "[\u0250-\u036f\u1d00-\u1dff\u2070-\u2211\u2213-\u2bff\U0001d400-\U0001faff]": "'DejaVu Sans', 'Segoe UI'",
}
_OTHER_STRETCH = 1.2  # they run wider


def other_font(text: str) -> str | None:
    if text.isascii():
        return None
    return next((f"{fonts}, {FONT}" for letters, fonts in _OTHER_FONTS.items() if re.search(letters, text)), None)


def printable(text: str) -> str:
    """Spell out control characters as Python would. Line breaks stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in ("W", "F")


@cache
def _ems(letter: str) -> float:
    base = unicodedata.normalize("NFKD", letter)[0]
    if _is_wide(letter):
        return 1.3 if unicodedata.category(letter) == "So" else 1.0
    if unicodedata.combining(letter):
        return 0.0
    if letter in _EMS or unicodedata.decomposition(letter).startswith(("0", "1", "<su")):  # accented, or a subscript
        return _EMS.get(letter) or _EMS.get(base, 1.0) + 0.06
    return 1.0


def _advances(text: str, size: float, bold: bool) -> Iterator[float]:
    stretch = _OTHER_STRETCH if other_font(text) else 1
    for letter in text:
        ems = _ems(letter) if letter.isprintable() else sum(map(_ems, printable(letter)))
        yield size * (ems if _is_wide(letter) else stretch * (ems + bold * _BOLD_EXTRA))


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    return sum(_advances(text, size, bold))


def _fitting(text: str, width: float, size: float, bold: bool) -> int:
    """How many leading letters fit, but at least one."""
    ends = accumulate(_advances(text, size, bold))
    return next((max(count, 1) for count, end in enumerate(ends) if end > width), len(text))


def shorten(text: str, width: float, size: float, bold: bool = False) -> str:
    """One line that fits. The middle gives way, since names of a family tend to differ at the end."""
    text = text.replace("\n", " ")
    if text_width(text, size, bold) <= width:
        return text
    half = (width - _OTHER_STRETCH * text_width("…", size, bold)) / 2
    return f"{text[: _fitting(text, half, size, bold)]}…{text[-_fitting(text[::-1], half, size, bold) :]}"


def _last_break(text: str, count: int) -> int:
    """Where to break a line that has room for `count` letters."""
    for pattern in _BREAKS:
        ends = [gap.end() for gap in pattern.finditer(text[: count + 1])]
        if fitting := [end for end in ends if 0 < len(text[:end].rstrip()) <= count]:
            return fitting[-1]
    return count


def wrap(text: str, width: float, size: float, bold: bool = False, most: int = 12) -> list[str]:
    """Break text into at most `most` lines that fit, between words where that is possible."""
    lines: list[str] = []
    while len(lines) < most - 1:
        paragraph, newline, _ = text.partition("\n")
        count = _fitting(paragraph, width, size, bold)
        if count < len(paragraph):
            count = _last_break(paragraph, count)
        elif newline:
            count += 1
        else:
            break
        lines.append(text[:count].rstrip())
        text = text[count:]
    return [*lines, shorten(text, width, size, bold)] if text or not lines else lines
