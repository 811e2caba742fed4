"""Input past a limit is refused before it takes memory."""

import tracemalloc
import zipfile

import openpyxl
import pytest

import bldiagram as bl
from bldiagram.files import documents, grids, limits

ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))
WIDE = f"{{mean: {[0] * 5000}, var: 1}}"
KERNEL = f"{{mean: 0, var: {{kernel: {{inputs: {[0] * 10_000}}}}}}}"
CASES = {
    "aliases": ("m.yaml", ALIASES, "Aliases expand"),
    "deep YAML": ("m.yaml", "nodes: " + "[" * 100_000, "nested"),
    "deep JSON": ("m.json", "[" * 100_000, "nested"),
    "long range": ("m.yaml", "repeat: {over: 1..999999999999, nodes: {x<t>: {mean: 0, var: 1}}}", "Repeats may make"),
    "many templates": (
        "m.yaml",
        f"repeat: {{over: 1..1000000, nodes: {dict.fromkeys(['a<t>', 'b<t>', 'c<t>'], {'parents': []})}}}",  # noqa: RUF024
        "Repeats may make",
    ),
    "long templates": (
        "m.yaml",
        f"repeat: {{over: 1..100000, nodes: {{x<t>: {{mean: {['<t>'] * 1000}, var: 1}}}}}}",
        "Repeats expand",
    ),
    "long names": (
        "m.yaml",
        f"repeat: {{over: [{'a' * 100_000}], nodes: {{x: {{parents: [], label: {'<t>' * 10_000}}}}}}}",
        "characters",
    ),
    "large repeated nodes": ("m.yaml", f"repeat: {{over: 1..1000, nodes: {{x<t>: {WIDE}}}}}", "too large"),
    "inherited sizes": (
        "m.yaml",
        f"nodes:\n  a: {WIDE}\n" + "".join(f"  b{i}: {{coef: {{a: 1}}, noise_var: 1}}\n" for i in range(50)),
        "too large",
    ),
    "kernels": ("m.yaml", f"nodes: {{a: &k {KERNEL}, b: *k, c: *k, d: *k}}", "too large"),
    "one large node": ("m.yaml", f"nodes: {{a: {{mean: {[0] * 10_001}, var: 1}}}}", "1 to 10,000"),
    "large joint": ("m.yaml", "joint: {nodes: {a: 999999999}, mean: 0, sd: 1}", "10,000 elements"),
}


def refused_in_little_memory(call, words):
    tracemalloc.start()
    try:
        with pytest.raises(bl.DiagramError, match=words):
            call()
        return tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("name", "text", "words"), CASES.values(), ids=CASES)
def test_a_model_past_a_limit(saved, glucose, name, text, words):
    assert refused_in_little_memory(lambda: bl.load(saved(name, text)), words)


def test_a_family_past_the_clique_limit(saved):
    path = saved("m.yaml", f"nodes: {{a: {{mean: {[0] * 7000}, var: 1}}, b: {{coef: {{a: 1}}, noise_var: 1}}}}")
    assert refused_in_little_memory(lambda: documents.read(path, thorough=True), "'b', 14,000 or more")


def test_a_file_past_the_limit(tmp_path, glucose):
    with open(tmp_path / "m.yaml", "wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert refused_in_little_memory(lambda: bl.load(tmp_path / "m.yaml"), "500 MB")


def test_a_workbook_that_unpacks_past_the_limit(tmp_path, glucose):
    with zipfile.ZipFile(tmp_path / "d.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.infolist()[0].file_size = limits.MAX_FILE_BYTES + 1
    assert refused_in_little_memory(lambda: glucose.adjust(tmp_path / "d.xlsx"), "unpacked")


def test_tables_with_too_many_cells(saved, tmp_path, glucose, monkeypatch):
    monkeypatch.setattr(grids, "MAX_CELLS", 1000)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD2"] = "D0", 1
    book.save(tmp_path / "d.xlsx")
    for path in (tmp_path / "d.xlsx", saved("d.csv", "D0,D2\n" + "1,2\n" * 600)):
        assert refused_in_little_memory(lambda path=path: glucose.adjust(path), "1,000 cells")
