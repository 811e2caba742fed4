"""Simulated diagrams that are hard to draw."""

from pathlib import Path

import numpy as np

import bldiagram as bl

MODELS = sorted((Path(__file__).parents[2] / "models").glob("*.yaml"))
AWKWARD = ["a:1", "<b>", "</script>", "R&D", "x\\", '"q"', "β₁", "node", "[red]", "&amp;", "\\N", "$title", "#0", "1e3"]


def model(stem):
    return bl.load(MODELS[0].with_name(f"{stem}.yaml")).adjust()


def simulated(parents, observed=(), planned=None, seed=0, each_a_stage=False, drawing=None, **keys):
    """An analysis of scalar nodes. `parents` lists every node after its parents; `keys` give a key's value by node."""
    random, nodes, values = np.random.default_rng(seed), {}, {}
    for name, its_parents in parents.items():
        coef = {parent: float(random.choice([-1, 1]) * random.uniform(0.4, 1)) for parent in its_parents}
        nodes[name] = {"coef": coef, "noise_var": 1} if coef else {"mean": 0, "var": 1}
        nodes[name] |= {key: by_node[name] for key, by_node in keys.items() if name in by_node}
        values[name] = sum(weight * values[parent] for parent, weight in coef.items()) + 1.4 * random.normal()
    stages = ({name: [name] for name in observed} if each_a_stage else {}) | (planned or {})
    diagram = bl.Diagram.from_dict({"title": "Simulated", "nodes": nodes} | ({"drawing": drawing} if drawing else {}))
    return diagram.adjust({name: values[name] for name in observed}, stages=stages or None)


def network(size, arcs, seed, observed=0.3, reach=None):
    """A random graph whose arcs join nodes no more than `reach` apart in its order."""
    random = np.random.default_rng(seed)
    names = [f"{random.choice(['g', 'YR.FIELD', 'TwrBsMxt', 'lac'])}{index}" for index in range(size)]
    pairs = [(a, b) for b in range(size) for a in range(max(0, b - (reach or size)), b)]
    parents = {name: [] for name in names}
    for index in random.choice(len(pairs), arcs, replace=False):
        parents[names[pairs[index][1]]].append(names[pairs[index][0]])
    return simulated(parents, [name for name in names if random.random() < observed], seed=seed)


def series(length, **keys):
    parents = {}
    for t in range(length):
        parents |= {f"x{t}": [f"x{t - 1}"] if t else [], f"y{t}": [f"x{t}"]}
    return simulated(parents, [f"y{t}" for t in range(length)], **keys)


def hierarchy(groups):
    parents = {"mean": []}
    for group in range(groups):
        parents |= {f"rate {group}": ["mean"], f"count {group}": [f"rate {group}"]}
    return simulated(parents, [f"count {group}" for group in range(groups)])


def star(units):
    names = [f"unit {index}" for index in range(units)]
    return simulated({"rate": []} | {name: ["rate"] for name in names}, names)


def triangle(years=6):
    cells = {f"paid {i}/{j}": [f"year {i}", f"dev {j}"] for i in range(years) for j in range(years - i)}
    return simulated({parent: [] for parents in cells.values() for parent in parents} | cells, list(cells))


def stated(nodes, data=None):
    return bl.Diagram.from_dict({"nodes": nodes}).adjust(data)


def difference():
    """C = A − B, of which only B is observed. B alone resolves 2.5% of C, and after A the other 97.5%."""
    nodes = {"A": {"mean": 0, "var": 1}, "B": {"mean": 0, "var": 1, "cov": {"A": 0.95}}}
    return stated(nodes | {"C": {"coef": {"A": 1, "B": -1}, "noise_var": 0}}, {"B": 1})


def scattered_sample():
    nodes = {"mu": {"mean": 1000, "sd": 200}, "c": {"coef": {"mu": 1}, "noise_sd": 300, "sample": 4}}
    return stated(nodes, {"c": [100, 5000, -3000, 1900]})


def many_parents(count):
    names = [f"p{index}" for index in range(1, count + 1)]
    return simulated({name: [] for name in names} | {"child": names}, names, each_a_stage=True)


def chain(names, **keys):
    return simulated({name: list(names[max(0, i - 1) : i]) for i, name in enumerate(names)}, names[::2], **keys)


def long_names():
    return chain(
        [
            "Annual mean concentration of particulate matter at the northern monitoring station, in µg per m³",
            "W" * 60,
            "θ₁ σ² Δμ Ωmega",
            "东京都的平均气温和降水量的长期变化",
            "Среднее значение",
            "two\nlines",
            "😀 émoji",
        ]
    )


def pinned(free=False):
    parents = {"a": [], "b": ["a"], "c": ["a", "b"], "d": ["b"], "e": ["d", "c"], "apart": []}
    pos = {"a": (0, 0), "b": (1, 0), "c": (2, 0)} | ({} if free else {"d": (1, 1), "e": (2, 1), "apart": (0, 1)})
    return simulated(parents, ["a", "e"], pos=pos)


def planned():
    parents = {"level": [], "first": ["level"], "second": ["level"], "third": ["level"]}
    return simulated(parents, ["first"], {"repeat": ["second"], "again": ["third"]}, each_a_stage=True)


def field(size=60, readings=6):
    """One large smooth node, read with noise at a few of its elements."""
    x = np.linspace(0, 1, size)
    diagram = bl.Diagram(title="A simulated field")
    diagram.add_node("field", mean=np.zeros(size), var=np.exp(-(((x[:, None] - x) / 0.2) ** 2)) + 1e-6 * np.eye(size))
    sites = np.linspace(3, size - 12, readings).astype(int)
    diagram.add_node("readings", coef={"field": np.eye(size)[sites]}, noise_var=0.02)
    return diagram.adjust({"readings": np.sin(7 * x[sites])})


def series_with_a_bias():
    parents = {"bias": []}
    for t in range(30):
        parents |= {f"state {t}": [f"state {t - 1}"] if t else [], f"reading {t}": [f"state {t}", "bias"]}
    return simulated(parents, [f"reading {t}" for t in range(30)])
