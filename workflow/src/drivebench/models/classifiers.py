"""The built-in classifiers. One entry here makes a name work everywhere."""

from dataclasses import dataclass, field
from typing import Any, Literal

from drivebench.core.names import AUTO, BASELINE

_FAST_SVC = "drivebench.models.fast.svm.FastSVC"


@dataclass(frozen=True)
class Classifier:
    title: str
    path: str
    interpretability: Literal["high", "medium", "low"]
    """High: a person can read the model. Medium: it shows examples or importances. Low: neither."""
    defaults: dict[str, Any] = field(default_factory=dict)
    space: dict[str, list[Any]] = field(default_factory=dict)
    """What nested tuning tries."""
    fast: str | None = None
    """An estimator with the same settings and answers, used under `engine: fast`."""
    seconds: float = 5
    """Rough CPU time for one fold of the drive data; for a model of windows, of the bearings."""
    growth: float = 1
    """That time grows with the number of rows to this power."""


CLASSIFIERS = {
    BASELINE: Classifier("Majority baseline", "sklearn.dummy.DummyClassifier", "high", seconds=0.1),
    AUTO: Classifier(
        "auto", "drivebench.models.auto.blend.Auto", "low", {"n_estimators": 100}, seconds=15
    ),
    "mlp": Classifier(
        "MLP",
        "sklearn.neural_network.MLPClassifier",
        "low",
        {"hidden_layer_sizes": [20, 20], "activation": "relu", "solver": "adam", "max_iter": 1000},
        {"hidden_layer_sizes": [[20, 20], [50], [64, 32]], "alpha": [0.0001, 0.01, 1.0]},
        fast="drivebench.models.fast.mlp.FastMLPClassifier",
        seconds=6,
    ),
    "svm": Classifier(
        "SVM",
        "sklearn.svm.SVC",
        "low",
        {"kernel": "rbf", "gamma": "auto", "C": 1},
        {"C": [0.1, 1, 10, 100], "gamma": ["auto", "scale", 0.001, 0.1]},
        fast="drivebench.models.fast.svm.FastSVC",
        seconds=8,
        growth=2,
    ),
    "knn": Classifier(
        "kNN",
        "sklearn.neighbors.KNeighborsClassifier",
        "medium",
        {"n_neighbors": 5},
        {"n_neighbors": [1, 3, 5, 11, 25], "weights": ["uniform", "distance"]},
        fast="drivebench.models.fast.knn.FastKNeighborsClassifier",
        seconds=0.5,
        growth=2,
    ),
    "logreg": Classifier(
        "Logistic regression",
        "sklearn.linear_model.LogisticRegression",
        "high",
        {"C": 1.0, "max_iter": 100},
        {"C": [0.01, 0.1, 1, 10, 100], "max_iter": [500]},
        seconds=2,
    ),
    "xgboost": Classifier(
        "XGBoost",
        "xgboost.XGBClassifier",
        "medium",
        {"n_estimators": 100, "max_depth": 3, "learning_rate": 0.1},
        {"max_depth": [2, 3, 6], "learning_rate": [0.1, 0.3], "colsample_bytree": [0.5, 1.0]},
        seconds=5,
    ),
    "perceptron": Classifier(
        "Perceptron",
        "sklearn.linear_model.Perceptron",
        "high",
        {"max_iter": 1000},
        {"penalty": ["l1", "l2"], "alpha": [1e-8, 1e-6, 0.0001]},
        seconds=1,
    ),
    "lda": Classifier(
        "LDA",
        "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
        "high",
        space={"solver": ["lsqr"], "shrinkage": [None, "auto", 0.01, 0.1, 0.5]},
        seconds=0.3,
    ),
    "svm_linear": Classifier(
        "Linear SVM",
        "sklearn.svm.LinearSVC",
        "high",
        # One class against ten is so ill-conditioned on the drive data that it takes minutes.
        {"C": 1.0, "multiclass": "ovo", "dual": False, "tol": 0.01, "max_iter": 50},
        {"C": [0.01, 0.1, 1, 10]},
        seconds=3,
    ),
    "naive_bayes": Classifier(
        "Naive Bayes",
        "sklearn.naive_bayes.GaussianNB",
        "high",
        space={"var_smoothing": [1e-12, 1e-9, 1e-6, 0.001]},
        seconds=0.1,
    ),
    "qda": Classifier(
        "QDA",
        "drivebench.models.tabular.gaussian.RegularisedQDA",
        "medium",
        {"reg_covar": 0.0001},
        {"reg_covar": [1e-6, 0.0001, 0.01, 0.1, 1.0]},
        seconds=0.5,
    ),
    "gmm_bayes": Classifier(
        "Gaussian mixture Bayes",
        "drivebench.models.tabular.gaussian.GaussianMixtureBayes",
        "medium",
        {"n_components": 3, "covariance_type": "full", "reg_covar": 0.0001},
        {"n_components": [1, 2, 3, 6], "reg_covar": [0.0001, 0.01, 0.1]},
        seconds=2,
    ),
    "nn1": Classifier(
        "1-NN",
        "sklearn.neighbors.KNeighborsClassifier",
        "medium",
        {"n_neighbors": 1},
        {"p": [1, 2]},
        fast="drivebench.models.fast.knn.FastKNeighborsClassifier",
        seconds=0.5,
        growth=2,
    ),
    "nearest_centroid": Classifier(
        "Nearest centroid",
        "sklearn.neighbors.NearestCentroid",
        "high",
        space={"metric": ["euclidean", "manhattan"]},
        seconds=0.1,
    ),
    "lvq": Classifier(
        "LVQ",
        "drivebench.models.tabular.prototypes.LVQ",
        "medium",
        {"prototypes_per_class": 16, "epochs": 10, "learning_rate": 0.1},
        {"prototypes_per_class": [1, 4, 16, 48], "learning_rate": [0.03, 0.1]},
        seconds=1.5,
    ),
    "kmeans_labelled": Classifier(
        "Labelled k-means",
        "drivebench.models.tabular.prototypes.LabelledKMeans",
        "medium",
        {"n_clusters": None},
        {"n_clusters": [None, 8, 32, 128, 512]},
        seconds=1,
    ),
    "som_labelled": Classifier(
        "Labelled SOM",
        "drivebench.models.tabular.prototypes.LabelledSOM",
        "medium",
        {"side": None, "epochs": 20},
        {"side": [None, 4, 8, 16, 24]},
        seconds=1.5,
    ),
    "rbf_network": Classifier(
        "RBF network",
        "drivebench.models.tabular.rbf.RBFNetwork",
        "low",
        {"n_centres": None, "width": 2.0, "alpha": 0.001},
        {"n_centres": [None, 32, 256], "width": [1.0, 2.0, 4.0]},
        seconds=1.5,
    ),
    "svm_poly": Classifier(
        "Polynomial SVM",
        "sklearn.svm.SVC",
        "low",
        {"kernel": "poly", "degree": 3, "gamma": "scale", "coef0": 1, "C": 1},
        {"degree": [2, 3, 4], "C": [0.1, 1, 10]},
        fast=_FAST_SVC,
        growth=2,
    ),
    "svm_sigmoid": Classifier(
        "Sigmoid SVM",
        "sklearn.svm.SVC",
        "low",
        {"kernel": "sigmoid", "gamma": "scale", "coef0": -1, "C": 1},
        {"gamma": ["scale", 0.001, 0.01], "coef0": [-1, 0], "C": [0.1, 1, 10]},
        fast=_FAST_SVC,
        growth=2,
    ),
    "tree": Classifier(
        "Decision tree",
        "sklearn.tree.DecisionTreeClassifier",
        "high",
        {"criterion": "gini", "max_depth": None, "ccp_alpha": 0.0},
        {"criterion": ["gini", "entropy"], "max_depth": [4, 8, None], "ccp_alpha": [0, 1e-4, 0.01]},
        seconds=2,
    ),
    "random_forest": Classifier(
        "Random forest",
        "sklearn.ensemble.RandomForestClassifier",
        "medium",
        {"n_estimators": 50, "max_features": "sqrt"},
        {"max_features": ["sqrt", 0.3], "min_samples_leaf": [1, 3, 10]},
        seconds=8,
    ),
    "adaboost": Classifier(
        "AdaBoost",
        "drivebench.models.tabular.adaboost.AdaBoostedTrees",
        "medium",
        {"n_estimators": 30, "learning_rate": 1.0, "max_depth": 5, "max_features": "sqrt"},
        {"max_depth": [1, 3, 5, 8], "learning_rate": [0.3, 1.0]},
    ),
    "gradient_boosting": Classifier(
        "Gradient boosting",
        "sklearn.ensemble.HistGradientBoostingClassifier",
        "medium",
        {
            "max_iter": 50,
            "learning_rate": 0.2,
            "max_leaf_nodes": 15,
            "min_samples_leaf": 5,
            "l2_regularization": 1.0,
            "early_stopping": False,
        },
        {"learning_rate": [0.05, 0.1, 0.2], "max_leaf_nodes": [4, 15, 31]},
    ),
    "deep_mlp": Classifier(
        "Deep MLP",
        "drivebench.models.tabular.deep_mlp.DeepMLP",
        "low",
        {"hidden_layer_sizes": [64, 64, 32], "activation": "relu", "dropout": 0.0, "l2": 0.0001},
        {"activation": ["relu", "tanh"], "dropout": [0.0, 0.2], "l2": [1e-5, 0.001]},
    ),
    "voting": Classifier(
        "Voting",
        "sklearn.ensemble.VotingClassifier",
        "low",
        {"estimators": ["tree", "qda", "lda"], "voting": "hard"},
        {"voting": ["hard", "soft"]},
        seconds=3,
    ),
    "defect_rule": Classifier(
        "Defect rule",
        "drivebench.models.tabular.defect_rule.DefectRule",
        "high",
        {"threshold": 9.0},
        seconds=0.1,
    ),
    "minirocket": Classifier(
        "MiniRocket",
        "drivebench.models.series.minirocket.MiniRocket",
        "low",
        {"n_features": 10_000, "C": 1.0},
        {"C": [0.001, 0.03, 1.0]},
        seconds=7,
    ),
    "cnn": Classifier(
        "CNN",
        "drivebench.models.series.networks.CNN",
        "low",
        {"filters": [16, 32, 32, 32], "kernel_size": 64, "stride": 16},
        {"kernel_size": [32, 64, 128], "learning_rate": [0.001, 0.003]},
        seconds=3,
    ),
    "rnn": Classifier(
        "RNN",
        "drivebench.models.series.networks.RNN",
        "low",
        {"units": 32, "frame": 64},
        {"frame": [32, 64, 128], "learning_rate": [0.001, 0.003]},
        seconds=3,
    ),
}

WITHOUT_ONNX = {
    *("qda", "gmm_bayes", "nearest_centroid", "lvq", "kmeans_labelled", "som_labelled"),
    *("rbf_network", "deep_mlp", "voting", "minirocket", "cnn", "rnn"),
}
"""These have no converter, which the report says wherever it recommends one of them."""
