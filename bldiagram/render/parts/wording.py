"""Numbers and steps in words, for labels, tooltips and tables."""

import math

from bldiagram.model.records import Step
from bldiagram.model.wording import percent as exact_percent


def number(value: float, digits: int = 3) -> str:
    """To some significant digits, with a true minus sign, and with an exponent only where it saves room."""
    if 10**digits <= abs(value) + 0.5 < 1e7:
        written = f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.0f}"
    else:
        written = f"{value + 0.0:.{digits}g}".replace("e+", "e").replace("e0", "e").replace("e-0", "e-")
    return written.replace("-", "−")


def to_precision(value: float, unit: float, digits: int = 2) -> str:
    """With the digits that matter beside `unit`: down to the last of its first `digits`."""
    if not unit > 0:
        return number(value, 7 if math.isclose(value, float(f"{value:.7g}"), rel_tol=1e-13) else 4)  # as it was typed
    places = digits - 1 - math.floor(math.log10(float(f"{unit:.1e}")))
    rounded = round(float(value), places) + 0.0
    if 0 < places <= 5 and abs(rounded) < 1e7:
        return f"{rounded:.{places}f}".replace("-", "−")
    rounded = value if places <= 0 and 1 <= abs(value) < 1e7 else rounded
    return number(rounded, min(max(math.floor(math.log10(abs(rounded))) + 1 + places, 1), 10)) if rounded else "0"


def estimate(mean: float, sd: float) -> str:
    return f"{to_precision(mean, sd)} ± {to_precision(sd, sd)}" if sd > 0 else f"= {to_precision(mean, 0)}"


def percent(share: float) -> str:
    return exact_percent(share, decimals=int(1e-12 < share < 0.0995 or 0.99 < share < 0.9995))


def ratio(size_ratio: float) -> str:
    return f"{size_ratio:.2f}" if 0.01 <= size_ratio < 10 else number(size_ratio, 3 if size_ratio > 1 else 1)


def signed(correlation: float) -> str:
    return f"{correlation:+.2f}".replace("-", "−")


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def ordinal(place: int) -> str:
    ending = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending}"


def describe(step: Step, known: bool = True) -> str:
    """A step's numbers in one line."""
    facts = [f"{'resolves' if known else 'would resolve'} {percent(step.resolution)}"]
    if step.size_ratio is not None:
        facts.append(f"size ratio {ratio(step.size_ratio)}{' (warning)' * step.warning}")
    if step.path_correlation is not None:
        facts.append(f"path correlation {signed(step.path_correlation)}")
    return ", ".join(facts)
