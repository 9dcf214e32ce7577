"""Classifiers of our own, for tables of features."""
