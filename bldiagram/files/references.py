"""Turning `{file: ...}` and `{kernel: ...}` into numbers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from bldiagram.errors import DataError, DiagramError, ModelError
from bldiagram.files.limits import MAX_STATED_NUMBERS, check_numbers
from bldiagram.files.matrices import Labels, Matrix, read_matrix
from bldiagram.files.schema import Reference
from bldiagram.files.sources import Folder
from bldiagram.files.tables import Table, named_columns, open_table
from bldiagram.model.kernels import kernel

_SQUARE_KEYS = ("var", "noise_var", "corr")
_VECTOR_KEYS = ("mean", "intercept", "sd", "noise_sd")
_LINK_KEYS = ("cov", "coef")


class Resolver:
    """Reads each file once. A kernel stands as an empty array of its shape until the model's size has been checked."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._matrices: dict[tuple[Any, ...], Matrix] = {}
        self._kernels: list[tuple[str, str, dict[str, Any], str, dict[str, Any]]] = []
        self._numbers = 0

    @property
    def is_full(self) -> bool:
        return self._numbers > MAX_STATED_NUMBERS

    def own_keys(self, name: str, spec: dict[str, Any]) -> dict[str, Any]:
        """A node with all but its links resolved. If it does not name its elements, a file's labels do."""
        spec = dict(spec)
        for key in ("elements", *_SQUARE_KEYS, *_VECTOR_KEYS):
            if type(given := spec.get(key)) is not Reference:
                continue
            with _about(name, key):
                if key == "elements":
                    table, columns = self._table(given)
                    if len(columns) != 1:
                        raise DataError("say which column holds the names, as {file: ..., column: ...}.")
                    spec[key] = table.texts(columns[0])
                elif "kernel" in given:
                    self._put_off(name, key, spec, key, given["kernel"])
                else:
                    spec[key] = _own_numbers(self._matrix(given), key, spec)
        return spec

    def links(self, name: str, spec: dict[str, Any], specs: Mapping[str, Mapping[str, Any]]) -> None:
        """Resolve a node's blocks, once every node has its elements."""
        for key in _LINK_KEYS:
            if Reference not in map(type, spec.get(key, {}).values()):
                continue
            spec[key] = blocks = dict(spec[key])
            for parent, given in blocks.items():
                if type(given) is Reference:
                    with _about(name, f"{key} for {parent!r}"):
                        if "kernel" in given:
                            self._put_off(name, f"{key} for {parent!r}", blocks, parent, given["kernel"])
                        else:
                            columns = specs.get(parent, {}).get("elements")
                            blocks[parent] = _flat(_block(self._matrix(given), spec.get("elements"), columns))

    def readings(self, name: str, given: Reference, spec: Mapping[str, Any]) -> Any:
        """A column of values for a node's elements, or a row for each member of a sample."""
        with _about(name, "data"):
            matrix = self._matrix(given, complete=False)
            if "sample" in spec:
                values = matrix.ordered(None, spec.get("elements"))
            else:
                values = _block(matrix, spec.get("elements"), None)
        return np.where(np.isnan(values), None, values).reshape(values.shape if "sample" in spec else -1).tolist()  # type: ignore[call-overload]

    def work_out_kernels(self) -> Iterator[ModelError]:
        for name, key, holder, place, settings in self._kernels:
            try:
                with _about(name, key):
                    holder[place] = kernel(**settings)
            except ModelError as fault:
                yield fault
        self._kernels = []

    def _put_off(self, name: str, key: str, holder: dict[str, Any], place: str, given: Mapping[str, Any]) -> None:
        settings = {k: _flat(self._matrix(v).values) if type(v) is Reference else v for k, v in given.items()}
        for points in ("inputs", "others"):
            if type(given.get(points)) is Reference:
                order = self._matrix(given["inputs"]).columns if type(given["inputs"]) is Reference else None
                matrix = self._matrix(given[points])
                settings[points] = matrix.ordered(
                    None, order if set(order or ()) == set(matrix.columns or ()) else None
                )
        if key.startswith(_LINK_KEYS) and "others" not in settings and np.any(settings.get("nugget", 0)):
            raise DataError("a nugget is not shared between nodes. Give the parent's points as `others`.")
        shape = len(settings["inputs"]), len(settings.get("others", settings["inputs"]))
        self._numbers += shape[0] * shape[1]
        check_numbers(self._numbers, name)
        holder[place] = np.broadcast_to(0.0, shape)
        self._kernels.append((name, key, holder, place, settings))

    def _table(self, given: Reference) -> tuple[Table, list[int]]:
        names = _column_names(given)
        table = open_table(self.folder.find(given["file"]), named_columns(names))
        return table, [table.find(name) for name in names or table.header]

    def _matrix(self, given: Reference, *, complete: bool = True) -> Matrix:
        key = (given["file"], complete, *_column_names(given))
        if key not in self._matrices:
            if _column_names(given):
                table, columns = self._table(given)
                check_numbers(self._numbers + len(table) * len(columns))
                values = np.array([table.numbers(column, complete=complete) for column in columns]).T
                self._matrices[key] = Matrix(table.name, values, None, None)
            else:
                self._matrices[key] = read_matrix(self.folder.find(given["file"]), complete=complete)
            self._numbers += self._matrices[key].values.size
        return self._matrices[key]


def _column_names(given: Reference) -> list[str]:
    if "column" in given and "columns" in given:
        raise DataError("give either column or columns.")
    return [given["column"]] if "column" in given else list(given.get("columns", ()))


def _own_numbers(matrix: Matrix, key: str, spec: dict[str, Any]) -> Any:
    """A vector or a square matrix over a node's elements. Its labels name them, if the node does not."""
    is_vector = key in _VECTOR_KEYS or 1 in matrix.values.shape
    if (
        is_vector
        and matrix.values.size > 1
        and key in _SQUARE_KEYS
        and {*(matrix.rows or ())} & {*(matrix.columns or ())}
    ):
        raise DataError(
            f"{matrix.name} is labelled like a square matrix, but has only one row or column. Give it in full."
        )
    if is_vector and matrix.values.shape[1] > 1:
        matrix = matrix.transposed
    labels = matrix.rows or (None if is_vector else matrix.columns)
    if labels and len(labels) > 1:
        spec.setdefault("elements", labels)
    matrix = replace(matrix, rows=labels, columns=None if is_vector else matrix.columns or labels)
    return _flat(matrix.ordered(spec.get("elements"), spec.get("elements")))


def _block(matrix: Matrix, rows: Labels, columns: Labels) -> Any:
    """A single row or column may be either way up, as a flat list may."""
    if 1 not in matrix.values.shape:
        return matrix.ordered(rows, columns)
    upright = matrix.transposed if matrix.values.shape[1] > 1 else matrix
    return upright.ordered(next((names for names in (rows, columns) if names and len(names) > 1), None), None)


def _flat(values: Any) -> Any:
    return values.ravel() if 1 in values.shape else values


@contextmanager
def _about(name: str, key: str) -> Iterator[None]:
    try:
        yield
    except (DiagramError, OSError) as fault:
        opening = f"Node {name!r}: " if name else ""
        raise ModelError(f"{opening}{key}: {fault}", name, key.split()[0]) from None
