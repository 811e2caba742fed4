"""Turning `{file: ...}` and `{kernel: ...}` into numbers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DataError, DiagramError, ModelError, listing
from bldiagram.files.cells import folded
from bldiagram.files.limits import MAX_STATED_NUMBERS, check_numbers
from bldiagram.files.matrices import (
    Axis,
    Labels,
    Matrix,
    Wanted,
    is_counting,
    matrix_of_columns,
    read_matrix,
    same_names,
)
from bldiagram.files.schema import Reference
from bldiagram.files.sources import Folder
from bldiagram.files.tables import Table, named_columns, open_table
from bldiagram.model.kernels import kernel

_SQUARE_KEYS = ("var", "noise_var", "corr")
_VECTOR_KEYS = ("mean", "intercept", "sd", "noise_sd")
_OWN_KEYS = (*_SQUARE_KEYS, *_VECTOR_KEYS)
_LINK_KEYS = ("cov", "coef")


class Resolver:
    """A kernel stands as an empty array of its shape until the model's size has been checked."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._matrices: dict[tuple[Any, ...], Matrix] = {}
        self._tables: dict[tuple[str, ...], Table] = {}
        self._counted: dict[str, Labels] = {}  # by node, labels such as 1, 2, 3, which do not become its names
        self._measured: dict[tuple[Any, ...], Matrix] = {}  # by lengths and names of columns, the first such points
        self._kernels: list[tuple[str, str, dict[str, Any], str, dict[str, Any]]] = []
        self._numbers = 0

    @property
    def is_full(self) -> bool:
        return self._numbers > MAX_STATED_NUMBERS

    def own_keys(self, name: str, spec: dict[str, Any]) -> dict[str, Any]:
        """A node with all but its links resolved. If it does not name its elements, a file's labels do."""
        spec = dict(spec)
        if Reference not in map(type, spec.values()):
            return spec
        if type(spec.get("elements")) is Reference:
            with _about(name, "elements"):
                table, columns = self._table(spec["elements"])
                if len(columns) != 1:
                    raise DataError("say which column holds the names, as {file: ..., column: ...}.")
                spec["elements"] = table.texts(columns[0])
        referring = {key: spec[key] for key in _OWN_KEYS if type(spec.get(key)) is Reference}
        axis, matrices = _axis(spec), {}
        for key, given in referring.items():
            with _about(name, key):
                if "kernel" not in given:
                    wanted = Wanted("vector", axis) if key in _VECTOR_KEYS else Wanted("square", axis, axis)
                    matrices[key] = _over_elements(self._matrix(given, wanted), key, axis.names)
                elif type(inputs := given["kernel"]["inputs"]) is Reference:
                    matrices[key] = self._matrix(inputs, Wanted("points", axis))
                else:
                    axis = Axis(axis.names, axis.size or len(inputs))
                    continue
            labels = matrices[key].rows
            is_naming = labels and len(labels) > 1 and not is_counting(labels)
            if labels and "kernel" in given and len(set(labels)) < len(labels):
                is_naming = False  # a site may be listed twice
            axis = Axis(axis.names or (labels if is_naming else None), axis.size or len(matrices[key].values))
        if "elements" not in spec and axis.names:
            # The order is that of the first file with these labels, even if there they seemed only to count.
            spec["elements"] = list(next(m.rows or () for m in matrices.values() if same_names(m.rows, axis.names)))
        self._counted[name] = next((m.rows for m in matrices.values() if is_counting(m.rows)), None)
        axis = Axis(_axis(spec).names, axis.size)
        for key, given in referring.items():
            with _about(name, key):
                if "kernel" in given:
                    spec[key] = self._put_off(name, key, (spec, key), given["kernel"], (axis, axis), matrices.get(key))
                else:
                    names = self._order(name, axis, matrices[key])
                    spec[key] = _flat(matrices[key].ordered(names, names))
        return spec

    def links(self, name: str, spec: dict[str, Any], specs: Mapping[str, Mapping[str, Any]]) -> None:
        """Resolve a node's blocks, once every node has its elements."""
        for key in _LINK_KEYS:
            if Reference not in map(type, spec.get(key, {}).values()):
                continue
            spec[key] = blocks = dict(spec[key])
            for parent, given in blocks.items():
                if type(given) is not Reference:
                    continue
                own, above = axes = _axis(spec), _axis(specs.get(parent, {}))
                with _about(name, subject := f"{key} for {parent!r}"):
                    if "kernel" in given:
                        blocks[parent] = self._put_off(name, subject, (blocks, parent), given["kernel"], axes)
                    else:
                        matrix = self._matrix(given, Wanted("block", own, above))
                        rows, columns = self._order(name, own, matrix), self._order(parent, above, matrix)
                        blocks[parent] = _flat(_block(matrix, rows, columns))

    def readings(self, name: str, given: Reference, spec: Mapping[str, Any], size: int | None) -> Any:
        """A column of values for a node's elements, or a row for each member of a sample."""
        axis = Axis(_axis(spec).names, size)
        with _about(name, "data"):
            wanted = Wanted("members", Axis(None, spec["sample"]), axis) if "sample" in spec else Wanted("vector", axis)
            matrix = self._matrix(given, wanted, complete=False)
            names = self._order(name, axis, matrix)
            values = matrix.ordered(None, names) if "sample" in spec else _block(matrix, names, None)
        readings = np.where(np.isnan(values), np.array(None), values)
        return (readings if "sample" in spec else readings.ravel()).tolist()

    def work_out_kernels(self) -> Iterator[ModelError]:
        for name, key, holder, place, settings in self._kernels:
            try:
                with _about(name, key):
                    holder[place] = kernel(**settings)
            except ModelError as fault:
                yield fault
        self._kernels = []

    def _order(self, name: str, axis: Axis, matrix: Matrix) -> Labels:
        """The names to put a file's numbers in the order of."""
        counted = self._counted.get(name)
        is_alike = same_names(counted, matrix.rows) or same_names(counted, matrix.columns)
        return axis.names or (counted if is_alike else None)

    def _put_off(
        self,
        name: str,
        key: str,
        home: tuple[dict[str, Any], str],
        given: Mapping[str, Any],
        axes: tuple[Axis, Axis],
        inputs: Matrix | None = None,
    ) -> Floats:
        """Note a kernel, and give what stands for it. `inputs` are its points, if they have been read."""
        if key.startswith(_LINK_KEYS) and "others" not in given and np.any(given.get("nugget", 0)):
            raise DataError("a nugget is not shared between nodes. Give the parent's points as `others`.")
        settings, (own, above) = dict(given), axes
        if type(given.get("nugget")) is Reference:
            nuggets = self._matrix(given["nugget"], Wanted("vector", own))
            settings["nugget"] = _flat(_block(nuggets, self._order(name, own, nuggets), None))
        if type(given["inputs"]) is Reference:
            inputs = inputs or self._matrix(given["inputs"], Wanted("points", own))
            self._check_lengths(inputs, given)
            names = self._order(name, own, inputs)
            if "others" not in given and own != above:
                # One set of points serves both nodes, and may be labelled for either or for each.
                theirs = replace(
                    inputs, rows=inputs.rows or self._matrix(given["inputs"], Wanted("points", above)).rows
                )
                if same_names(theirs.rows, above.names):
                    settings["others"] = theirs.ordered(above.names, None)
                    inputs, names = theirs, names if same_names(theirs.rows, names) else above.names
            settings["inputs"] = inputs.ordered(names, None)
        if type(given.get("others")) is Reference:
            others = self._matrix(given["others"], Wanted("points", above))
            self._check_lengths(others, given)
            columns = inputs.columns if inputs and same_names(inputs.columns, others.columns) else None
            settings["others"] = others.ordered(above.names, columns)
        shape = len(settings["inputs"]), len(settings.get("others", settings["inputs"]))
        self._numbers += shape[0] * shape[1]
        check_numbers(self._numbers, name)
        self._kernels.append((name, key, *home, settings))
        return np.broadcast_to(0.0, shape)

    def _check_lengths(self, points: Matrix, given: Mapping[str, Any]) -> None:
        """A list of lengths goes by position, so wherever it is used its columns must be in the same order."""
        lengths = given.get("length")
        if points.columns and isinstance(lengths, list) and len(set(lengths)) > 1:
            order = list(map(folded, points.columns))
            first = self._measured.setdefault((*lengths, *sorted(order)), points)
            if list(map(folded, columns := first.columns or ())) != order:
                raise DataError(
                    f"the same lengths are given for {listing(columns)} in {first.name}, and for "
                    f"{listing(points.columns)} in {points.name}. Take both in one order, as "
                    f"{{file: ..., columns: [{', '.join(columns)}]}}."
                )

    def _table(self, given: Reference) -> tuple[Table, list[int]]:
        names = _column_names(given)
        if (key := (given["file"], *names)) not in self._tables:
            # Only the latest is kept, as a table holds all of its file's text.
            self._tables = {key: open_table(self.folder.find(given["file"]), named_columns(names))}
        table = self._tables[key]
        return table, [table.find(name) for name in names or table.header]

    def _matrix(self, given: Reference, wanted: Wanted, *, complete: bool = True) -> Matrix:
        key = (given["file"], wanted, complete, *_column_names(given))
        if key not in self._matrices:
            if _column_names(given):
                table, columns = self._table(given)
                check_numbers(self._numbers + len(table) * len(columns))
                self._matrices[key] = matrix_of_columns(table, columns, wanted, complete=complete)
            else:
                self._matrices[key] = read_matrix(self.folder.find(given["file"]), wanted, complete=complete)
            self._numbers += self._matrices[key].values.size
        return self._matrices[key]


def _column_names(given: Reference) -> list[str]:
    if "column" in given and "columns" in given:
        raise DataError("give either column or columns.")
    return [given["column"]] if "column" in given else list(given.get("columns", ()))


def _axis(spec: Mapping[str, Any]) -> Axis:
    """A node's elements, as far as its own keys have told them."""
    if isinstance(names := spec.get("elements"), list | tuple):
        return Axis(tuple(names), len(names))
    return Axis(None, next((len(spec[key]) for key in _OWN_KEYS if isinstance(spec.get(key), list | np.ndarray)), None))


def _over_elements(matrix: Matrix, key: str, names: Labels) -> Matrix:
    """A vector as a column; or a square matrix, with labels on both sides if it has them on either."""
    rows, columns = matrix.rows, matrix.columns
    if key in _VECTOR_KEYS or 1 in matrix.values.shape:
        is_cut = matrix.values.size > 1 and not is_counting(rows) and {*(rows or ())} & {*(columns or ())}
        if key in _SQUARE_KEYS and is_cut and not is_counting(columns):
            raise DataError(
                f"{matrix.name} is labelled like a square matrix, but has only one row or column. Give it in full."
            )
        return replace(matrix.upright, columns=None)
    if rows and columns and not same_names(rows, columns):
        if is_counting(rows) and not same_names(rows, names):
            rows = None
        elif is_counting(columns):
            columns = None
    return replace(matrix, rows=rows or columns, columns=columns or rows)


def _block(matrix: Matrix, rows: Labels, columns: Labels) -> Any:
    """A single row or column may be either way up, as a flat list may."""
    if 1 not in matrix.values.shape:
        return matrix.ordered(rows, columns)
    return matrix.upright.ordered(next((names for names in (rows, columns) if names and len(names) > 1), None), None)


def _flat(values: Any) -> Any:
    return values.ravel() if 1 in values.shape else values


@contextmanager
def _about(name: str, key: str) -> Iterator[None]:
    try:
        yield
    except (DiagramError, OSError) as fault:
        opening = f"Node {name!r}: " if name else ""
        raise ModelError(f"{opening}{key}: {fault}", name, key.split()[0]) from None
