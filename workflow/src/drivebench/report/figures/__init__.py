"""Figures, drawn with seaborn. Each function takes tables and returns a matplotlib figure."""
