"""The features that the models rely on."""
