"""Numbers and steps in words, for labels, tooltips and tables."""

import math
from collections.abc import Sequence

from bldiagram.model.records import Step
from bldiagram.model.wording import percent as exact_percent

_PLAIN_FROM, _PLAIN_BELOW = 1e-4, 1e12  # outside these, numbers have exponents
_MOST_PLACES = 9


def _with_exponent(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.{digits}g}{f'e{int(exponent)}' * bool(int(exponent))}".replace("-", "−")


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _plain(value: float, places: int, grouped: bool = True) -> str:
    return f"{round(value, places) + 0.0:{',' * grouped}.{places}f}".replace("-", "−")


def needs_commas(coordinates: Sequence[float]) -> bool:
    """Along an axis, four figures go without: they may be years."""
    return any(abs(value) >= 1e4 for value in coordinates)


def number(value: float, digits: int = 3, grouped: bool = True) -> str:
    """To some significant digits, or to the unit if that takes more, and with a true minus sign."""
    if not math.isfinite(value):
        return str(value)
    if not _PLAIN_FROM <= abs(value) < _PLAIN_BELOW:
        return _with_exponent(value + 0.0, digits)
    written = _plain(value, max(digits - 1 - _magnitude(value), 0), grouped)
    return written.rstrip("0").rstrip(".") if "." in written else written


def in_one_style(values: Sequence[float], unit: float, digits: int = 2, grouped: bool = True) -> list[str]:
    """All with exponents or all without, down to the last of the first `digits` of `unit`."""
    places = digits - 1 - _magnitude(float(f"{unit:.1e}"))
    if _PLAIN_FROM <= max(map(abs, values), default=0) < _PLAIN_BELOW and places <= _MOST_PLACES:
        return [_plain(float(value), max(places, 0), grouped) for value in values]
    rounded = (round(float(value), places) + 0.0 for value in values)
    return [_with_exponent(value, min(max(_magnitude(value) + 1 + places, 1), 10)) for value in rounded]


def estimate(mean: float, sd: float) -> str:
    if sd > 0:
        return " ± ".join(in_one_style((mean, sd), sd))
    as_typed = math.isclose(mean, float(f"{mean:.7g}"), rel_tol=1e-13)
    return f"= {number(float(mean), 7 if as_typed else 4)}"


def percent(share: float) -> str:
    return exact_percent(share, decimals=int(1e-12 < share < 0.0995 or 0.99 < share < 0.9995))


def ratio(size_ratio: float) -> str:
    if 1e6 <= size_ratio < math.inf:  # a ratio has to fit a narrow column
        return _with_exponent(size_ratio, 3)
    return f"{size_ratio:.2f}" if 0.01 <= size_ratio < 10 else number(size_ratio, 3 if size_ratio > 1 else 1)


def signed(correlation: float) -> str:
    return f"{correlation:+.2f}".replace("-", "−")


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def ordinal(place: int) -> str:
    ending = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending}"


def resolves(step: Step) -> str:
    """A step has a size only if its source, and all that it comes after, are known."""
    return "would resolve" if step.size is None else "resolves"


def describe(step: Step) -> str:
    """A step's numbers in one line."""
    facts = [f"{resolves(step)} {percent(step.resolution)}"]
    if step.size_ratio is not None:
        facts.append(f"size ratio {ratio(step.size_ratio)}{' (warning)' * step.warning}")
    if step.path_correlation is not None:
        facts.append(f"path correlation {signed(step.path_correlation)}")
    return ", ".join(facts)
