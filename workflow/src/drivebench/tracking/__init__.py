"""Logging results and exported models to MLflow."""
