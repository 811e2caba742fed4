"""Imports point one way."""

import ast
import subprocess
import sys
from pathlib import Path

import bldiagram

PACKAGE = Path(bldiagram.__file__).parent
# A part may import itself and the parts on later lines, but not the others on its own line.
LAYERS = [
    ["__main__"],
    ["cli"],
    ["__init__"],
    ["comparing", "exchangeable"],
    ["diagram"],
    ["analysis"],
    ["files", "render", "methods"],
    ["model"],
    ["engine", "errors", "output"],
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            modules = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for package, part, *_ in (f"{module}.".split(".") for module in modules):
            if package == "bldiagram":
                yield part if part in DEPTH else "__init__"


def test_imports_point_down():
    upward = set()
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if own != "models":  # the bundled examples, in an installed package
            upward |= {(path, part) for part in imported_parts(path) if part != own and DEPTH[part] <= DEPTH[own]}
    assert not upward


def test_importing_the_package_loads_no_large_library():
    code = (
        "import sys, bldiagram, bldiagram.cli; print(*{'numpy', 'pandas', 'pydantic', 'networkx'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
