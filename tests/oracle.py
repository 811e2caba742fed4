"""The definitions, applied to one dense joint variance. It shares no code or method with the package."""

from fractions import Fraction

import numpy as np


def inverse(var, scale=None):
    """The pseudo-inverse on the correlation scale, and the rank. Only for models that are well scaled."""
    sd = np.sqrt(np.abs(np.diag(var))) if scale is None else scale
    unit = np.where(sd > 1e-6, sd, np.inf)
    values, vectors = np.linalg.eigh(var / unit / unit[:, None])
    vectors, values = vectors[:, values > 1e-10] / unit[:, None], values[values > 1e-10]
    return vectors / values @ vectors.T, len(values)


class Dense:
    """Joint beliefs of a model whose nodes are all regressions, in full matrices and with parents first."""

    def __init__(self, model):
        self.nodes, self.at, count = model["nodes"], {}, 0
        for name, node in self.nodes.items():
            self.at[name] = np.arange(count, count := count + len(node["intercept"]))
        self.to_noise, self.noise_var = np.eye(count), np.zeros((count, count))
        self.intercept, self.values = np.zeros(count), np.full(count, np.nan)
        for name, node in self.nodes.items():
            own = self.at[name]
            self.intercept[own], self.noise_var[np.ix_(own, own)] = node["intercept"], node["noise_var"]
            for parent, block in node["coef"].items():
                self.to_noise[np.ix_(own, self.at[parent])] = -np.array(block)
        for name, values in model.get("data", {}).items():
            self.values[self.at[name]] = np.array(values, float)
        spread = np.linalg.inv(self.to_noise)
        self.mean, self.var = spread @ self.intercept, spread @ self.noise_var @ spread.T
        self.observed = np.flatnonzero(~np.isnan(self.values))

    def elements(self, names):
        return np.array([element for name in names for element in self.at[name]], int)

    def seen(self, names):
        return np.intersect1d(self.elements(names), self.observed)

    def given(self, source, keep=slice(None)):
        """The mean and variance after adjusting by some elements. The mean is NaN if one has no value."""
        gain = self.var[keep][:, source] @ inverse(self.var[np.ix_(source, source)])[0]
        shift = (gain * (self.values - self.mean)[source]).sum(axis=1)
        return self.mean[keep] + shift, self.var[keep][:, keep] - gain @ self.var[source][:, keep]

    def discrepancy(self):
        metric, rank = inverse(self.var[np.ix_(self.observed, self.observed)])
        error = (self.values - self.mean)[self.observed]
        return error @ metric @ error, rank


def part(beliefs, own):
    return beliefs[0][own], beliefs[1][np.ix_(own, own)]


def step(prior, before, after):
    """Resolution, size, size ratio and path correlation; NaN without values, and None where ill determined."""
    metric, rank = inverse(prior[1])
    expected, change, earlier = np.trace(metric @ (before[1] - after[1])), after[0] - before[0], before[0] - prior[0]
    size, earlier_size = change @ metric @ change, earlier @ metric @ earlier
    clear = expected > 1e-4
    aligned = clear and min(size, earlier_size) > 1e-5
    return (
        expected / max(rank, 1),
        size,
        size / expected if clear else None,
        earlier @ metric @ change / np.sqrt(size * earlier_size) if aligned else None,
    )


def assert_step(got, want):
    for name, value in zip(("resolution", "size", "size_ratio", "path_correlation"), want, strict=True):
        if value is not None and np.isnan(value):
            assert getattr(got, name) is None, name
        elif value is not None:
            np.testing.assert_allclose(getattr(got, name), value, rtol=1e-5, atol=1e-6, err_msg=name)


def exactly_adjusted(model):
    """The adjusted mean and variance in rational arithmetic, for scales that floating point could not check."""
    dense = Dense(model)
    exact = np.vectorize(Fraction, otypes=[object])
    links, spread = exact(np.eye(len(dense.mean)) - dense.to_noise), exact(np.eye(len(dense.mean)))
    for i in range(len(links)):
        spread[i] += links[i] @ spread
    mean, var = spread @ exact(dense.intercept), spread @ exact(dense.noise_var) @ spread.T
    for i in dense.observed:
        if var[i, i]:
            gain = var[i] / var[i, i]
            mean, var = mean + gain * (Fraction(dense.values[i]) - mean[i]), var - np.outer(gain, var[i])
    return mean.astype(float), var.astype(float)
