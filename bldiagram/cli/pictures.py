"""The commands that write pictures: draw and report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from bldiagram.cli.arguments import (
    Decorator,
    Job,
    check_suffix,
    emit,
    names_option,
    output_option,
    with_job,
    with_options,
)
from bldiagram.model import drawing

if TYPE_CHECKING:
    from bldiagram.render.picture import Picture


def _choice(flag: str, kinds: Any, help: str) -> Decorator:
    return click.option(flag, type=click.Choice(get_args(kinds)), help=help)


def _switch(name: str, help: str) -> Decorator:
    return click.option(f"--{name}/--no-{name}", default=None, help=help)


_drawing_options = with_options(
    [
        _choice("--view", drawing.View, "Shade each node by its parents, or by the stages of the evidence."),
        _choice("--centre", drawing.Centre, "Make the diagnostic wedges equal, or put each under its sector."),
        _choice("--ring", drawing.Ring, "Shade by the node's resolution, or by the mean of its elements'."),
        click.option("--baseline", metavar="STAGE", help="Make each ring what this stage left: its name, or first."),
        _choice("--direction", drawing.Direction, "The way that the arcs run."),
        click.option("--wrap", type=click.IntRange(min=0), metavar="N", help="Layers to a row; 0 keeps one row."),
        names_option("--nodes", help="Draw these nodes only."),
        click.option("--around", metavar="NAME", help="Draw the nodes near this one."),
        click.option("--radius", type=click.IntRange(min=0), metavar="N", help="How many arcs from --around."),
        _switch("numbers", "Show means and standard deviations."),
        _switch("arc-boxes", "Show the flows on each arc."),
        _switch("path-correlations", "Show the path correlations."),
        _switch("legend", "Show the legend."),
        _choice("--theme", drawing.ThemeName, "Colour, or greys for print."),
        click.option("--title", metavar="TEXT", help="A heading in place of the model's; '' leaves it out."),
    ]
)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


@click.command()
@with_job
@output_option("A .svg, .png, .pdf or .dot file, or - to print SVG. By default, a new .svg named after the model.")
@_drawing_options
@click.option("--wheel", metavar="NAME", help="Plot this node's canonical wheel, in place of the diagram.")
@click.option("--trajectory", metavar="NAME", help="Plot this node's expectation after each stage.")
@click.option("--intervals", is_flag=True, help="Plot prior against adjusted intervals, of --nodes or all unobserved.")
@click.option("--element", metavar="NAME", help="With --intervals, the one element of each node to plot.")
def draw(job: Job, output: Path | None, **options: Any) -> None:
    """Draw the shaded influence diagram, or another plot."""
    plots = {key: name for key in ("wheel", "trajectory", "intervals") if (name := options.pop(key))}
    options = _given(options)
    if len(plots) > 1:
        raise click.UsageError("Give only one of --wheel, --trajectory and --intervals.")
    allowed = set((drawing.PlotOptions if plots else drawing.DrawingOptions).__optional_keys__)
    for key in sorted(options.keys() - allowed - ({"nodes", "element"} if "intervals" in plots else set())):
        raise click.UsageError(f"--{key.replace('_', '-')} does not apply to the {next(iter(plots), 'diagram')}.")
    if output == Path("-"):
        emit(_picture(job, plots, options).svg)
        return
    check_suffix(output, ".svg", ".png", ".pdf", *([] if plots else [".dot"]))
    path = job.output_beside(output, "".join(f"-{plot}" for plot in plots) + ".svg")
    _picture(job, plots, options).save(path)
    _say_where(path, output)


def _picture(job: Job, plots: dict[str, Any], options: dict[str, Any]) -> "Picture":
    if not plots:
        return (job.diagram if job.document.store.unstated else job.analysis()).draw(**options)
    if "wheel" in plots:
        return job.analysis().wheel(plots["wheel"], **options)
    if "trajectory" in plots:
        return job.analysis().trajectory(plots["trajectory"], **options)
    element = options.pop("element", None)
    named = any(element in own for own in job.document.store.elements.values())
    element = int(element) if element and element.isdecimal() and not named else element
    return job.analysis().intervals(options.pop("nodes", None), element, **options)


@click.command()
@with_job
@output_option("The .html file. By default, a new one named after the model.")
@_drawing_options
def report(job: Job, output: Path | None, **options: Any) -> None:
    """Write one HTML page to explore the analysis in."""
    check_suffix(output, ".html", ".htm")
    path = job.output_beside(output, ".html")
    job.analysis().report(**_given(options)).save(path)
    _say_where(path, output)


def _say_where(path: Path, named: Path | None) -> None:
    if named is None:
        click.echo(f"Wrote {click.format_filename(path)}", err=True)
