"""The steps of a Bayes linear analysis beyond adjustment, each a thin layer on the engine."""
