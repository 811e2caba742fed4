"""Bayes linear influence diagrams."""
