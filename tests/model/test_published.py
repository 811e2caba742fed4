"""Figures that others have printed."""

import json

import pytest
from numpy.testing import assert_allclose


def test_glucose_as_goldstein_and_wooff_found(glucose):
    patient = glucose.adjust()["G"]
    assert_allclose(patient.mean, [4.71, 6.91], atol=5e-3)
    assert_allclose(patient.canonical_resolutions, [0.3184, 0.0202], atol=5e-5)
    fasting, later = patient.parents
    assert (round(fasting.resolution, 2), round(later.resolution, 2)) == (0.16, 0.01)
    assert later.size_ratio > 3
    assert later.path_correlation < -0.5


def test_the_nile_as_a_kalman_smoother_gives_it(nile):
    analysis = nile.adjust()
    years = ["level_1871", "level_1970"]
    assert_allclose(analysis.means(years).ravel(), [1107.20389814, 798.37029261], atol=1e-8, rtol=0)
    assert_allclose(analysis.vars(years).ravel(), [4015.96493689, 4032.15794181], atol=1e-8, rtol=0)


def test_the_residuals_find_the_nile_s_fall_and_its_low_year(nile):
    flags = nile.adjust().warnings
    assert [flag.node for flag in flags if flag.kind == "residual"] == ["level_1899", "flow_1913"]
    assert [flag.size_ratio for flag in flags] == pytest.approx(sorted((f.size_ratio for f in flags), reverse=True))


def test_results_are_plain_json(glucose):
    content = glucose.adjust().to_dict()
    assert json.loads(json.dumps(content, allow_nan=False)) == content
    assert content["discrepancy"]["expected"] == 2
