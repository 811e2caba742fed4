"""Many cases at once: a row of data in, and a row of adjusted means and sds out."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Protocol, cast

import numpy as np
import pandas as pd

from bldiagram.engine.arrays import Floats, Ints
from bldiagram.engine.cases import Outcomes, adjust_cases
from bldiagram.errors import DataError, DiagramError
from bldiagram.model.snapshot import Snapshot

Progress = Callable[[int, int], None]

MOST_RESULTS = 1_000_000_000  # numbers in one table: 8 GB
_PATIENCE = 1.0  # seconds before a progress bar appears


class Cases(Protocol):
    """A table whose columns have been matched to elements."""

    @property
    def elements(self) -> Ints: ...
    @property
    def values(self) -> Floats: ...
    @property
    def ids(self) -> "pd.Series[Any] | None": ...
    @property
    def index(self) -> "pd.Index[Any] | None": ...
    def describe(self, row: int) -> str: ...


Reader = Callable[[Any, Snapshot], Cases]


def adjust_many(
    model: Snapshot, table: Any, read: Reader, nodes: list[str] | None, progress: Progress | None
) -> pd.DataFrame:
    if progress is not None and not callable(progress):
        raise DiagramError(
            "progress must be a function of the rows done and their total. Without one, a terminal gets a bar."
        )
    if not hasattr(table, "map_partitions"):
        return _adjust_table(table, model, read, nodes, progress)
    # Dask runs the same job on each partition, and is told its columns by a run on none of the rows.
    job = partial(_adjust_table, model=model, read=read, nodes=nodes, progress=_unreported)
    return cast(pd.DataFrame, table.map_partitions(job, meta=job(table._meta)))


def _unreported(done: int, total: int) -> None:
    """Dask shows its own progress."""


def _adjust_table(
    source: Any, model: Snapshot, read: Reader, nodes: list[str] | None, progress: Progress | None
) -> pd.DataFrame:
    cases = read(source, model)
    readings, values = cases.elements, cases.values
    names = model.names if nodes is None else list(dict.fromkeys(nodes))
    if model.index.keys() >= set(names):
        wanted = model.network.elements(model.nodes(names))
    else:
        wanted = np.concatenate([model.locate(name) for name in names])
    if 2 * len(wanted) * len(values) > MOST_RESULTS:
        raise DiagramError(
            f"Results for {len(wanted):,} elements in {len(values):,} cases would take over 8 GB. Name the nodes that "
            "you need, or pass a Dask DataFrame."
        )
    # Filled in place, in the layout that pandas keeps, so that nothing is copied.
    table = np.empty((2 * len(wanted) + 1, len(values)))
    out = Outcomes(table[:-1:2], table[1::2], table[-1], np.zeros(len(values), np.int64), np.zeros(len(values)))
    if len(values):
        with model.in_words(), _reporting(progress, len(values)) as advance, np.errstate(all="ignore"):
            adjust_cases(model.solver, readings, values, wanted, out, advance)
    if len(broken := np.flatnonzero((out.strain > 1) | ~np.isfinite(out.discrepancy))):
        _refuse(model, readings, values[broken[0]], cases.describe(int(broken[0])), len(broken) - 1)
    columns = [f"{label} {kind}" for label in model.labels(wanted) for kind in ("mean", "sd")]
    frame = pd.DataFrame(table.T, columns=[*columns, "discrepancy"], index=cases.index, copy=False)
    frame["expected"] = out.rank
    if cases.ids is not None:
        if cases.ids.name in frame:
            raise DataError(f"The id column {cases.ids.name!r} has the name of a column of results. Rename it.")
        frame.insert(0, cases.ids.name, cases.ids.array)
    return frame


def _refuse(model: Snapshot, readings: Ints, row: Floats, where: str, others: int) -> None:
    values = np.full(len(model.network.owner), np.nan)
    values[readings] = row
    cause = "The data break a relation that the model holds for certain."
    try:
        with model.in_words():
            model.solver.adjust(values, remember=False)
    except DiagramError as error:
        cause = str(error)
    raise DataError(f"{where}: {cause}" + (f" {others:,} later rows are at fault too." if others else ""))


@contextmanager
def _reporting(progress: Progress | None, total: int) -> Iterator[Callable[[int], None]]:
    done, started = 0, time.monotonic()
    bar: Any = None
    with ExitStack() as stack:

        def advance(count: int) -> None:
            nonlocal done, bar
            done += count
            if progress:
                progress(done, total)
            elif bar:
                bar.update(bar.task_ids[0], completed=done)
            elif done < total and time.monotonic() - started > _PATIENCE and sys.stderr and sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import Progress as Bar

                bar = stack.enter_context(Bar(console=Console(stderr=True), transient=True))
                bar.add_task("Adjusting cases", total=total, completed=done)

        yield advance
