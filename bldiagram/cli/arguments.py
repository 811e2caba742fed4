"""The arguments that several commands share, and the model and data that they come to."""

import csv
import functools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bldiagram.errors import DataError, DiagramError

if TYPE_CHECKING:
    import pandas as pd

    from bldiagram.analysis import Analysis
    from bldiagram.diagram import Diagram
    from bldiagram.files.documents import Document

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

# A file that cannot be read is bad input, with status 1, and not a wrong call.
FILE = click.Path(path_type=Path, readable=False)


def split_names(given: Iterable[str]) -> list[str]:
    """Lists with commas between names. A name that holds a comma goes in double quotes."""
    try:
        names = [name.strip() for row in csv.reader(given, skipinitialspace=True) for name in row]
    except csv.Error as fault:
        raise click.BadParameter(f"this is not a list of names ({fault}).") from None
    if not names or "" in names:
        raise click.BadParameter("a name is empty.")
    return names


def names_option(*flags: str, help: str, required: bool = False) -> Decorator:
    def parsed(context: click.Context, option: click.Parameter, given: Sequence[str]) -> list[str] | None:
        return split_names(given) if given else None

    return click.option(*flags, metavar="A,B", multiple=True, required=required, callback=parsed, help=help)


def pairs_option(*flags: str, metavar: str, parse: Callable[[str], Any], help: str) -> Decorator:
    """NAME=VALUE, as often as is needed."""

    def parsed(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, Any]:
        pairs = {}
        for item in given:
            name, _, value = (part.strip() for part in item.rpartition("="))
            if name in pairs:
                raise click.BadParameter(f"{name!r} is given twice.")
            try:
                pairs[name] = parse(value)
            except ValueError:
                name = ""
            if not name:
                raise click.BadParameter(f"{item!r} is not of the form {metavar}.")
        return pairs

    return click.option(*flags, metavar=metavar, multiple=True, callback=parsed, help=help)


def _values(text: str) -> Any:
    from bldiagram.files.cells import is_missing
    from bldiagram.files.yaml_text import LEADING_ZERO, split_number

    items = text.strip("[]").split(",")
    if any(map(LEADING_ZERO.match, items[1:])):
        raise click.BadParameter(split_number(text))
    values = [None if is_missing(item) else float(item) for item in items]
    return values[0] if len(values) == 1 else values


def output_option(help: str) -> Decorator:
    return click.option("-o", "--output", type=FILE, metavar="FILE", help=help)


@dataclass
class Job:
    """A model, with what the call says of its data."""

    model: Path
    data: Path | None
    observe: dict[str, Any]
    no_data: bool
    ignore: list[str] | None
    stages: dict[str, list[str]]
    allow_outside: bool
    is_check: bool = field(default=False, init=False)

    @functools.cached_property
    def document(self) -> "Document":
        from bldiagram.files.documents import read

        check_data = self.is_check and self.data is None and not self.no_data and not self.ignore
        return read(self.model, allow_outside=self.allow_outside, check_data=check_data, thorough=self.is_check)

    @functools.cached_property
    def diagram(self) -> "Diagram":
        """With the data and stages of the call in place of its own."""
        from bldiagram.diagram import Diagram
        from bldiagram.files.data import read_data_table
        from bldiagram.files.names import Names
        from bldiagram.files.overlays import overlaid, without
        from bldiagram.files.tables import NESTED_FORMATS

        diagram, ignore = Diagram._from_document(self.document), self.ignore or []
        if self.data is not None:
            diagram.data, stages = read_data_table(self.data, diagram._model, ignore, strict=True)
            diagram.stages = stages or diagram.stages
        elif ignore:
            Names(diagram._model, ignore, strict=True).check_ignored(diagram.data)
        if self.no_data:
            diagram.data = {}
        elif ignore and (self.data is None or self.data.suffix.lower() in NESTED_FORMATS):
            diagram.data = without(diagram._model, diagram.data, ignore)
        if self.observe:
            diagram.data = overlaid(diagram._model, diagram.data, self.observe)
        diagram.stages = self.stages or diagram.stages
        return diagram

    def analysis(self) -> "Analysis":
        """What is not the model file's own is passed in, so that its faults are not placed in that file."""
        diagram, own = self.diagram, self.document
        if diagram.stages is own.stages:
            return diagram.adjust(None if diagram.data is own.data else diagram.data)
        try:
            return diagram.adjust(diagram.data, diagram.stages)
        except DataError as error:
            if diagram.data is own.data and error.stage is None and error.node in own.data:
                raise own.located(error) from None
            raise

    def cases(self, table: Path, id_column: str | None, nodes: list[str] | None) -> "pd.DataFrame":
        from bldiagram.files.data import read_cases
        from bldiagram.methods.many import adjust_many
        from bldiagram.model.snapshot import Snapshot

        read = functools.partial(read_cases, id=id_column, ignore=self.ignore or (), strict=True)
        return adjust_many(Snapshot(self.document.store), table, read, nodes, None)

    def protect(self, output: Path | None, *others: Path | None) -> None:
        """Refuse to write over a file that the command reads."""
        if output is not None and output.is_file():
            for path in (self.model, self.data, *others, *self.document.inputs):
                if path is not None and path.exists() and os.path.samefile(path, output):
                    raise DiagramError(f"{output} is one of the inputs, and would be lost. Give another name after -o.")

    def output_beside(self, output: Path | None, suffix: str) -> Path:
        """The file that was named; or else a new one, named after the model, in the current folder."""
        path = output or Path(self.model.stem + suffix)
        if output is None and os.path.lexists(path):
            raise DiagramError(f"{path} exists already. To replace it, name it: -o {path}")
        self.protect(path)
        return path


_JOB_OPTIONS: list[Decorator] = [
    click.argument("model", type=FILE),
    click.option(
        "--data", type=FILE, metavar="FILE", help="A table, YAML or JSON file of data, in place of the model's."
    ),
    pairs_option("--observe", metavar="NAME=1,2", parse=_values, help="Add or replace a value. NA is a missing one."),
    click.option("--no-data", is_flag=True, help="Leave out the model's own data."),
    names_option("--ignore", help="Columns or names in the data to set aside."),
    pairs_option(
        "--stage",
        "stages",
        metavar="NAME=A,B",
        parse=lambda text: split_names([text]),
        help="The nodes of a stage. Give each stage in turn, in place of the model's.",
    ),
    click.option("--allow-outside", is_flag=True, help="Let the model name files outside its own folder."),
]


def with_job(command: Command) -> Command:
    """Give a command the model and data arguments, gathered in its first parameter."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        job = Job(**{own.name: given.pop(own.name) for own in fields(Job) if own.init})
        if job.data is not None and job.no_data:
            raise click.UsageError("--data cannot go with --no-data.")
        command(job, **given)

    return with_options(_JOB_OPTIONS)(run)


def with_options(options: Sequence[Decorator]) -> Decorator:
    return lambda command: functools.reduce(lambda result, option: option(result), reversed(options), command)


def check_suffix(output: Path | None, *suffixes: str) -> str:
    """Checked before any work is done. Empty if there is no output file."""
    suffix = "" if output is None else output.suffix.lower()
    if output is not None and suffix not in suffixes:
        endings = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))
        raise click.BadParameter(f"the name {str(output)!r} must end in {endings}.", param_hint="'-o'")
    return suffix


def emit(text: str, output: Path | None = None) -> None:
    """Print text, or write it."""
    from bldiagram.output import write_whole

    if output is None:
        click.echo(text)
    else:
        write_whole(output, text + "\n")
