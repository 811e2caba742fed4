"""The benchmark's job in bldiagram, as a user would write it."""

import bldiagram as bl


def build(work):
    diagram = bl.Diagram()
    for batch, names, parents in zip(work.batches, work.batch_names, work.parent_names, strict=True):
        links = {"parents": parents, "coef": batch.coef} if batch.parents.size else {}
        diagram.add_nodes(names, intercept=batch.intercept, noise_var=batch.noise_var, **links)
    return diagram


def build_one_by_one(work):
    diagram = bl.Diagram()
    for name, coef, intercept, var in work.plain:
        diagram.add_node(name, coef=coef, intercept=intercept, noise_var=var)
    return diagram


def answer(diagram, work, data=None):
    analysis = diagram.adjust(data or work.data)
    return analysis.means(work.hidden_names), analysis.vars(work.hidden_names)


def solve(work):
    return answer(build(work), work)
