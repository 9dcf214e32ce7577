"""Selectors that rank columns.

A ranker is a function `(X, y, groups, seed, **settings)` over one training fold. It yields rankings
of column positions, best first; each further ranking covers fewer columns.
"""
