"""The figures of the report's own sections. Each function makes one from tables."""
