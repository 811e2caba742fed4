"""Reading and writing model files.

Content is checked against the schema; repeats, files and kernels are turned into plain nodes; and the model is built.
Each step sets aside what is faulty and lets the rest go on, so that one error can report every fault.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bldiagram.errors import DataError, DiagramError, ModelError, suggestion
from bldiagram.files import foreign, json_text, schema, yaml_text
from bldiagram.files.data import as_fault, data_faults, read_data_table
from bldiagram.files.draft import Draft
from bldiagram.files.faults import Fault, Source, read_content
from bldiagram.files.gathering import gather
from bldiagram.files.sources import FilePath, Folder, check_bytes, read_text, suffix_of
from bldiagram.files.validation import plain
from bldiagram.files.yaml_text import Keys
from bldiagram.model.building import MOST_FAULTS
from bldiagram.model.evidence import named_stages
from bldiagram.model.plain import without_collection
from bldiagram.model.snapshot import Snapshot
from bldiagram.model.store import NodeStore
from bldiagram.output import write_whole


@dataclass
class Document:
    """The contents of a model file, checked. `inputs` are the other files that it was read from."""

    store: NodeStore
    title: str | None = None
    data: dict[str, Any] = field(default_factory=dict)
    stages: dict[str, Any] = field(default_factory=dict)
    drawing: dict[str, Any] = field(default_factory=dict)
    inputs: list[Path] = field(default_factory=list)
    _source: Source = field(default_factory=Source)
    _origins: Mapping[str, Mapping[str, Keys]] = field(default_factory=dict)

    def located(self, error: DataError) -> DataError:
        """The error, with the file and line of its node's data or its stage."""
        return DataError(self._source.report([self._placed(as_fault(error))]), error.node, error.stage)

    def _placed(self, fault: Fault) -> Fault:
        section, name = map(str, fault.keys)
        return fault._replace(keys=self._origins.get(section, {}).get(name, fault.keys))


def read(path: FilePath, *, allow_outside: bool = False, check_data: bool = False, thorough: bool = False) -> Document:
    """Read our YAML or JSON, pgmpy's JSON or pyAgrum's .sem.

    With `check_data`, data and stages must fit too. If `thorough`, the drawing options must, and the prior has to be
    small enough to solve.
    """
    draft = Draft(Folder(Path(path).parent, allow_outside, []), [], thorough)
    with without_collection():
        if suffix_of(path) == ".sem":
            source = Source(str(path), read_text(path, ModelError), foreign.sem_entries)
            foreign.read_sem(source.text, draft)
            if not draft.specs:
                raise ModelError(f"{path} has no equations.")
            return _built({}, draft, source, check_data)
        if suffix_of(path) in (".csv", ".tsv", ".xlsx"):
            raise ModelError(f"{path} is a table, but a model must be a .yaml, .json or .sem file.")
        content, source, draft.faults = read_content(path, ModelError, schema.takes_text, schema.TEXT_KEYS)
        return _from_plain(content, draft, source, check_data)


def from_content(content: Any, *, folder: FilePath | None = None, allow_outside: bool = False) -> Document:
    """From the contents of a model file, which may hold arrays. They can name other files only given a `folder`."""
    with without_collection():
        draft = Draft(Folder(None if folder is None else Path(folder), allow_outside, []), [])
        return _from_plain(plain(content), draft, Source(), check_data=False)


def _from_plain(content: Any, draft: Draft, source: Source, check_data: bool) -> Document:
    if foreign.is_pgmpy(content):
        foreign.read_pgmpy(content, draft)
        return _built({}, draft, source, check_data)
    version = content.get("version") if isinstance(content, dict) else None
    if isinstance(version, int | float) and version > schema.FORMAT_VERSION:
        problem = (
            f"The model is in version {version} of the format, and this release reads up to {schema.FORMAT_VERSION}"
        )
        raise source.error([Fault(("version",), f"{problem}. Upgrade bldiagram.")])
    checked = gather(content, draft)
    if checked is None:
        raise source.error(draft.faults)
    return _built(checked, draft, source, check_data)


def _built(content: Mapping[str, Any], draft: Draft, source: Source, check_data: bool) -> Document:
    store = draft.build()
    origins = {"data": draft.data_origins, "stages": draft.stage_origins}
    drawing = dict(content.get("drawing") or {})
    document = Document(
        store, content.get("title"), draft.data, draft.stages, drawing, draft.folder.used, source, origins
    )
    can_solve = bool(store.names) and not draft.faults and not store.unstated
    if isinstance(name := content.get("data"), str) and not draft.faults:
        try:
            _add_data_file(document, draft.folder.find(name))
        except (DiagramError, OSError) as error:
            draft.faults.append(Fault(("data",), str(error)))
    if check_data and draft.is_whole:
        found = data_faults(Snapshot(store), draft.data, draft.stages) if can_solve else _unknown_names(draft)
        draft.faults += map(document._placed, found)
    if draft.thorough and draft.is_whole:
        draft.faults += _drawing_faults(drawing, draft)
    if draft.faults:
        raise source.error(draft.faults)
    return document


def _drawing_faults(drawing: Mapping[str, Any], draft: Draft) -> list[Fault]:
    asked = [("nodes", name) for name in drawing.get("nodes", ())]
    asked += [("around", drawing["around"])] if "around" in drawing else []
    unknown = [(key, name) for key, name in asked if name not in draft.specs][:MOST_FAULTS]
    return [
        Fault(("drawing", key), f"In drawing.{key}: There is no node named {name!r}.{suggestion(name, draft.specs)}")
        for key, name in unknown
    ]


def _add_data_file(document: Document, path: Path) -> None:
    data, stages = read_data_table(path, Snapshot(document.store))
    if twice := [name for name in data if name in document.data]:
        raise DataError(f"{path} gives a value for {twice[0]!r}, and so does a repeat. Keep one.")
    document.data.update(_as_readings(plain(data)))
    if not document.stages:
        document.stages.update(stages or {})


def _unknown_names(draft: Draft) -> list[Fault]:
    """What can be said of data and stages while the model is faulty."""
    known = set(draft.specs)
    for name, spec in draft.specs.items():
        known.update(spelling for own in spec.get("elements", ()) for spelling in (own, f"{name}.{own}"))
    asked = [(("data", name), name) for name in draft.data if name.rpartition("[")[0] not in known]
    for stage, names in draft.stages.items():
        asked += [(("stages", stage), name) for name in ([names] if isinstance(names, str) else names)]
    unknown = [(keys, name) for keys, name in asked if name not in known][:MOST_FAULTS]
    return [
        Fault(keys, f"In the {keys[0]}: There is no node named {n!r}.{suggestion(n, known)}", n) for keys, n in unknown
    ]


def to_content(document: Document) -> dict[str, Any]:
    """Plain JSON data, with every node written out."""
    with without_collection():
        optional = {
            "data": _as_readings(plain(document.data)),
            "stages": plain(named_stages(document.stages)),
            "drawing": {key: plain(value) for key, value in document.drawing.items() if value is not None},
        }
        title = {} if document.title is None else {"title": str(document.title)}
        content = {"version": schema.FORMAT_VERSION, **title, "nodes": document.store.specs()}
    return content | {key: value for key, value in optional.items() if value}


def _as_readings(value: Any, name: str | None = None) -> Any:
    """With null for what is missing."""
    if isinstance(value, dict):
        return {key: _as_readings(item, name or key) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_readings(item, name) for item in value]
    if value is None or value != value:
        return None
    if not isinstance(value, int | float) or abs(value) == math.inf:
        raise DataError(f"The data for {name!r} hold {value!r:.60}, which is not a finite number.", name)
    return +value  # True becomes 1


def write(path: FilePath, content: dict[str, Any]) -> None:
    """As YAML or JSON, by the suffix."""
    if (suffix := suffix_of(path)) not in (".yaml", ".yml", ".json"):
        raise DiagramError(f"Cannot save a model as {str(path)!r}: the name must end in .yaml, .yml or .json.")
    with without_collection():
        payload = (json_text.dump if suffix == ".json" else yaml_text.dump)(content).encode()
    check_bytes(f"Saved, the model could not be read again: {path}", len(payload), ModelError)
    write_whole(path, payload)
