"""The analyses that the config's `analyses` list can switch on."""

from drivebench.analyses.catalog.criteria import CRITERIA
from drivebench.analyses.catalog.entry import Analysis
from drivebench.analyses.catalog.explaining import EXPLAINING

ANALYSES = {
    "timing": Analysis(
        "XGBoost's training time on each feature set (Figure 2)",
        "drivebench.analyses.timing.training_time",
        "selector",
        fits=6,
    ),
    **CRITERIA,
    **EXPLAINING,
}

BLIND = Analysis("The blind test", "drivebench.analyses.blind.predict_blind", "leader")
"""Runs whenever a dataset has a blind test set."""
