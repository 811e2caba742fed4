"""Every code block in the README and the docs runs, page by page, beside a copy of `models/`.

A block with a `title` is written out as that file. In Python, `# → text` after a line is what it must print.
"""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import bldiagram as bl

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
# These set up, test or time the project itself.
NOT_RUN_HERE = (
    "python3 -m venv",
    "pip install",
    "python tests/benchmarks",
    "python docs/make_pictures.py",
    "bash .ci/run",
)


def run_command(line, monkeypatch, capsys):
    words = shlex.split(line, comments=True)
    if not words or line.startswith(NOT_RUN_HERE):
        return
    words, redirect = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
    assert words[0] in ("bldiagram", "python"), line
    monkeypatch.setattr(sys, "argv", words[words[0] == "python" :])
    capsys.readouterr()
    try:
        if words[0] == "python":
            monkeypatch.syspath_prepend(Path(words[1]).parent)
            runpy.run_path(words[1], run_name="__main__")
        else:
            runpy.run_module("bldiagram", run_name="__main__")
    except SystemExit as stop:
        assert not stop.code, f"{line}\n{capsys.readouterr().err}"
    if redirect:
        Path(redirect).write_text(capsys.readouterr().out, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_blocks_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "models", tmp_path / "models")
    monkeypatch.chdir(tmp_path)
    blocks, names = BLOCK.findall(page.read_text(encoding="utf-8")), {}
    for _, title, code in blocks:
        if title:
            Path(title).write_text(code, encoding="utf-8")
    for language, title, code in blocks:
        if language == "python":
            capsys.readouterr()
            exec(compile(code, page.name, "exec"), names)
            printed = " ".join(capsys.readouterr().out.split())
            for promised in re.findall(r"# → (.+)", code):
                assert " ".join(promised.split()) in printed
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                run_command(line, monkeypatch, capsys)
        elif language == "yaml":
            Path(title or "block.yaml").write_text(code, encoding="utf-8")
            assert len(bl.load(title or "block.yaml"))
        else:
            assert title or language == "text", f"a {language!r} block is not run"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_lists_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    node = bl.load(ROOT / "models" / "glucose.yaml").adjust()["G"]
    names = [*bl.__all__, *(name for owner in (bl.Diagram, bl.Analysis, bl.Exchangeable, node) for name in dir(owner))]
    assert [name for name in names if not name.startswith("_") and not re.search(rf"[`.]{name}\b", page)] == []
