"""Analyses that judge a model by more than its accuracy."""

from drivebench.catalog.analyses.entry import Analysis

CRITERIA: dict[str, Analysis] = {}
