"""The one function that builds a cell's model, for evaluation, tuning and export alike."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from drivebench.core.errors import InputError
from drivebench.core.info import DatasetInfo, Feature
from drivebench.core.recipe import Cell, Recipe
from drivebench.models.build import Relabelled, build
from drivebench.models.contract import ANSWERING, NOTHING, Given, arguments, call, needs, offered
from drivebench.models.detectors.baselines import Baselines
from drivebench.models.detectors.step import Alarms
from drivebench.models.steps import ONLY
from drivebench.records.dataset import Dataset

MOST_CATEGORIES = 50
"""A categorical column's rarer values beyond this many share one encoded column."""


def build_pipeline(
    recipe: Recipe, info: DatasetInfo, kept: list[int] | None = None, impute: bool = True
) -> Pipeline:
    """prepare -> keep -> scale -> reduce -> classify.

    `kept` are the prepared columns that a ranking chose. They are taken before scaling, which
    changes nothing because the built-in scalers treat each column on its own.
    """
    impute = impute and not recipe.threshold  # a machine's baseline fills its own gaps
    reads_features = "features" in recipe.needs
    prepare = preparation(info.features, impute) if reads_features else FunctionTransformer()
    steps = [("prepare", prepare)]
    if (recipe.selector.base or "").startswith(ONLY):
        kept = _named(str(recipe.selector.base).removeprefix(ONLY), info.features)
    if kept is not None:
        steps.append(("keep", ColumnTransformer([("kept", "passthrough", kept)])))
    if recipe.scaler.path:
        steps.append(("scale", build(recipe.scaler, recipe.seed)))
    if recipe.selector.path and recipe.keep is None:
        steps.append(("reduce", build(recipe.selector, recipe.seed)))
    model, labels = build(recipe.classifier, recipe.seed), list(info.classes)
    if recipe.threshold:
        baselines = Baselines(model, **recipe.threshold.model_dump(), random_state=recipe.seed)
        return Pipeline([*steps, ("classify", Alarms(baselines, labels, str(info.healthy)))])
    return Pipeline([*steps, ("classify", Relabelled(model, labels))])


def needs_of(recipe: Recipe) -> list[str]:
    """What its classifier asks for, and what its other steps ask for besides the features."""
    steps = [recipe.scaler] if recipe.keep else [recipe.scaler, recipe.selector]
    before = [needs(build(step, 0)) - {"features"} for step in steps if step.path]
    return sorted(needs(build(recipe.classifier, 0)).union(*before))


def keys_asked(pipeline: Pipeline, train: Dataset) -> list[str]:
    """What training gave it besides the samples, and it asks for again in order to answer."""
    asked = set[str]().union(*(needs(step, ANSWERING) for _, step in pipeline.steps)) - {"signals"}
    return sorted(
        key for key, value in offered(train).items() if key in asked and value is not None
    )


def as_it_runs(cell: Cell, needs: Collection[str]) -> Cell:
    """A model that reads no features takes no steps, and one that reads them by name no scaler."""
    if "features" not in needs or "defects" in needs:  # a selector might drop their evidence
        return cell._replace(scaler="raw", selector="all")
    return cell._replace(scaler="raw") if "feature_names" in needs else cell


def fit_pipeline(pipeline: Pipeline, recipe: Recipe, train: Dataset) -> Pipeline:
    """`Pipeline.fit`, with all that each step asks for."""
    labels = list(train.info.classes)
    given = offered(train) | {"labels": labels}
    if recipe.healthy is not None:
        given["healthy"] = train.y == labels.index(recipe.healthy)
    names, params = _numeric(train.info.features), dict[str, Any]()
    for name, step in pipeline.steps:
        asked = arguments(step, "fit", given | {"feature_names": names})
        params |= {f"{name}__{key}": value for key, value in asked.items()}
        if name == "keep":
            names = [names[place] for place in step.transformers[0][2] if place < len(names)]
        elif name == "reduce":
            names = []
    return pipeline.fit(train.X, train.y, **params)


def prepared(pipeline: Pipeline, X: Any, given: Given = NOTHING) -> Any:
    """The features as they reach the classifier."""
    for _, step in pipeline.steps[:-1]:
        X = call(step, "transform", X, given)
    return X


def predict(pipeline: Pipeline, data: Dataset) -> np.ndarray:
    """Each sample's class, as a position in the dataset's classes."""
    given = offered(data)
    return pipeline[-1].predict(prepared(pipeline, data.X, given), given)


def _numeric(features: Sequence[Feature]) -> list[str]:
    """These are the first of the prepared columns."""
    return [feature.name for feature in features if feature.kind == "numeric"]


def _named(text: str, features: Sequence[Feature]) -> list[int]:
    """The prepared columns of the numeric features that have this text in their names."""
    if kept := [place for place, name in enumerate(_numeric(features)) if text in name]:
        return kept
    raise InputError(f"{ONLY}{text}: no numeric column has {text!r} in its name.")


def preparation(features: Sequence[Feature], impute: bool = True) -> ColumnTransformer:
    """Numeric columns with gaps filled by the training median, then the encoded categories."""
    numeric = [place for place, feature in enumerate(features) if feature.kind == "numeric"]
    categorical = [place for place, feature in enumerate(features) if feature.kind != "numeric"]
    filler = SimpleImputer(strategy="median", keep_empty_features=True) if impute else "passthrough"
    encoder = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False
    )
    return ColumnTransformer(
        [("numeric", filler, numeric), ("categorical", encoder, categorical)],
        verbose_feature_names_out="{feature_name}",
    )
