"""The command line: it parses arguments and prints.

Commands import the rest of the package only when they run, so that `--help` need not wait for NumPy.
"""

import io
import sys
from typing import Any

import click

from bldiagram.cli.examples import example
from bldiagram.cli.models import check, convert, schema
from bldiagram.cli.pictures import draw, report
from bldiagram.cli.results import adjust, design
from bldiagram.errors import DiagramError


class _Commands(click.Group):
    """Bad input ends in a message and status 1."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        except MemoryError:
            message = "There is not enough memory for this model. Use fewer or smaller nodes, or a larger machine."
        except DiagramError as error:
            message = str(error)
        from bldiagram.files.text import harmless

        lines = [harmless(line) for line in message.split("\n")]
        raise click.ClickException(lines[0] if len(lines) == 1 else "\n".join(["there are several faults.", *lines]))


@click.group(
    cls=_Commands,
    commands=[check, adjust, draw, report, design, convert, example, schema],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(package_name="bldiagram")
def main() -> None:
    """Bayes linear influence diagrams: adjust beliefs by data, and see what the evidence resolved.

    A MODEL is a .yaml or .json file of ours, a Gaussian network in pgmpy's JSON, or pyAgrum's .sem text. For one to
    start from, run: bldiagram example glucose
    """
