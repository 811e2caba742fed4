import textwrap

import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes text under a name, byte for byte, and gives its path."""

    def save(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    return save
