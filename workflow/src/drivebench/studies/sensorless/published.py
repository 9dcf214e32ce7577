"""The values of Grüner et al. (2020), as A. Theissler's lecture on classification shows them."""

CITATION = (
    "Grüner, Böllhoff, Meisetschläger, Vydrenko, Bator, Dicks and Theissler (2020), Evaluation of "
    "Machine Learning for Sensorless Detection and Classification of Faults in Electromechanical "
    "Drive Systems, Procedia Computer Science 176, doi:10.1016/j.procs.2020.09.170"
)

CLASSIFIERS = ["mlp", "svm", "knn", "logreg", "xgboost"]
SCALERS = ["raw", "minmax", "standard"]
ACCURACIES = [0.99] * 4 + [0.98, 0.95, 0.93, 0.92, 0.91, 0.85, 0.76, 0.73, 0.50, 0.19, 0.11]
"""The bar labels of Figure 1. Which bar each belongs to is not known."""

MINUTES = {"pca95": 28.2, "rfe10": 29.4, "pca99": 43.2, "rfe25": 46.2, "all": 113.3}
"""Figure 2, for 125 rounds. The label of the larger RFE set is unclear; 25 is likely."""

QUOTED = [
    ("knn", "rfe25", 0.9994),
    ("random_forest", "all", 0.9992),
    ("xgboost", "all", 0.9984),
    ("svm", "rfe25", 0.9966),
]
"""Classifier, selector and accuracy, as other papers quote them. They name no scaler."""
