from pathlib import Path

import pytest

import bldiagram as bl
from bldiagram.engine import descent, ordering

MODELS = Path(__file__).parent.parent / "models"


@pytest.fixture
def glucose():
    return bl.load(MODELS / "glucose.yaml")


@pytest.fixture
def nile():
    return bl.load(MODELS / "nile.yaml")


@pytest.fixture(params=["one clique", "many cliques"])
def any_cliques(request, monkeypatch):
    """Runs a test again with small diagrams split as large ones are."""
    if request.param == "many cliques":
        monkeypatch.setattr(ordering, "ONE_CLIQUE", 0)
        monkeypatch.setattr(descent, "_ROOMY", 0)
