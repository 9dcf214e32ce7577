"""The analyses that the config's `analyses` list can switch on."""

from drivebench.catalog.analyses.criteria import CRITERIA
from drivebench.catalog.analyses.entry import Analysis
from drivebench.catalog.analyses.explaining import EXPLAINING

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
