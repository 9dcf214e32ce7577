"""A decision tree's accuracy against its size."""
