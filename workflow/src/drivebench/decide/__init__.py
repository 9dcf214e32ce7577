"""From a model's answers to decisions: votes, costs, plausible sets and doubts.

See docs/decisions.md.
"""
