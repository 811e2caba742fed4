"""The commands that print or write results: adjust and design."""

from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bldiagram.cli.arguments import FILE, Job, check_suffix, emit, names_option, output_option, pairs_option, with_job

if TYPE_CHECKING:
    import pandas as pd

    from bldiagram.analysis import Analysis
    from bldiagram.methods.design import Design

_TABLES = (".csv", ".tsv", ".xlsx")
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, with every digit.")
_output_option = output_option("Write a .json, .csv, .tsv or .xlsx file.")


def _form(output: Path | None, as_json: bool) -> str:
    suffix = check_suffix(output, ".json", *([] if as_json else _TABLES))
    return "table" if suffix in _TABLES else "json" if suffix or as_json else "text"


def _emit_json(content: Any, output: Path | None) -> None:
    from pydantic_core import to_json

    emit(to_json(content, ensure_ascii=True, inf_nan_mode="null").decode(), output)


def _emit_frame(frame: "pd.DataFrame", form: str, output: Path | None) -> None:
    from bldiagram.files.frames import write_table
    from bldiagram.files.text import columns_text

    if form == "table" and output is not None:
        write_table(frame, output)
        return
    columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items()]
    header = list(map(str, frame.columns))
    if form == "json":
        _emit_json([dict(zip(header, row, strict=True)) for row in zip(*columns, strict=True)], output)
    else:
        emit(columns_text(header, columns))


@click.command()
@with_job
@names_option("--nodes", help="Give results for these nodes only.")
@click.option("--table", type=click.Choice(["elements", "steps", "arcs"]), help="Give this tidy table.")
@click.option("--cases", type=FILE, metavar="FILE", help="Adjust by each row of this table on its own.")
@click.option("--id", "id_column", metavar="COLUMN", help="The column of --cases to carry through.")
@_json_option
@_output_option
def adjust(
    job: Job,
    nodes: list[str] | None,
    table: str | None,
    cases: Path | None,
    id_column: str | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Adjust beliefs by data, and give the results and warnings."""
    form = _form(output, as_json)
    if cases is None and id_column is not None:
        raise click.UsageError("--id goes only with --cases.")
    if cases is not None and (job.data or job.observe or job.stages or table):
        raise click.UsageError("--cases cannot go with --data, --observe, --stage or --table.")
    job.protect(output, cases)
    if cases is not None:
        _emit_frame(job.cases(cases, id_column, nodes), form, output)
        return
    analysis = job.analysis()
    chosen = {name: analysis[name] for name in nodes or ()}
    if table or form == "table":
        _emit_frame(_tidy(analysis, table or "elements", nodes), form, output)
    elif form == "json":
        from bldiagram.model.plain import without_collection

        with without_collection():
            content = analysis.to_dict()
            _emit_json(content | {"nodes": {name: content["nodes"][name] for name in chosen or analysis}}, output)
    else:
        from bldiagram.files.text import analysis_text

        emit(analysis_text(analysis, nodes=nodes))


def _tidy(analysis: "Analysis", kind: str, nodes: list[str] | None) -> "pd.DataFrame":
    from bldiagram.files.frames import to_frame

    frame = to_frame(analysis, kind)
    return frame if nodes is None else frame[frame["child" if kind == "arcs" else "node"].isin(nodes)]


@click.command()
@with_job
@names_option("--target", required=True, help="The nodes or elements to learn about.")
@names_option("--candidates", help="What could be observed. By default, every other node without data.")
@click.option("--count", type=click.IntRange(min=0), metavar="N", help="Choose up to this many, one after another.")
@click.option("--budget", type=click.FloatRange(min=0), metavar="AMOUNT", help="Choose a set that costs at most this.")
@pairs_option("--cost", "costs", metavar="NAME=3", parse=float, help="A candidate's cost, if it is not 1.")
@click.option("--by-element", is_flag=True, help="Measure by the mean of the elements' resolutions.")
@_json_option
@_output_option
def design(
    job: Job, target: list[str], candidates: list[str] | None, as_json: bool, output: Path | None, **limits: Any
) -> None:
    """Rank what could be observed next by what it would resolve."""
    form = _form(output, as_json)
    job.protect(output)
    result = job.analysis().design(target, candidates, **limits)
    if form == "json":
        _emit_json(result.to_dict(), output)
    elif form == "table":
        import pandas as pd

        lists = {"ranking": result.ranking, "chosen": result.chosen}
        rows = [(kind, *astuple(choice)) for kind, choices in lists.items() for choice in choices]
        _emit_frame(pd.DataFrame(rows, columns=["list", "name", "resolution", "total", "cost"]), form, output)
    else:
        emit(_design_text(result, target, was_asked=limits["count"] is not None or limits["budget"] is not None))


def _design_text(result: "Design", target: list[str], *, was_asked: bool) -> str:
    from bldiagram.errors import listing
    from bldiagram.files.text import table_text
    from bldiagram.model.wording import percent

    parts = [f"Data and plans resolve {percent(result.resolution)} of {listing(target)} already."]
    for heading, choices in (("Each on its own:", result.ranking), ("Chosen, one after another:", result.chosen)):
        rows = [(choice.name, percent(choice.resolution), percent(choice.total), choice.cost) for choice in choices]
        if rows:
            parts.append(f"{heading}\n{table_text(['candidate', 'adds', 'total', 'cost'], rows)}")
    if not result.ranking:
        parts.append("There is nothing else to observe.")
    elif was_asked and not result.chosen:
        parts.append("Nothing within the limits would add anything.")
    return "\n\n".join(parts)
