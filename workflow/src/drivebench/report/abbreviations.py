"""The abbreviations that a page spells out, if it uses them."""

import re

ABBREVIATIONS = {
    "AUC": "area under the curve",
    "CNN": "convolutional neural network",
    "EMD": "empirical mode decomposition",
    "F1": "the harmonic mean of precision and recall",
    "GMM": "Gaussian mixture model",
    "kNN": "k nearest neighbours",
    "LDA": "linear discriminant analysis",
    "LVQ": "learning vector quantisation",
    "MCC": "Matthews correlation coefficient, which is 0 for guessing and 1 for no mistake",
    "MLP": "multilayer perceptron, a neural network",
    "PCA": "principal component analysis; PCA 95% keeps 95% of the variance",
    "QDA": "quadratic discriminant analysis",
    "RBF": "radial basis function",
    "RFE": "recursive feature elimination; RFE 25 keeps 25 features",
    "RMS": "root mean square",
    "RNN": "recurrent neural network",
    "ROC": "receiver operating characteristic, the curve of recall against false alarms",
    "SOM": "self-organising map",
    "SVM": "support vector machine",
    "XGBoost": "extreme gradient boosting, an ensemble of decision trees",
}


def abbreviations(html: str) -> dict[str, str]:
    used = set(re.findall(r"\w+", re.sub(r"<[^>]*>", " ", html)))
    return {short: meaning for short, meaning in ABBREVIATIONS.items() if short in used}
