"""Whether a difference in scores is real. See docs/statistics.md."""
