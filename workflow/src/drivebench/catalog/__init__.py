"""The names that a config can choose, as plain data that is quick to import."""
