"""Every result against the dense definitions, and against itself when only the statement changes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracle import Dense, assert_step, inverse, part, step
from simulated import SHAPES, by_moments, in_other_units, simulate

import bldiagram as bl


def check_everything(model):
    dense, analysis = Dense(model), bl.Diagram.from_dict(model).adjust()
    assert_allclose(analysis.discrepancy, dense.discrepancy(), rtol=1e-6)
    states, so_far = [(dense.mean, dense.var)], []
    for stage in analysis.stages:
        so_far += stage.nodes
        states.append(dense.given(dense.seen(so_far)))
    noises = [(dense.to_noise @ mean, dense.to_noise @ var @ dense.to_noise.T) for mean, var in (states[0], states[-1])]
    for name, own in dense.at.items():
        node, beliefs = analysis[name], [part(state, own) for state in states]
        prior, final = beliefs[0], beliefs[-1]
        for got, want in zip((node.prior_mean, node.prior_var, node.mean, node.var), (*prior, *final), strict=True):
            assert_allclose(got, want, atol=1e-7)
        metric, rank = inverse(prior[1])
        transform = metric @ (prior[1] - final[1])
        assert node.rank == rank
        assert_step(node, step(prior, prior, final))
        assert_allclose(node.resolution_transform, transform, atol=1e-5)
        assert_allclose(node.canonical_resolutions, np.sort(np.linalg.eigvals(transform).real)[::-1][:rank], atol=1e-6)
        assert_allclose(node.bearing, metric @ (final[0] - prior[0]), atol=1e-5)
        for got, before, after in zip(node.stages, beliefs, beliefs[1:], strict=False):
            assert_step(got, step(prior, before, after))
        assert_step(node.residual, step(part(noises[0], own), *(part(noise, own) for noise in noises)))

        parents = list(model["nodes"][name]["coef"])
        assert [got.source for got in node.parents] == parents
        for k, got in enumerate(node.parents):
            sources = (parents[:k], parents[: k + 1], [parents[k]], parents[:k] + parents[k + 1 :], parents)
            before, after, alone, others, whole = (dense.given(dense.elements(names), own) for names in sources)
            assert_step(got, step(prior, before, after))
            assert_step(got.leaving, step(prior, prior, alone))
            assert_step(got.arriving, step(prior, others, whole))


@pytest.mark.parametrize("singular", [0, 0.25])
@pytest.mark.parametrize("shape", SHAPES)
def test_large_diagrams_match_the_definitions(shape, singular):
    check_everything(simulate(1, 220, shape, singular))


@pytest.mark.parametrize("seed", range(12))
def test_small_diagrams_match_the_definitions(seed, any_cliques):
    check_everything(simulate(seed, 10, singular=0.4 * (seed % 2), observed=0.5))


def test_a_node_with_many_parents():
    model = simulate(3, 24, singular=0.3, observed=0.8)
    rng = np.random.default_rng(0)
    coef = {name: rng.normal(size=(2, len(node["intercept"]))) for name, node in model["nodes"].items()}
    model["nodes"]["all"] = {"coef": coef, "intercept": np.zeros(2), "noise_var": np.eye(2)}
    check_everything(model)


def figures(analysis, name):
    """The results that have no units."""
    node = analysis[name]
    steps = [node, node.residual, *node.stages, *(s for p in node.parents for s in (p, p.leaving, p.arriving))]
    sizes = [np.nan if s.size is None else s.size for s in steps]
    return [node.rank, *node.canonical_resolutions, *node.element_resolutions, *(s.resolution for s in steps), *sizes]


def assert_same(first, second, units=None):
    assert_allclose(first.discrepancy, second.discrepancy, rtol=1e-6)
    for name in first:
        unit = units[name] if units else 1
        assert_allclose(second[name].mean / unit, first[name].mean, atol=1e-6)
        assert_allclose(second[name].var / np.outer(unit, unit), first[name].var, atol=1e-6)
        assert_allclose(figures(second, name), figures(first, name), atol=1e-6, rtol=1e-6)


@pytest.mark.parametrize("singular", [0, 0.25])
@pytest.mark.parametrize("shape", ["band", "tree", "lattice"])
def test_results_ignore_units_node_order_and_the_way_of_stating(shape, singular):
    model = simulate(2, 170, shape, singular)
    plain = bl.Diagram.from_dict(model).adjust()
    rescaled, units = in_other_units(model, 0)
    assert_same(plain, bl.Diagram.from_dict(rescaled).adjust(), units)
    order = np.random.default_rng(0).permutation(list(model["nodes"])).tolist()
    assert_same(plain, bl.Diagram.from_dict(model | {"nodes": {n: model["nodes"][n] for n in order}}).adjust())
    assert_same(plain, bl.Diagram.from_dict(by_moments(model)).adjust())


@pytest.mark.parametrize("shape", SHAPES)
def test_steps_add_up_to_the_whole(shape):
    model = simulate(4, 200, shape, singular=0.2)
    analysis = bl.Diagram.from_dict(model).adjust()
    for name in analysis:
        node = analysis[name]
        assert sum(s.resolution for s in node.stages) == pytest.approx(node.resolution, abs=1e-9)
        if node.parents and node.rank:
            unexplained = np.trace(inverse(node.prior_var)[0] @ model["nodes"][name]["noise_var"]) / node.rank
            assert sum(s.resolution for s in node.parents) == pytest.approx(1 - unexplained, abs=1e-7)


def test_large_nodes():
    model = simulate(5, 5, "tree", sizes=(20, 90), observed=0.5)
    rng = np.random.default_rng(1)
    for node in model["nodes"].values():
        root = rng.normal(size=node["noise_var"].shape) / 10
        node["noise_var"] = root @ root.T + np.eye(len(root))
        node["coef"] = {parent: block / 4 for parent, block in node["coef"].items()}
    check_everything(model)


def test_new_values_on_a_known_pattern_give_what_a_fresh_diagram_gives():
    for count in (10, 200):
        model = simulate(6, count)
        diagram = bl.Diagram.from_dict(model)
        first = diagram.adjust()
        data = {name: [value and value + 1 for value in values] for name, values in model["data"].items()}
        assert diagram.adjust(data).to_dict() == bl.Diagram.from_dict(model).adjust(data).to_dict()
        assert first.to_dict() == bl.Diagram.from_dict(model).adjust().to_dict()


def test_small_children_of_a_large_node_share_its_clique():
    rng = np.random.default_rng(0)
    nodes = {"x": {"coef": {}, "intercept": np.zeros(250), "noise_var": np.eye(250)}}
    nodes |= {
        f"y{i}": {"coef": {"x": rng.normal(size=(1, 250))}, "intercept": [0], "noise_var": [[1]]} for i in range(30)
    }
    model = {"nodes": nodes, "data": {"y0": [1], "y1": [2]}}
    check_everything(model)
    assert len(bl.Diagram.from_dict(model).adjust().passes.final.solution.plan.parent) == 1
