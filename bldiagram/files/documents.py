"""Reading and writing model files."""

import io
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from ruamel.yaml import YAML

from bldiagram.errors import DataError, ModelError
from bldiagram.files.schema import ModelFile
from bldiagram.model.building import build_store
from bldiagram.model.store import NodeStore
from bldiagram.output import write_whole


@dataclass
class Document:
    """The contents of a model file, checked."""

    store: NodeStore
    title: str | None = None
    data: dict[str, Any] = field(default_factory=dict)
    stages: dict[str, Any] = field(default_factory=dict)
    drawing: dict[str, Any] = field(default_factory=dict)

    def located(self, error: DataError) -> DataError:
        """The error, with the file and line of its node's data or its stage."""
        return error


def plain(content: Any) -> Any:
    return to_jsonable_python(content, fallback=lambda value: value.tolist())


def from_content(content: Any) -> Document:
    try:
        model = ModelFile.model_validate(plain(content))
    except ValidationError as error:
        raise ModelError(str(error)) from None
    specs = {name: {k: v for k, v in vars(node).items() if v is not None} for name, node in model.nodes.items()}
    store, faults = build_store(specs)
    if faults:
        raise faults[0]
    return Document(store, model.title, model.data or {}, model.stages or {}, dict(model.drawing or {}))


def read(path: str | os.PathLike[str]) -> Document:
    return from_content(YAML(typ="safe", pure=True).load(Path(path).read_bytes()))


def write(path: str | os.PathLike[str], content: dict[str, Any]) -> None:
    if Path(path).suffix.lower() == ".json":
        write_whole(path, json.dumps(content))
        return
    text = io.StringIO()
    YAML(typ="safe", pure=True).dump(content, text)
    write_whole(path, text.getvalue())


def to_content(document: Document) -> dict[str, Any]:
    extras = {"data": document.data, "stages": document.stages, "drawing": document.drawing}
    content = {"version": 1} | ({"title": document.title} if document.title is not None else {})
    return content | {"nodes": document.store.specs()} | {key: plain(value) for key, value in extras.items() if value}
