"""Subclasses of scikit-learn's estimators that reach the same answers sooner.

After `fit`, `engine_` is "fast", or "library" where the parent class did the work.
"""
