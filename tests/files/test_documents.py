import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import bldiagram as bl
from bldiagram.files import documents, schema

FIXTURES = Path(__file__).parent / "fixtures"
AWKWARD = [
    *["NO", "yes", "1e3", "null", "~", "007", "0x1F", "0o7", "1.10", "+1", ".5", ".inf", "true", "2001-01-01", "1_0"],
    *["a:1", "a: b", "β₁", "水位", "😀", "{x}", "<x>", "<<", "=", "#c", "- d", "[e]", "*f", "&g", "!h", "x\\", '"q"'],
    *[
        "'",
        " padded ",
        "two\nlines",
        "\t",
        "\x1b[31m",
        "\x85",
        "\u2028",
        "\ufeffa",
        "label",
        "file",
        "kernel",
        "a" * 2000,
    ],
]


def faults_of(path, **options):
    with pytest.raises(bl.DiagramError) as caught:
        documents.read(path, **options)
    return [(int(line), text) for line, text in re.findall(r", line (\d+): (.*)", str(caught.value))]


def test_the_frozen_version_1_file_opens_whole():
    diagram = bl.load(FIXTURES / "version_1.yaml")
    prior, near = diagram.adjust({}, {}), 2 / np.e
    expected = {
        "a": ([1], [[1]]),
        "b": ([2, 3], [[1, 0], [0, 4]]),
        "mu": ([1], [[4]]),
        "pair": ([0, 1], [[1, 1], [1, 4]]),
        "gap": ([4], [[3]]),
        "batch": ([2], [[19]]),
        "filed": ([0, 0], [[2, 1], [1, 3]]),
        "field": ([10, 20], [[3, near], [near, 3]]),
        "point": ([0], [[2]]),
        "x1": ([0], [[1]]),
        "x2": ([2], [[2]]),
        "x3": ([5], [[3]]),
        "at_north": ([0], [[1]]),
        "at_south": ([0], [[5]]),
    }
    assert list(diagram) == list(expected)
    for name, (mean, var) in expected.items():
        np.testing.assert_allclose(prior[name].mean, mean, atol=1e-12)
        np.testing.assert_allclose(prior[name].var, var, atol=1e-12)
    np.testing.assert_allclose(prior.beliefs.joint(["point", "field"]).var[0], [2, 2, near])
    assert (prior["filed"].elements, prior["field"].elements) == (("u", "v"), ("north", "south"))
    assert list(diagram.graph.predecessors("a")) == ["b"]
    assert diagram.graph.nodes["mu"] == {"label": "The mean", "pos": (0, 1)}
    given = {"batch": [1, 2, 6], "pair": [0.5, None], "b": {"b2": 4}, "field": [10, 20]}
    assert diagram.data == given | {"at_north": 10, "at_south": 20}
    assert [stage.name for stage in diagram.adjust().stages] == ["early", "survey", "other", "planned"]
    assert diagram.drawing == yaml.safe_load((FIXTURES / "version_1.yaml").read_text())["drawing"]
    outline = bl.load(FIXTURES / "version_1_outline.json")
    assert set(outline.graph.edges) == {("u", "v"), ("cause", "effect")}


def test_the_frozen_files_use_every_key():
    text = "".join(path.read_text() for path in FIXTURES.glob("version_1*"))
    whole = schema.json_schema()
    keys = {key for part in (whole, *whole["$defs"].values()) for key in part.get("properties", ())}
    assert {"nugget", "arcs", "over", "arc_boxes"} <= keys
    assert [key for key in keys if not re.search(rf'\b{key}"?:', text)] == []


@pytest.mark.parametrize("suffix", [".yaml", ".json"])
def test_awkward_names_survive_saving(tmp_path, suffix):
    diagram = bl.Diagram(title="null")
    diagram.add_node("all", mean=0, var=1, elements=AWKWARD)
    for previous, name in zip([None, *AWKWARD], AWKWARD, strict=False):
        diagram.add_node(name, coef={previous: 1} if previous else {}, noise_var=1, label=name)
    diagram.data, diagram.stages = dict.fromkeys(AWKWARD, 1.0), {name: [name] for name in AWKWARD}
    diagram.drawing = {"nodes": AWKWARD, "baseline": "007"}
    diagram.save(tmp_path / f"m{suffix}")
    again = bl.load(tmp_path / f"m{suffix}")
    assert list(again) == ["all", *AWKWARD]
    assert again.to_dict() == diagram.to_dict()


@pytest.mark.parametrize("suffix", [".yaml", ".json"])
@pytest.mark.parametrize("seed", range(4))
def test_numbers_survive_saving_bit_for_bit(tmp_path, suffix, seed):
    rng, diagram, given = np.random.default_rng(seed), bl.Diagram(), {}
    for i in range(12):
        root = rng.normal(size=(3, 3)) * 10.0 ** rng.integers(-40, 40)
        coef = {f"n{rng.integers(i)}": rng.normal(size=(3, 3))} if i else {}
        given[f"n{i}"] = intercept = rng.normal(size=3) * 10.0 ** rng.integers(-320, 30, 3)
        diagram.add_node(f"n{i}", coef=coef, intercept=intercept, noise_var=root @ root.T)
    diagram.save(tmp_path / f"m{suffix}")
    nodes = bl.load(tmp_path / f"m{suffix}").to_dict()["nodes"]
    assert nodes == diagram.to_dict()["nodes"]
    assert [spec.get("intercept", spec.get("mean")) for spec in nodes.values()] == [a.tolist() for a in given.values()]


def test_yaml_is_read_as_version_1_2_with_names_as_typed(saved):
    text = """
    title: 1.10
    nodes:
      NO: {mean: 010, var: 1e-3, label: 1e3}
      007: {elements: [1.0, null, on], coef: {NO: [0x10, 0o10, +.5]}, noise_var: 1}
      label: {mean: 0, var: 1}
      title: {coef: {label: 2}, noise_var: 1}
    data: {title: 3}
    stages: {2020: [007]}
    """
    content = bl.load(saved("m.yaml", text)).to_dict()
    assert content["title"] == "1.10"
    assert content["nodes"]["NO"] == {"label": "1e3", "mean": 10, "var": 0.001}
    assert content["nodes"]["007"]["elements"] == ["1.0", "null", "on"]
    assert content["nodes"]["007"]["coef"] == {"NO": [16, 8, 0.5]}
    assert content["nodes"]["title"]["coef"] == {"label": 2}
    assert (content["data"], content["stages"]) == ({"title": 3}, {"2020": ["007"]})


def test_all_faults_are_reported_at_once_with_their_lines(saved):
    text = """
    titel: Faults
    nodes:
      A: {maen: 1, var: 2}
      B: {coef: {A: [1, 2, 3]}, noise_var: [1, 1]}
      C:
        mean: 0
        var: -1
      D:
        noise_var: 1
        coef: {CC: 1}
      E: {mean: 0, var: 1, var: 2}
      F: {mean: 0, var: 1, cov: {E: 5}}
      G: {mean: [1, 1/2], var: {file: absent.csv}}
      H: {mean: 0, var: {kernel: {inputs: [1, 2], lenght: 2}}}
      I: {coef: {J: 1}, noise_var: 1}
      J: {coef: {I: 1}, noise_var: 1}
      K: {mean: 0, var: {file: absent.csv}}
    data: {A: high, EE: 1}
    drawing: {theme: dark}
    """
    expected = [
        (1, "Did you mean 'title'"),
        (3, "Node 'A': there is no key 'maen'. Did you mean 'mean'"),
        (4, "Node 'B': coef for 'A' is a list of 3"),
        (7, "Node 'C': var holds -1"),
        (10, "Node 'D': its parent 'CC' is not a node"),
        (11, "'var' is given twice"),
        (12, "Node 'F': cov is incoherent"),
        (13, "Node 'G': mean holds '1/2'"),
        (14, "Did you mean 'length'"),
        (15, "cycle: I → J → I"),
        (17, "no file 'absent.csv'"),
        (18, "data for 'A' is 'high'"),
        (18, "no node named 'EE'"),
        (19, "'colour' or 'print'"),
    ]
    found = faults_of(saved("m.yaml", text), check_data=True)
    assert [line for line, _ in found] == [line for line, _ in expected]
    for (_, message), (_, words) in zip(found, expected, strict=True):
        assert words in message


def test_json_faults_have_lines_and_repeated_keys_are_found(saved):
    text = """
    {"title": "a: \\"{[",
     "nodes": {
      "A": {"mean": [0, 0],
            "var": [[1, 0],
                    [0, "x"]]},
      "B": {"mean": 0, "var": 1},
      "B": {"mean": 0, "var": 1, "colour": 1}}}
    """
    found = faults_of(saved("m.json", text))
    assert [line for line, _ in found] == [5, 7, 7]
    assert "'B' is given twice" in found[1][1]
    hidden = '{"title": "\\u003a", "nodes": {"A": {"mean": 0, "var": 1, "var": 2}}}'
    assert "'var' is given twice" in faults_of(saved("m.json", hidden))[0][1]


def test_data_faults_are_placed_when_they_come_to_light(saved):
    path = saved("m.yaml", "nodes:\n  A: {mean: 0, var: 1}\ndata:\n  A: [1, 2]\n  B: 1\nstages:\n  first: [C]\n")
    diagram = pickle.loads(pickle.dumps(bl.load(path)))
    with pytest.raises(bl.DataError, match=r"m\.yaml, line 5: .*'B'"):
        diagram.adjust()
    with pytest.raises(bl.DataError, match=r"m\.yaml, line 7: .*'C'"):
        diagram.adjust({"A": 1})
    assert [line for line, _ in faults_of(path, check_data=True)] == [4, 5, 7]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.yaml", "version: 2\nshapes: {}", "version 2 .* Upgrade"),
        ("m.yaml", "", "is empty"),
        ("m.json", " ", "is empty"),
        ("m.yaml", "title: x", "no nodes"),
        ("m.yaml", "[1]", "is a list"),
        ("m.yaml", "nodes:\n\tA: 1", "line 2: This is not valid YAML"),
        ("m.yaml", "nodes: {A: {mean: 4,16, var: 1}}", "decimal point"),
        ("m.yaml", "nodes: {A: {coef: {B:1}, noise_var:1}}", "space after the colon.\n.*space after the colon"),
        ("m.yaml", "nodes: {A: {mean: 0, var: true}}", "var is true"),
        ("m.yaml", "nodes: {A: {noise_var: 1, intercept: }}", "intercept is empty"),
        ("m.yaml", "nodes: {A: {mean: .nan, var: 1}}", "holds nan"),
        ("m.yaml", "nodes: &a {A: *a}", "needs a whole value"),
        ("m.yaml", "title: a\n---\ntitle: b", "second YAML document"),
        ("m.yaml", "nodes: {[a]: 1}", "key must be a name"),
        ("m.yaml", "nodes: !!python/object/apply:print [x]", "tag .* is not allowed"),
        ("m.yaml", "title: a\ntitle2: \x07", "line 2: .*control character"),
        ("m.yaml", "```yaml\nnodes: {}\n```", "code fence"),
        ("m.yaml", "title: a\nnodes: é".encode("latin-1"), "line 2: this is not UTF-8"),
        ("m.json", '{"nodes":\n {},}', "line 2: This is not valid JSON"),
        ("m.csv", "a,b", "is a table"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(saved, name, text, words):
    with pytest.raises(bl.ModelError, match=words):
        bl.load(saved(name, text))


def test_python_content_may_hold_arrays_tuples_and_pandas():
    nodes = {"A": {"elements": ("p", "q"), "mean": np.arange(2), "var": np.eye(2, dtype=np.float32) * 2}}
    diagram = bl.Diagram.from_dict({"nodes": nodes, "data": {"A": pd.Series({"q": 5.0, "p": np.nan})}})
    assert diagram.adjust()["A"].mean.tolist() == [0, 5]
    content = json.loads(json.dumps(diagram.to_dict(), allow_nan=False))
    assert content["data"] == {"A": {"q": 5, "p": None}}
    assert content["nodes"] == {"A": {"elements": ["p", "q"], "mean": [0, 1], "var": [2, 2]}}


def test_a_failed_save_leaves_the_old_file(glucose, saved):
    path = saved("m.json", "old")
    glucose.data["D0"] = np.inf
    with pytest.raises(bl.DataError, match="'D0'"):
        glucose.save(path)
    assert path.read_text() == "old"
    with pytest.raises(bl.DiagramError, match="must end in"):
        bl.Diagram().save(path.with_suffix(".sem"))


def test_a_model_may_name_its_data_file(saved):
    saved("d.csv", "name,value,stage\nA,2,only\n")
    diagram = bl.load(saved("m.yaml", "nodes: {A: {mean: 0, var: 1}}\ndata: d.csv"))
    assert (diagram.data, diagram.stages) == ({"A": 2}, {"only": ["A"]})
