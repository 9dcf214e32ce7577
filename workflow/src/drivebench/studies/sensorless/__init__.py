"""Grüner et al. (2020): 11 conditions of an electric drive."""
