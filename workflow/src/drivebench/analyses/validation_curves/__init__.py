"""Accuracy against one setting."""
