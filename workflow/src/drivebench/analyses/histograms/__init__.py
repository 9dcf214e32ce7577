"""The most important features, class by class."""
