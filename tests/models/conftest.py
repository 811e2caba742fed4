import sys
from pathlib import Path

import pandas as pd
import pytest

MODELS = Path(__file__).parents[2] / "models"
sys.path.insert(0, str(MODELS))  # as it is for a script that is run from there


@pytest.fixture(scope="session")
def models():
    return MODELS


@pytest.fixture
def table(tmp_path):
    """Writes a user's table from its columns, and gives its path."""

    def write(columns, name="table.csv"):
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
        return str(tmp_path / name)

    return write
