"""The schema of a model file, for YAML and JSON alike.

Nodes are typed dictionaries, so that validation hands over the very specs that the model is built from. They are
generic in what may stand for a number, as inside a repeat a column may.
"""

from functools import cache
from typing import Annotated, Any, Generic, Literal, Required, TypeAlias, TypeVar

from pydantic import AfterValidator, ConfigDict, Field, Strict, TypeAdapter, ValidationInfo, with_config
from typing_extensions import TypedDict

from bldiagram.files.yaml_text import Keys
from bldiagram.model.drawing import DrawingOptions
from bldiagram.model.kernels import Kind

FORMAT_VERSION = 1

N = TypeVar("N")
closed = with_config(ConfigDict(extra="forbid", coerce_numbers_to_str=True))


class Reference(dict[str, Any]):
    """A table or a kernel, which is yet to be turned into numbers."""


def _noted(reference: Any, info: ValidationInfo[list[Reference]]) -> Reference:
    """The context collects references, so that a model without any need not be searched for them."""
    info.context.append(Reference(reference))
    return info.context[-1]


Number = Annotated[float, Strict()]
Count = Annotated[int, Strict()]
Column = Annotated[str, Strict(), Field(pattern=r"^<[^<>]+>$", description="A column of the repeat, such as <x>.")]
Row = Annotated[list[N], Field(fail_fast=True)]


@closed
class TableFile(TypedDict, total=False):
    """Numbers from a CSV, TSV or xlsx file: all of it as a matrix, or some of its columns."""

    file: Required[Annotated[str, Field(description="A path from the model's folder.")]]
    column: str
    columns: list[str]


FromFile = Annotated[TableFile, AfterValidator(_noted)]
Vector: TypeAlias = N | Row[N] | FromFile
Points = Row[N] | Row[Row[N]] | FromFile


@closed
class Kernel(TypedDict, Generic[N], total=False):
    """A variance at some inputs, or the covariance between two sets of them."""

    inputs: Required[Annotated[Points[N], Field(description="A number or a row for each of the node's elements.")]]
    others: Annotated[Points[N], Field(description="In cov: the same for the parent's elements.")]
    kind: Kind
    length: Annotated[N | Row[N], Field(description="The length scale, or one for each input.")]
    var: Annotated[N, Field(description="The variance at each point.")]
    nu: Annotated[N, Field(description="The smoothness of a Matérn kernel.")]
    nugget: Annotated[Vector[N], Field(description="A variance added to each point on its own.")]


@closed
class FromKernel(TypedDict, Generic[N]):
    """Numbers from a kernel."""

    kernel: Kernel[N]


Matrix: TypeAlias = N | Row[N] | Row[Row[N]] | FromFile | Annotated[FromKernel[N], AfterValidator(_noted)]
Readings: TypeAlias = N | Row[N | None] | Row[Row[N | None]] | dict[str, N | Row[N | None] | None] | FromFile | None
Names = list[str] | FromFile
Stages = dict[str, str | list[str]]


@closed
class Moments(TypedDict, Generic[N], total=False):
    mean: Annotated[Vector[N], Field(description="The prior mean.")]
    var: Annotated[Matrix[N], Field(description="The prior variance: a matrix, its diagonal or a number.")]
    sd: Annotated[Vector[N], Field(description="Standard deviations, in place of var.")]
    corr: Annotated[Matrix[N], Field(description="Correlations to go with standard deviations.")]


@closed
class Node(Moments[N], Generic[N], total=False):
    """A node, stated by moments (mean, var, cov) or by regression (coef, intercept, noise_var)."""

    cov: Annotated[dict[str, Matrix[N]], Field(description="The covariance with each parent.")]
    coef: Annotated[dict[str, Matrix[N]], Field(description="The coefficients on each parent.")]
    intercept: Vector[N]
    noise_var: Annotated[Matrix[N], Field(description="What the parents leave; 0 makes the node exact.")]
    noise_sd: Annotated[Vector[N], Field(description="Standard deviations, in place of noise_var.")]
    elements: Annotated[Names, Field(description="The names of the node's elements.")]
    sample: Annotated[Count | N, Field(description="Makes the node the mean of this many members.")]
    parents: Annotated[list[str], Field(description="The parents of a node with no beliefs yet.")]
    label: Annotated[str, Field(description="What pictures show in place of the name.")]
    pos: Annotated[Row[N], Field(description="Where to draw the node: x and y.")]


Templates = dict[str, Node[Number | Column]]


@closed
class Repeat(TypedDict, total=False):
    """Nodes for each row of a table. <x> stands for the row's value in column x."""

    over: Required[
        Annotated[
            str | list[Any] | dict[str, str | list[Any]],
            Field(description="A table file, a range such as 1..10, a list, or a range or list for each column."),
        ]
    ]
    nodes: Required[Templates]
    first: Annotated[Templates | list[Templates], Field(description="Other beliefs for the first row or rows.")]
    data: dict[str, Readings[Number | Column]]
    stages: Stages


@closed
class Joint(Moments[Number], total=False):
    """Nodes that are stated together, by one mean and one variance over all their elements."""

    nodes: Annotated[
        list[str] | dict[str, int | list[str]],
        Field(description="Names of scalars, or each node's elements or size. By default, the matrix's labels."),
    ]
    arcs: Annotated[
        list[Annotated[list[str], Field(min_length=2, max_length=2)]],
        Field(description="Pairs of parent and child."),
    ]


@closed
class ModelFile(TypedDict, total=False):
    """A Bayes linear influence diagram."""

    version: Literal[1]
    title: str | None
    nodes: dict[str, Node[Number]]
    joint: Joint
    repeat: Repeat | list[Repeat]
    data: Annotated[dict[str, Readings[Number]] | str | None, Field(description="Values by name, or a data file.")]
    stages: Annotated[Stages | None, Field(description="The nodes that enter together, in order.")]
    drawing: DrawingOptions | None


# Where a file holds names and not numbers. "*" is any one key.
_NODE_TEXT = ("label", "elements", "parents")
_FILE_TEXT = ("file", "column", "columns")
_TEXT_PLACES = {
    *[("title",), ("stages",), ("repeat", "over"), ("repeat", "stages"), ("joint", "arcs"), ("joint", "nodes")],
    *[("drawing", key) for key in ("title", "baseline", "around", "nodes")],
    *[(*nodes, "*", key) for nodes in (("nodes",), ("repeat", "nodes"), ("repeat", "first")) for key in _NODE_TEXT],
}
TEXT_KEYS = frozenset(place[-1] for place in _TEXT_PLACES) | frozenset(_FILE_TEXT)


def takes_text(keys: Keys) -> bool:
    """Whether what is typed here is a name, even if it looks like a number."""
    named = tuple(key for key in keys if type(key) is str)
    if named and named[-1] in _FILE_TEXT:
        return len(named) > 2 and named[-2] not in ("coef", "cov", "data", "nodes", "first")
    return named in _TEXT_PLACES or (*named[:-2], "*", *named[-1:]) in _TEXT_PLACES


@cache
def adapter() -> TypeAdapter[ModelFile]:
    return TypeAdapter(ModelFile)


def json_schema() -> dict[str, Any]:
    """The JSON Schema, for editors."""
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return heading | adapter().json_schema() | {"title": "bldiagram model"}
