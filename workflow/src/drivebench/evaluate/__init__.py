"""Training and testing, in such a way that a model's failure is only a result."""
