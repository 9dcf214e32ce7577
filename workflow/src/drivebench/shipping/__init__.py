"""Refitting a cell, storing it, and predicting with it. See docs/shipping.md."""
