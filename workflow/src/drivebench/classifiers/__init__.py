"""The estimators that no library supplies, or not quickly enough."""
