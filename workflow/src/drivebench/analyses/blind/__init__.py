"""The blind test of the chosen model."""
