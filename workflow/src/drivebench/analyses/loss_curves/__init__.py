"""The loss while a model trains."""
