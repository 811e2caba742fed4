"""Models that other tools wrote: pgmpy's Gaussian networks in JSON, and pyAgrum's structural equations in text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict

from bldiagram.errors import listing
from bldiagram.files.draft import Draft
from bldiagram.files.faults import Fault
from bldiagram.files.schema import Number, closed
from bldiagram.files.validation import validate
from bldiagram.files.yaml_text import Keys

_INTERCEPT = "(Intercept)"
_NAME = r"[^\W\d]\w*+"
_NUMBER = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"
_EQUATION = re.compile(rf"\s*+({_NAME})\s*+=([^\[]*+)\[\s*+({_NUMBER})\s*+\]\s*+\Z")
_TERM = re.compile(rf"\s*+([-+]\s*+[-+]?+)?+\s*+(?:({_NUMBER})\s*+(?:\*?+\s*+({_NAME}))?|({_NAME}))\s*+")
_ALSO_A_TERM = re.compile(r"([eE][0-9]*)([-+].*)?\Z")

Boxed = Annotated[list[Number], Field(min_length=1, max_length=1)]


@closed
class _Regression(TypedDict):
    coefficients: dict[str, Boxed]
    variance: Boxed
    parents: list[str]


@closed
class _Network(TypedDict):
    nodes: list[str]
    arcs: list[Annotated[list[str], Field(min_length=2, max_length=2)]]
    cpds: dict[str, _Regression]


@cache
def _adapter() -> TypeAdapter[_Network]:
    return TypeAdapter(_Network)


def is_pgmpy(content: Any) -> bool:
    return isinstance(content, dict) and "cpds" in content


def read_pgmpy(content: Any, draft: Draft) -> None:
    """The file gives the graph three times over, and all three must agree."""
    network, _, faults = validate(content, _adapter())
    draft.faults += faults
    if network is None:
        return
    regressions = network["cpds"]
    for name in network["nodes"]:
        if name not in regressions:
            draft.is_whole = False
            draft.faults.append(Fault(("cpds",), f"Node {name!r} has no entry in cpds. Add one.", name))
    listed, arcs = dict.fromkeys(network["nodes"]), dict.fromkeys(map(tuple, network["arcs"]))
    for name in listed | regressions:
        if name not in regressions:
            continue
        given, keys = regressions[name], ("cpds", name)
        parents, coef = given["parents"], {key: value for key, (value,) in given["coefficients"].items()}
        problems = [] if name in listed else ["is not listed in nodes"]
        if sorted(coef) != sorted([_INTERCEPT, *parents]):
            problems.append(f"needs coefficients for just {listing([_INTERCEPT, *parents])}, but has {listing(coef)}")
        problems += [f"has the parent {p!r}, but no arc from it" for p in parents if arcs.pop((p, name), 1)]
        draft.faults += [Fault(keys, f"Node {name!r} {problem}.", name) for problem in problems]
        links = {parent: coef.get(parent, 0.0) for parent in parents}
        _add(draft, name, keys, links, coef.get(_INTERCEPT, 0.0), "var", given["variance"][0])
    for parent, child in arcs:
        draft.faults.append(Fault(("arcs",), f"The arc {parent} → {child} is not among the parents in cpds.", child))


def _add(draft: Draft, name: str, keys: Keys, coef: dict[str, float], centre: float, key: str, spread: float) -> None:
    draft.origins[name] = keys
    regression = {"coef": coef, "intercept": centre, f"noise_{key}": spread}
    draft.specs[name] = regression if coef else {"mean": centre, key: spread}


def _equations(text: str) -> list[tuple[int, str]]:
    """Each with its first line. A line without = continues the one before."""
    equations: list[tuple[int, list[str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.partition("#")[0].strip():
            if "=" in line or not equations:
                equations.append((number, []))
            equations[-1][1].append(line)
    return [(number, " ".join(lines)) for number, lines in equations]


def sem_entries(text: str) -> Iterator[tuple[Keys, int]]:
    return (((line,), line) for line, _ in _equations(text))


def read_sem(text: str, draft: Draft) -> None:
    """Equations such as `C = 9 + 2A + 1.5*B [0.6]`, where the bracket holds a standard deviation."""
    equations = _equations(text)
    names = {equation.partition("=")[0].strip() for _, equation in equations}
    for line, equation in equations:
        name = equation.partition("=")[0].strip()
        try:
            if name in draft.specs:
                raise ValueError(f"Node {name!r} has an equation already. Keep one.")
            if not (parts := _EQUATION.match(equation)):
                example = "C = 9 + 2A + 1.5*B [0.6], with the standard deviation last"
                raise ValueError(f"{equation!r:.80} is not an equation. Write one as {example}.")
            coef = _terms(parts[2].strip(), names)
            _add(draft, name, (line,), coef, coef.pop("", 0.0), "sd", float(parts[3]))
        except ValueError as fault:
            draft.faults.append(Fault((line,), str(fault), name))
            draft.specs.setdefault(name or "?", {"parents": []})


def _terms(text: str, names: set[str]) -> dict[str, float]:
    """Coefficients by name, with the constant under the empty one. Terms of one name add up."""
    terms: dict[str, float] = {}
    position = 0
    while position < len(text):
        term = _TERM.match(text, position)
        if not term or (position and not term[1]):
            raise ValueError(
                f"{text[position:]!r:.40} is not understood. Write terms such as 2, A and 1.5*B, joined by + or -."
            )
        signs, number, name = term[1] or "", term[2] or "1", term[3] or term[4] or ""
        _refuse_doubtful_exponent(number, name, names)
        terms[name] = terms.get(name, 0.0) + float(number) * (-1) ** signs.count("-")
        position = term.end()
    return terms


def _refuse_doubtful_exponent(number: str, name: str, names: set[str]) -> None:
    """Where a node is named E, 2E+3 might be 2000 or 2·E + 3. Python's own form, such as 1e-05, is a number."""
    exponent = _ALSO_A_TERM.search(number)
    if exponent and not re.search(r"e[-+]0[0-9]\Z", number):
        node = exponent[1] if exponent[2] else exponent[1] + name
        if node in names:
            raise ValueError(
                f"{number + name!r} could hold an exponent or the node {node!r}. Put * before a node's name, or write "
                "the number out."
            )
