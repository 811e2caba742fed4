"""JSON to plain data, and back."""

import json
import re
from collections.abc import Iterator
from typing import Any

from bldiagram.files.limits import MAX_NESTING
from bldiagram.files.yaml_text import Keys, TextError, repeated_key

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}\n]|[^\s,\[\]{}"]+')


def parse(text: str) -> tuple[Any, list[TextError]]:
    """The data, and a fault for each repeated key."""
    repeats = False

    def as_mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            repeats = True
        return mapping

    try:
        content = json.loads(text, object_pairs_hook=as_mapping) if text and not text.isspace() else None
    except json.JSONDecodeError as fault:
        mend = "JSON takes no comments, no comma after a last item, and only straight double quotes"
        raise TextError(fault.lineno, f"This is not valid JSON at column {fault.colno}: {fault.msg}. {mend}.") from None
    except RecursionError:
        line = next((line for keys, line in entries(text) if len(keys) > MAX_NESTING), 1)
        raise TextError(
            line, f"Lists and mappings are nested more than {MAX_NESTING} deep, which is the limit."
        ) from None
    except ValueError:
        raise TextError(1, "A whole number has thousands of digits. Give a number under 1e300.") from None
    return content, list(_repeated_keys(text)) if repeats else []


def _repeated_keys(text: str) -> Iterator[TextError]:
    seen: list[set[str | int]] = []
    for keys, line in entries(text):
        seen[len(keys) :] = [set()]
        if len(seen) == len(keys):
            seen.append(set())
        if keys[-1] in seen[len(keys) - 1]:
            yield repeated_key(line, str(keys[-1]))
        seen[len(keys) - 1].add(keys[-1])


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
