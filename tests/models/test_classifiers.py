"""Every classifier of the catalog, as a config builds it."""

import numpy as np
import pytest
import skops.io
from sklearn.datasets import load_iris
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import estimator_checks_generator

from built_in import built_in
from drivebench.core.config.model import Config
from drivebench.core.errors import InputError
from drivebench.core.names import BASELINE, STUDY_CLASSIFIERS
from drivebench.core.recipe import Cell
from drivebench.models.build import build
from drivebench.models.classifiers import CLASSIFIERS
from drivebench.models.tabular.adaboost import AdaBoostedTrees
from drivebench.models.tabular.deep_mlp import DeepMLP
from drivebench.models.tabular.gaussian import GaussianMixtureBayes, RegularisedQDA
from drivebench.models.tabular.prototypes import LVQ, LabelledKMeans, LabelledSOM
from drivebench.models.tabular.rbf import RBFNetwork
from drivebench.training.fit import fit
from drivebench.workflow import methods
from drivebench.workflow.validate import validate
from own_methods import ON_FEATURES

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

LECTURES = [name for name in ON_FEATURES if name not in (BASELINE, *STUDY_CLASSIFIERS)]
IRIS, SPECIES = scale(load_iris().data), load_iris().target
OURS = [
    AdaBoostedTrees(n_estimators=5),
    DeepMLP(hidden_layer_sizes=(16, 8), max_iter=10),
    GaussianMixtureBayes(n_components=2),
    LabelledKMeans(),
    LabelledSOM(epochs=5),
    LVQ(prototypes_per_class=2, epochs=3),
    RBFNetwork(),
    RegularisedQDA(),
]


def configured(**keys):
    return Config(datasets=["moons"], engine="library", **keys)


def model(name, **keys):
    return build(methods.classifier(configured(**keys), name), seed=0)


def answers(estimator):
    return estimator.fit(IRIS[::2], SPECIES[::2]).predict(IRIS).tolist()


@pytest.mark.parametrize("estimator", OURS, ids=lambda estimator: type(estimator).__name__)
def test_our_estimators_pass_scikit_learns_checks(estimator):
    for instance, check in estimator_checks_generator(estimator):
        if "array_api" not in check.func.__name__:  # which skips itself unless SciPy is set up
            check(instance)


@pytest.mark.parametrize("name", LECTURES)
def test_each_learns_iris_and_survives_being_stored(name):
    fitted = model(name).fit(IRIS[::2], SPECIES[::2])
    assert fitted.score(IRIS[1::2], SPECIES[1::2]) > 0.75
    stored = skops.io.dumps(fitted)
    loaded = skops.io.loads(stored, trusted=skops.io.get_untrusted_types(data=stored))
    assert loaded.predict(IRIS).tolist() == fitted.predict(IRIS).tolist() == answers(model(name))


@pytest.mark.parametrize("name", [name for name in LECTURES if CLASSIFIERS[name].space])
def test_every_value_of_a_default_space_can_be_trained(name):
    for key, values in CLASSIFIERS[name].space.items():
        others = {other: listed[0] for other, listed in CLASSIFIERS[name].space.items()}
        for value in values:
            trial = model(name, hyperparameters={name: others | {key: value}})
            assert len(set(trial.fit(IRIS[::3], SPECIES[::3]).predict(IRIS))) > 1


@pytest.mark.parametrize(
    ("scheme", "wrapper"), [("ovo", OneVsOneClassifier), ("ovr", OneVsRestClassifier)]
)
def test_one_vs_one_and_one_vs_rest_are_settings(scheme, wrapper):
    ours = model("svm", hyperparameters={"svm": {"multiclass": scheme}}).fit(IRIS, SPECIES)
    plain = wrapper(SVC(gamma="auto")).fit(IRIS, SPECIES)
    np.testing.assert_allclose(ours.decision_function(IRIS), plain.decision_function(IRIS))


def test_a_kernel_by_import_path():
    settings = {"svm": {"kernel": "sklearn.metrics.pairwise.laplacian_kernel"}}
    ours = model("svm", hyperparameters=settings).fit(IRIS, SPECIES)
    plain = SVC(kernel=laplacian_kernel).fit(IRIS, SPECIES)
    np.testing.assert_allclose(ours.decision_function(IRIS), plain.decision_function(IRIS))


def test_an_estimator_by_import_path_is_seeded():
    ours = model(
        "extra",
        custom={"classifiers": {"extra": "sklearn.ensemble.ExtraTreesClassifier"}},
        hyperparameters={"extra": {"n_estimators": 2}},
    )
    assert answers(ours) == answers(ExtraTreesClassifier(2, random_state=0))


def test_one_classifier_under_two_names_keeps_two_settings():
    keys = {
        "custom": {"classifiers": {"knn25": "knn"}},
        "hyperparameters": {"knn": {"n_neighbors": 2}, "knn25": {"n_neighbors": 25}},
    }
    few, many = answers(model("knn", **keys)), answers(model("knn25", **keys))
    assert few == answers(KNeighborsClassifier(2)) != many == answers(KNeighborsClassifier(25))


def test_voting_takes_its_members_with_their_own_settings():
    settings = {
        "voting": {"estimators": ["knn", "logreg", "naive_bayes"], "voting": "soft"},
        "knn": {"n_neighbors": 9},
    }
    members = [("a", KNeighborsClassifier(9)), ("b", LogisticRegression()), ("c", GaussianNB())]
    ours = model("voting", hyperparameters=settings).fit(IRIS, SPECIES)
    plain = VotingClassifier(members, voting="soft").fit(IRIS, SPECIES)
    np.testing.assert_allclose(ours.predict_proba(IRIS), plain.predict_proba(IRIS))


@pytest.mark.parametrize(
    ("name", "settings", "space"),
    [
        ("svm_poly", {"multiclass": "ovr", "coef0": 0}, {"degree": [2, 3]}),
        ("voting", {}, {"weights": [[0, 0, 1], [1, 0, 0]]}),
        ("lvq", {}, {"prototypes_per_class": [1, 8]}),
    ],
)
def test_tuning_reaches_the_settings(name, settings, space):
    tuning = {"classifiers": [name], "spaces": {name: space}}
    config = configured(classifiers=[name], hyperparameters={name: settings}, tuning=tuning)
    validate(config)
    cell = Cell("shuffled", "standard", "all", f"{name}_tuned")
    fitted = fit(methods.recipe(config, cell, "accuracy"), built_in("moons", 0, noise=0.1))
    assert fitted.outcome.tuned == {key: values[1] for key, values in space.items()}


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("deep_mlp", "dropout", 1.0),
        ("deep_mlp", "activation", "rellu"),
        ("qda", "reg_covar", 0),
        ("gmm_bayes", "covariance_type", "round"),
        ("lvq", "epochs", 0),
        ("kmeans_labelled", "n_clusters", 2.5),
        ("som_labelled", "side", "big"),
        ("rbf_network", "width", -1),
        ("adaboost", "max_depth", 0),
    ],
)
def test_a_bad_setting_is_refused_before_anything_trains(name, key, value):
    with pytest.raises(InputError, match=key):
        validate(configured(classifiers=[name], hyperparameters={name: {key: value}}))
