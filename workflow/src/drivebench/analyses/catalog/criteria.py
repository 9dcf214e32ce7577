"""Analyses that judge a model by more than its accuracy."""

from drivebench.analyses.catalog.entry import Analysis

CRITERIA = {
    "robustness": Analysis(
        "The score with noise on the test features, and with wrong training labels",
        "drivebench.analyses.robustness.robustness",
        fits=3,
    ),
    "learning_curve": Analysis(
        "The score and the time against the number of training rows",
        "drivebench.analyses.learning_curve.learning_curve",
        fits=3,
    ),
    "importance": Analysis(
        "Permutation importance on held-out rows, beside the trees' own importance",
        "drivebench.analyses.importance.importance",
        fits=3,
    ),
}
