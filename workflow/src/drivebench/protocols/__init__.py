"""The ways to cut a dataset into training and test rows."""

from drivebench.core.names import Step

PROTOCOLS = {
    "grouped": Step(
        "groups held out", "drivebench.protocols.splits.grouped", about="no group in two folds"
    ),
    "forward": Step(
        "forward in time", "drivebench.protocols.splits.forward", about="train on the past"
    ),
    "contiguous": Step(
        "contiguous stretches",
        "drivebench.protocols.splits.contiguous",
        about="stretches in file order, per class",
    ),
    "shuffled": Step(
        "shuffled folds", "drivebench.protocols.splits.shuffled", about="stratified k-fold"
    ),
    "holdout": Step("holdout", "drivebench.protocols.splits.holdout", about="one stratified split"),
}
"""Of the protocols that run, the first in this order decides the ranking."""
