"""The schema of a model file, for YAML and JSON alike."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt

from bldiagram.model.drawing import DrawingOptions

FORMAT_VERSION = 1

Vector = StrictFloat | list[StrictFloat]
Matrix = StrictFloat | list[StrictFloat] | list[list[StrictFloat]]
Reading = StrictFloat | None


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class NodeFile(_Closed):
    """A node, stated by moments or by regression."""

    elements: Annotated[list[str] | None, Field(description="The names of the node's elements.")] = None
    mean: Annotated[Vector | None, Field(description="The node's own prior mean.")] = None
    var: Annotated[Matrix | None, Field(description="Its prior variance: a matrix, a diagonal or a number.")] = None
    sd: Annotated[Vector | None, Field(description="Standard deviations, in place of var.")] = None
    corr: Annotated[Matrix | None, Field(description="Correlations to go with sd or noise_sd.")] = None
    cov: Annotated[dict[str, Matrix] | None, Field(description="The covariance with each parent.")] = None
    coef: Annotated[dict[str, Matrix] | None, Field(description="The coefficients on each parent.")] = None
    intercept: Vector | None = None
    noise_var: Annotated[Matrix | None, Field(description="What the parents leave; 0 makes the node exact.")] = None
    noise_sd: Annotated[Vector | None, Field(description="Standard deviations, in place of noise_var.")] = None
    sample: Annotated[StrictInt | None, Field(description="Makes the node the mean of this many members.")] = None
    parents: Annotated[list[str] | None, Field(description="The parents of a node with no beliefs yet.")] = None
    label: str | None = None
    pos: Annotated[list[StrictFloat] | None, Field(description="Where to draw the node: x and y.")] = None


class ModelFile(_Closed):
    """A Bayes linear influence diagram."""

    version: Literal[1] = 1
    title: str | None = None
    nodes: dict[str, NodeFile]
    data: dict[str, Reading | list[Reading] | list[list[Reading]] | dict[str, Reading]] | None = None
    stages: dict[str, str | list[str]] | None = None
    drawing: DrawingOptions | None = None
