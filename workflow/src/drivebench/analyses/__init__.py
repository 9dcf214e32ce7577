"""Questions beyond the score. Each is a function from a `Subject` to one table."""
