"""Classifiers of the signal itself, on arrays shaped (cases, channels, samples)."""
