"""The commands that help in writing a model: check, convert and schema."""

import json
from pathlib import Path

import click

from bldiagram.cli.arguments import Job, check_suffix, emit, names_option, output_option, with_job
from bldiagram.errors import DataError, DiagramError, listing

_MOST_PRINTED = 200


@click.command()
@with_job
@click.option("--covariances", is_flag=True, help="Print the prior means and covariances that the graph implies.")
@names_option("--nodes", help="Print them for these nodes or elements only.")
def check(job: Job, covariances: bool, nodes: list[str] | None) -> None:
    """Check a model and its data, and list the model's faults together."""
    from bldiagram.files.sources import read_bytes
    from bldiagram.files.text import harmless, moments_text, summary_text

    job.is_check = True
    store = job.document.store
    opening = f"{harmless(str(job.model))} has {summary_text(store)}"
    if store.unstated and not (covariances or nodes):
        waiting = [name for name in store.unstated if name not in store.drafts]
        unchecked = ""
        if job.data is not None:
            read_bytes(job.data, DataError)
            unchecked = " Until they are stated, the data cannot be checked."
        emit(f"{opening}. Its structure is sound, but beliefs are still missing for {listing(waiting)}.{unchecked}")
        return
    has_data, prior = job.analysis().has_data, job.diagram.adjust({}, {}).beliefs
    parts = [f"{opening}. Its beliefs are coherent{', and the data can be used' * has_data}."]
    if covariances or nodes:
        if nodes is None and sum(store.sizes) > _MOST_PRINTED:
            raise DiagramError(f"The model has over {_MOST_PRINTED} elements. Say which to print with --nodes.")
        joint = prior.joint(nodes or store.names)
        assert joint.mean is not None  # there is no planned stage
        parts.append(moments_text(joint.elements, joint.mean, joint.var))
    emit("\n\n".join(parts))


@click.command()
@with_job
@output_option("A .yaml or .json file. By default, YAML is printed.")
@click.option("--force", is_flag=True, help="Let the output replace an input.")
def convert(job: Job, output: Path | None, force: bool) -> None:
    """Write any model in our format, with every node written out."""
    check_suffix(output, ".yaml", ".yml", ".json")
    if not force:
        job.protect(output)
    if output is not None:
        job.diagram.save(output)
        return
    from bldiagram.files.yaml_text import dump

    click.echo(dump(job.diagram.to_dict()).encode(), nl=False)  # UTF-8, whatever the terminal's encoding


@click.command()
@output_option("A .json file. By default, the schema is printed.")
def schema(output: Path | None) -> None:
    """Give the JSON Schema of model files, for editors."""
    from bldiagram.files.schema import json_schema

    check_suffix(output, ".json")
    emit(json.dumps(json_schema(), indent=2), output)
