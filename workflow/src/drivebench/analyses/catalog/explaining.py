"""Analyses that explain a model or a table."""

from drivebench.analyses.catalog.entry import Analysis

EXPLAINING = {
    "tree_rules": Analysis(
        "A tree's top levels, size and if-then rules",
        "drivebench.analyses.tree_rules.tree_rules",
        only=("tree",),
        fits=2,
    ),
    "tree_pruning": Analysis(
        "A tree's accuracy against depth and pruning",
        "drivebench.analyses.tree_pruning.tree_pruning",
        only=("tree",),
        fits=5,
    ),
    "loss_curves": Analysis(
        "Training and validation loss of networks and boosting",
        "drivebench.analyses.loss_curves.loss_curves",
        only=("mlp", "deep_mlp", "xgboost", "adaboost", "gradient_boosting"),
        fits=3,
    ),
    "validation_curves": Analysis(
        "Training and test accuracy against one setting",
        "drivebench.analyses.validation_curves.validation_curves",
        fits=5,
    ),
    "decision_regions": Analysis(
        "What each classifier predicts where, for a table with two features",
        "drivebench.analyses.decision_regions.decision_regions",
        features=2,
        fits=2,
    ),
    "histograms": Analysis(
        "Each class's histogram of the most important features",
        "drivebench.analyses.histograms.histograms",
        "dataset",
        fits=50,
    ),
}
