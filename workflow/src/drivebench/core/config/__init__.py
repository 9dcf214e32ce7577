"""The config: its model, its validation, and the methods that it names."""
