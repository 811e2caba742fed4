"""The command that copies out a bundled model."""

import re
from pathlib import Path

import click

from bldiagram.cli.arguments import FILE, emit
from bldiagram.errors import DiagramError, listing, suggestion
from bldiagram.output import write_whole

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the models inside the package. In a checkout they lie beside it.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"
_TITLE = re.compile(r'^(?:title: *|""")"?(.+?)"*$', re.M)


def _examples() -> dict[str, list[Path]]:
    """Each one's model file or script, or both."""
    examples: dict[str, list[Path]] = {}
    for path in sorted(MODELS.iterdir()):
        if path.suffix in (".yaml", ".py") and not path.name.startswith("_"):
            examples.setdefault(path.stem, []).append(path)
    return examples


def _with_companions(paths: list[Path]) -> list[Path]:
    """These files, and those that they name or import, and so on."""
    found, others = list(paths), sorted(path for path in MODELS.rglob("*") if path.is_file())
    for path in found:
        text = path.read_text(encoding="utf-8") if path.suffix in (".yaml", ".py") else ""
        words = {
            *re.findall(r"[\w.-]*\w", text),
            *(f"{name}.py" for name in re.findall(r"(?:from|import) (\w+)", text)),
        }
        found += [other for other in others if other.name in words and other not in found]
    return found


@click.command()
@click.argument("name", required=False)
@click.option("-o", "--output", type=FILE, default=".", metavar="FOLDER", help="Where to put it, if not here.")
@click.option("--force", is_flag=True, help="Replace files that are there already.")
def example(name: str | None, output: Path, force: bool) -> None:
    """Copy out a bundled model with its data, or list them all."""
    examples = _examples()
    if name is None:
        width = max(map(len, examples))
        for own, paths in examples.items():
            title = _TITLE.search(paths[-1].read_text(encoding="utf-8"))
            emit(f"{own:{width}}  {title[1] if title else ''}".rstrip())
        return
    if (stem := name.removesuffix(".yaml").removesuffix(".py")) not in examples:
        hint = suggestion(stem, examples) or f" There are {listing(examples, len(examples))}."
        raise DiagramError(f"There is no example named {name!r}.{hint}")
    if output.suffix in (".yaml", ".yml", ".json", ".py") and not output.is_dir():
        raise click.BadParameter("this takes a folder, as an example may be several files.", param_hint="'-o'")
    copies = {output / path.relative_to(MODELS): path.read_bytes() for path in _with_companions(examples[stem])}
    for path, content in copies.items():
        if not force and path.exists() and path.read_bytes() != content:
            raise DiagramError(f"{path} exists already, and differs. Give another folder with -o, or pass --force.")
    for path, content in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
        emit(f"Wrote {click.format_filename(path)}")
