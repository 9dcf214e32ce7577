"""Analyses that explain a model or a table."""

from drivebench.catalog.analyses.entry import Analysis

EXPLAINING: dict[str, Analysis] = {}
