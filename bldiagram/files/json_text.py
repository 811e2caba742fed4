"""JSON to plain data, and back."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic_core import from_json, to_json

from bldiagram.files.limits import TOO_DEEP
from bldiagram.files.yaml_text import Keys, TextError, repeated_key
from bldiagram.model.building import MOST_FAULTS

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}\n]|[^\s,\[\]{}"]+')


def parse(text: str) -> tuple[Any, list[TextError]]:
    """The data, and a fault for each repeated key."""
    if not text or text.isspace():
        return None, []
    try:
        content = from_json(text)
    except ValueError as fault:
        problem, _, place = str(fault).partition(" at line ")
        line, _, column = place.partition(" column ")
        if "recursion" in problem:
            raise TextError(int(line), TOO_DEEP) from None
        mend = "JSON takes no comments, no comma after a last item, and only straight double quotes"
        raise TextError(int(line or 1), f"This is not valid JSON at column {column}: {problem}. {mend}.") from None
    # The parser drops a repeated key, and its colon with it. Counting colons is far quicker than watching each key.
    is_whole = to_json(content).count(b":") == text.count(":") and "\\u003" not in text
    return content, [] if is_whole else list(islice(_repeated_keys(text), MOST_FAULTS))


def _repeated_keys(text: str) -> Iterator[TextError]:
    seen: list[set[str | int]] = [set()]
    for keys, line in entries(text):
        seen[len(keys) :] = [set()]  # for the keys within this entry
        if keys[-1] in seen[-2]:
            yield repeated_key(line, str(keys[-1]))
        seen[-2].add(keys[-1])


def entries(text: str) -> Iterator[tuple[Keys, int]]:
    """Every key and list item of valid JSON, with its line."""
    keys: list[Any] = []
    line = 1
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif match[2]:
            keys[-1] = json.loads(match[1])
            yield tuple(keys), line
            line += token.count("\n")
        elif token in "]}":
            keys.pop()
        else:
            if keys and type(keys[-1]) is int:
                keys[-1] += 1
                yield tuple(keys), line
            if token in "[{":
                keys.append(-1 if token == "[" else "")


def dump(content: dict[str, Any]) -> str:
    """A line for each node, so that the file can be read, compared and pointed into."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def spread(value: Any) -> str:
        if not isinstance(value, dict) or not value:
            return encode(value)
        return "{\n" + ",\n".join(f"    {encode(key)}: {encode(item)}" for key, item in value.items()) + "\n  }"

    return "{\n" + ",\n".join(f"  {encode(key)}: {spread(value)}" for key, value in content.items()) + "\n}\n"
