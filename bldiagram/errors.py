"""The errors that bad input raises, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class DiagramError(ValueError):
    """A model, its data or a request cannot be used. The message says why."""


class ModelError(DiagramError):
    """The stated beliefs or structure are at fault."""

    def __init__(self, message: str, node: str | None = None, key: str | None = None) -> None:
        super().__init__(message)
        # A file reader turns these into a line number.
        self.node, self.key = node, key


class DataError(DiagramError):
    """The data, or their stages, do not fit the model."""

    def __init__(self, message: str, node: str | None = None, stage: str | None = None) -> None:
        super().__init__(message)
        self.node, self.stage = node, stage


class UnknownNameError(DiagramError, KeyError):
    """A result was asked for under a name that the diagram does not have."""

    __str__ = DiagramError.__str__  # KeyError's would put the message in quotes


def suggestion(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a misspelt one, or nothing."""
    folded = {candidate.casefold(): candidate for candidate in known}
    wanted = str(name).strip().casefold()
    near = [wanted] if wanted in folded else get_close_matches(wanted[:200], list(islice(folded, 20_000)), n=1)
    return f" Did you mean {folded[near[0]]!r}?" if near else ""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quoted names for a message, cut short where there are many."""
    quoted = [repr(name) for name in names]
    if len(quoted) > most:
        return f"{', '.join(quoted[:most])} and {len(quoted) - most:,} more"
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))
