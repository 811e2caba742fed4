"""The same job in other tools, each by its best route: the adjusted mean and variance of every unobserved node."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular


def _whitened(batch, known):
    """A batch's equations with unit noise, and observed values moved to the right-hand side."""
    n, k, size, parent_size = batch.coef.shape
    target = batch.intercept - np.nan_to_num(batch.values)
    if k:
        target = target + np.einsum("nkij,nkj->ni", batch.coef, np.nan_to_num(known[batch.parents, :parent_size]))
    own = [np.broadcast_to(np.eye(size), (n, size, size))] if np.isnan(batch.values).any() else []
    rows = np.concatenate([*own, *(-batch.coef[:, j] for j in range(k)), target[..., None]], axis=2)
    if size > 50:
        roots = (cholesky(var, lower=True, check_finite=False) for var in batch.noise_var)
        pairs = zip(roots, rows, strict=True)
        rows = np.array([solve_triangular(root, row, lower=True, check_finite=False) for root, row in pairs])
    else:
        rows = np.linalg.inv(np.linalg.cholesky(batch.noise_var)) @ rows
    keys = np.c_[batch.nodes, batch.parents] if own else batch.parents
    blocks = np.split(rows, np.cumsum([size] * len(own) + [parent_size] * k), axis=2)
    return keys, [np.ascontiguousarray(block) for block in blocks[:-1]], blocks[-1][..., 0].copy()


def gtsam_solve(work, by_clique=False):
    import gtsam

    known = np.full((work.count, max(b.values.shape[1] for b in work.batches)), np.nan)
    for batch in work.batches:
        known[batch.nodes, : batch.values.shape[1]] = batch.values
    hidden = np.isnan(known[:, 0]).tolist()
    graph = gtsam.GaussianFactorGraph()
    for batch in work.batches:
        keys, blocks, targets = _whitened(batch, known)
        unit = gtsam.noiseModel.Unit.Create(targets.shape[1])
        for row, target, *matrices in zip(keys.tolist(), targets, *blocks, strict=True):
            terms = [(key, matrix) for key, matrix in zip(row, matrices, strict=True) if hidden[key]]
            if terms:
                graph.add(*(part for term in terms for part in term), target, unit)
    return _gtsam_marginals(graph, work, by_clique)


def gtsam_scalars(work):
    import gtsam

    graph, unit, keys = gtsam.GaussianFactorGraph(), gtsam.noiseModel.Unit.Create(1), {}
    for name, coef, target, var in work.plain:
        keys[name], sd, terms = len(keys), var**0.5, []
        for other, weight in [(name, -1.0), *coef.items()]:
            if other in work.data:
                target += weight * work.data[other]
            else:
                terms += [keys[other], np.array([[-weight / sd]])]
        if terms:
            graph.add(*terms, np.array([target / sd]), unit)
    return _gtsam_marginals(graph, work)


def _gtsam_marginals(graph, work, by_clique=False):
    tree = graph.eliminateMultifrontal()
    solution = tree.optimize()
    means = np.array([solution.at(key) for key in work.hidden])
    if not by_clique:
        return means, np.array([tree.marginalCovariance(key) for key in work.hidden])
    variances, cliques = {}, list(tree.roots())
    while cliques:
        clique = cliques.pop()
        conditional = clique.conditional()
        frontal = conditional.keys()[: conditional.rows() // means.shape[1]]
        if len(frontal) == 1:
            variances[frontal[0]] = tree.marginalCovariance(frontal[0])
        else:
            joint = tree.jointMarginalCovariance(frontal)
            variances |= {key: joint.at(key, key) for key in frontal}
        cliques += [clique[i] for i in range(clique.nrChildren())]
    return means, np.array([variances[key] for key in work.hidden])


def statsmodels_smooth(work):
    from statsmodels.tsa.statespace.kalman_smoother import SMOOTHER_STATE, SMOOTHER_STATE_COV, KalmanSmoother

    first, steps, readings = work.batches

    def by_time(stack, pad=False):
        return np.asfortranarray(np.moveaxis(np.concatenate([stack, stack[-1:]]) if pad else stack, 0, -1))

    model = KalmanSmoother(k_endog=2, k_states=4, k_posdef=4, smoother_output=SMOOTHER_STATE | SMOOTHER_STATE_COV)
    model.bind(readings.values)
    model.design, model.obs_cov = by_time(readings.coef[:, 0]), by_time(readings.noise_var)
    model.obs_intercept, model.state_intercept = by_time(readings.intercept), by_time(steps.intercept, True)
    model.transition, model.state_cov = by_time(steps.coef[:, 0], True), by_time(steps.noise_var, True)
    model.selection = np.eye(4)
    model.initialize_known(first.intercept[0], first.noise_var[0])
    result = model.smooth()
    return result.smoothed_state.T, np.moveaxis(result.smoothed_state_cov, -1, 0)


def cholesky_by_hand(work):
    prior, readings = work.batches
    root = cholesky(readings.noise_var[0], lower=True, check_finite=False)
    rows = np.c_[readings.coef[0, 0], readings.values[0] - readings.intercept[0]]
    rows = solve_triangular(root, rows, lower=True, check_finite=False)
    gram, identity = rows.T @ rows, np.eye(rows.shape[1] - 1)
    precision = cho_solve(cho_factor(prior.noise_var[0]), identity)
    var = cho_solve(cho_factor(precision + gram[:-1, :-1]), identity)
    return (var @ (precision @ prior.intercept[0] + gram[:-1, -1]))[None], var[None]


def pgmpy_model(nodes):
    from pgmpy.factors.continuous import LinearGaussianCPD
    from pgmpy.models import LinearGaussianBayesianNetwork

    model = LinearGaussianBayesianNetwork()
    model.add_nodes_from(name for name, *_ in nodes)
    model.add_edges_from([(parent, name) for name, coef, *_ in nodes for parent in coef])
    model.add_cpds(*(LinearGaussianCPD(name, [b, *coef.values()], v**0.5, list(coef)) for name, coef, b, v in nodes))
    return model


def pgmpy_cases(work, table):
    """One prediction for each pattern of missing cells, with its rows."""
    model, missing = pgmpy_model(work.plain), table.isna().to_numpy()
    if not missing.any():
        return [(slice(None), model.predict_probability(table))]
    codes = missing @ 2 ** np.arange(missing.shape[1])
    patterns = (np.flatnonzero(codes == code) for code in np.unique(codes))
    return [(rows, model.predict_probability(table.iloc[rows, ~missing[rows[0]]])) for rows in patterns]


def pgmpy_arrays(work, predictions):
    """Those predictions as means and variances by case and hidden node. This is not timed."""
    means, variances = np.empty((2, sum(len(mean) for _, (_, mean, _) in predictions), len(work.hidden)))
    for rows, (names, mean, var) in predictions:
        order = [names.index(name) for name in work.hidden_names]
        means[rows], variances[rows] = mean[:, order], var.diagonal()[order]
    return means, variances
