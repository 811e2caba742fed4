"""YAML 1.2 to plain data, and back.

libyaml parses, and the data are built here from its events. That is several times quicker than a general loader, and
it lets names stay as they were typed, and limits be checked as the text goes by. No tag makes an object.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from bldiagram.files.limits import MAX_EXPANSION, MAX_NESTING, TOO_DEEP

Keys = tuple[str | int, ...]  # the way from the top of a file to one value

_NUMBER = re.compile(r"[-+]?(?:([0-9]{1,18})|(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)\Z")
LEADING_ZERO = re.compile(r"0[0-9][0-9.]*\Z")  # straight after a comma, the rest of a number such as 12,050
_OTHER_BASE = re.compile(r"0o[0-7]{1,20}\Z|0x[0-9a-fA-F]{1,16}\Z")
_WORDS: dict[str, Any] = {"": None, "~": None, ".NaN": float("nan")} | {
    spelling: value
    for word, value in {"null": None, "true": True, "false": False, ".nan": float("nan")}.items()
    | {(f"{sign}.inf", float(f"{sign}inf")) for sign in ("", "+", "-")}
    for spelling in (word, word.title(), word.upper())
}
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")
_ENDS = (yaml.MappingEndEvent, yaml.SequenceEndEvent)


class TextError(Exception):
    """Text that cannot be parsed."""

    def __init__(self, line: int, problem: str) -> None:
        self.line, self.problem = line, problem


def parse(text: str, takes_text: Callable[[Keys], bool], text_keys: frozenset[str]) -> tuple[Any, list[TextError]]:
    """The data, and a fault for each repeated key and each number that a comma has split.

    Keys are always text. So is everything under one of `text_keys`, where `takes_text` agrees.
    """
    try:
        builder = _Builder(text, takes_text, text_keys)
        return builder.document(), builder.faults
    except yaml.MarkedYAMLError as fault:
        line = fault.problem_mark.line + 1 if fault.problem_mark else 1
        if "nesting depth" in str(fault.problem):  # libyaml looks ahead, and may reach its own limit first
            raise TextError(line, TOO_DEEP) from None
        began = f" {fault.context} from line {fault.context_mark.line + 1}" if fault.context_mark else ""
        mend = "Check the brackets, indent with plain spaces, and put quotes round text that holds : # , [ ] { }"
        raise TextError(line, f"This is not valid YAML: {fault.problem}{began}. {mend}.") from None
    except yaml.reader.ReaderError as fault:
        line = text.encode().count(b"\n", 0, fault.position) + 1
        raise TextError(line, "YAML cannot hold the control character here. Delete it.") from None


class _Builder:
    def __init__(self, text: str, takes_text: Callable[[Keys], bool], text_keys: frozenset[str]) -> None:
        self._next: Callable[[], Any] = yaml.CSafeLoader(text).get_event
        self._takes_text, self._text_keys = takes_text, text_keys
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._written = self._added = 0
        self.faults: list[TextError] = []

    def document(self) -> Any:
        self._next()
        if type(self._next()) is yaml.StreamEndEvent:
            return None
        content = self._value(self._next(), (), self._takes_text(()))
        self._next()
        if type(event := self._next()) is not yaml.StreamEndEvent:
            raise _at(event, "A second YAML document starts here. Keep one to a file.")
        return content

    def _value(self, event: Any, keys: Keys, as_text: bool) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event)
        if event.tag is not None and event.tag not in _TEXT_TAGS:
            raise _at(event, f"The tag {event.tag!r} is not allowed. Give plain numbers, text, lists and mappings.")
        before = self._written + self._added
        self._written += 1
        if kind is yaml.ScalarEvent:
            value = event.value
            if not event.style and event.tag is None:
                value = (value or None) if as_text and (value != "null" or len(keys) > 1) else _resolved(value)
        elif len(keys) >= MAX_NESTING:
            raise _at(event, TOO_DEEP)
        else:
            value = (self._mapping if kind is yaml.MappingStartEvent else self._list)(keys, as_text)
        if event.anchor is not None:
            self._anchors[event.anchor] = value, self._written + self._added - before
        return value

    def _list(self, keys: Keys, as_text: bool) -> list[Any]:
        items: list[Any] = []
        inner = (*keys, 0)
        before: Any = None
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, inner, as_text))
            if not as_text and LEADING_ZERO.match(getattr(event, "value", "")) and _splits(before, event):
                self.faults.append(_at(event, split_number(f"{before.value},{event.value}")))
            before = event
        return items

    def _mapping(self, keys: Keys, as_text: bool) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            plain = type(event) is yaml.ScalarEvent and event.anchor is None
            key = event.value if plain else self._value(event, (*keys, ""), True)
            if type(key) is not str:
                raise _at(event, "A key must be a name. Put it in quotes if it starts with a bracket.")
            inner = (*keys, key)
            value = self._value(self._next(), inner, as_text or (key in self._text_keys and self._takes_text(inner)))
            if key == "<<" and plain and not event.style:
                for other in value if type(value) is list else [value]:
                    if type(other) is not dict:
                        raise _at(event, "<< takes in the keys of a mapping, such as <<: *common.")
                    merged = other | merged
            elif key in mapping:
                self.faults.append(repeated_key(event.start_mark.line + 1, key))
            else:
                mapping[key] = value
        return merged | mapping if merged else mapping

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _at(event, f"*{event.anchor} needs a whole value marked &{event.anchor} above it.")
        value, weight = self._anchors[event.anchor]
        self._added += weight
        if self._added > MAX_EXPANSION:
            raise _at(event, f"Aliases expand to more than {MAX_EXPANSION:,} values, which is the limit.")
        return value


def _resolved(text: str) -> Any:
    """A plain scalar under the core schema of YAML 1.2."""
    if number := _NUMBER.match(text):
        return int(text) if number[1] else float(text)
    return int(text, 0) if _OTHER_BASE.match(text) else _WORDS.get(text, text)


def _splits(before: Any, event: Any) -> bool:
    """Whether only a comma lies between two scalars."""
    if type(before) is not yaml.ScalarEvent:
        return False
    end, start = before.end_mark, event.start_mark
    return end is not None and (end.line, end.column + 1) == (start.line, start.column)


def split_number(text: str) -> str:
    return f"{text} would be read as two numbers. Write a number without commas, and a space between two."


def _at(event: Any, problem: str) -> TextError:
    return TextError(event.start_mark.line + 1, problem)


def repeated_key(line: int, key: str) -> TextError:
    return TextError(line, f"The key {key!r} is given twice. Keep one.")


def entries(text: str) -> Iterator[tuple[Keys, int]]:
    """Every key and list item, with its line."""
    keys: list[Any] = []  # None while a mapping waits for its next key
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, _ENDS):
            keys.pop()
        elif not isinstance(event, yaml.NodeEvent):
            continue
        else:
            if keys and type(keys[-1]) is not str:
                is_key = keys[-1] is None
                keys[-1] = getattr(event, "value", "") if is_key else keys[-1] + 1
                yield tuple(keys), event.start_mark.line + 1 if event.start_mark else 1
                if is_key:
                    continue
            if isinstance(event, yaml.CollectionStartEvent):
                keys.append(None if isinstance(event, yaml.MappingStartEvent) else -1)
                continue
        if keys and type(keys[-1]) is str:
            keys[-1] = None


class _Dumper(yaml.CSafeDumper):
    """Quotes any text that YAML 1.1 or 1.2 would read as something else."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


for _pattern in (_NUMBER, _OTHER_BASE):
    _Dumper.add_implicit_resolver("tag:yaml.org,2002:float", _pattern, list("-+.0123456789"))


def dump(content: Any) -> str:
    return yaml.dump(content, Dumper=_Dumper, default_flow_style=None, sort_keys=False, allow_unicode=True, width=120)
