"""Faults, the lines that they are on, and the one error that reports them all."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

from bldiagram.errors import DataError, DiagramError, ModelError
from bldiagram.files import json_text, yaml_text
from bldiagram.files.sources import FilePath, read_text, suffix_of
from bldiagram.files.yaml_text import Keys, TextError
from bldiagram.model.building import MOST_FAULTS


class Fault(NamedTuple):
    keys: Keys
    message: str
    node: str | None = None
    line: int | None = None  # where it is known without a search


@dataclass(frozen=True)
class Source:
    """The text that some content came from. Lines are looked for only once there is a fault."""

    name: str | None = None  # None for content that came from no file
    text: str = ""
    entries: Callable[[str], Iterable[tuple[Keys, int]]] = yaml_text.entries

    def lines(self, places: Sequence[Keys]) -> list[int]:
        """The line of each place; or of what holds it, if it is not written out."""
        wanted = {keys[:depth] for keys in places for depth in range(1, len(keys) + 1)}
        found: dict[Keys, int] = {(): 1}
        for keys, line in self.entries(self.text) if wanted else ():
            if keys in wanted:
                found.setdefault(keys, line)
                if len(found) > len(wanted):
                    break
        return [next(found[keys[:n]] for n in range(len(keys), -1, -1) if keys[:n] in found) for keys in places]

    def report(self, faults: Sequence[Fault]) -> str:
        """A line for each fault. Those of one repeated template count as one."""
        alike = Counter(fault.keys for fault in faults if fault.keys[:1] == ("repeat",) and fault.node)
        shown: list[Fault] = []
        for fault in faults:
            count = alike.get(fault.keys, 1) if fault.node else 1
            if count:
                more = " Other rows have a fault here too." if count > 1 else ""
                shown.append(fault._replace(message=fault.message + more))
            if count > 1:
                alike[fault.keys] = 0
        shown = shown[:MOST_FAULTS]
        messages = [fault.message for fault in shown]
        if self.name is not None:
            lines = self.lines([() if fault.line else fault.keys for fault in shown])
            placed = sorted(
                ((f.line or line, f.message) for f, line in zip(shown, lines, strict=True)), key=itemgetter(0)
            )
            messages = [f"{self.name}, line {line}: {message}" for line, message in placed]
        if len(faults) >= MOST_FAULTS:
            messages.append(f"There may be more: the search stops at {MOST_FAULTS} faults.")
        return "\n".join(messages)

    def error(self, faults: Sequence[Fault]) -> DiagramError:
        of_model = [fault for fault in faults if fault.keys[:1] not in (("data",), ("stages",))]
        if not of_model:
            return DataError(self.report(faults), faults[0].node)
        keys, node = of_model[0].keys, of_model[0].node
        return ModelError(self.report(faults), node, str(keys[2]) if len(keys) > 2 and keys[0] == "nodes" else None)


def read_content(
    path: FilePath, error: type[DiagramError], takes_text: Callable[[Keys], bool], text_keys: frozenset[str]
) -> tuple[Any, Source, list[Fault]]:
    """Parse a JSON file, or else a YAML file. The faults are those that did not stop the parser."""
    text, is_json = read_text(path, error), suffix_of(path) == ".json"
    source = Source(str(path), text, json_text.entries if is_json else yaml_text.entries)
    try:
        content, repeats = json_text.parse(text) if is_json else yaml_text.parse(text, takes_text, text_keys)
    except TextError as fault:
        problem, near = fault.problem, text.split("\n", fault.line)[max(fault.line - 2, 0) : fault.line]
        if text.lstrip().startswith("```"):
            problem = "The text is inside a Markdown code fence. Delete the lines of ```."
        elif any("\xa0" in line for line in near):
            problem += " There is a no-break space here: make it a plain one."
        raise error(source.report([Fault((), problem, line=fault.line)])) from None
    if content is None:
        raise error(f"{path} is empty.")
    return content, source, [Fault((), fault.problem, line=fault.line) for fault in repeats]
