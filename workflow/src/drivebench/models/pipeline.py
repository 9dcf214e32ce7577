"""The one function that builds a cell's model, for evaluation, tuning and export alike."""

from collections.abc import Sequence
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils.validation import has_fit_parameter

from drivebench.core.errors import InputError
from drivebench.core.info import DatasetInfo, Feature
from drivebench.core.recipe import Recipe
from drivebench.models.build import Relabelled, build
from drivebench.models.steps import ONLY
from drivebench.records.dataset import Dataset

MOST_CATEGORIES = 50
"""A categorical column's rarer values beyond this many share one encoded column."""


def build_pipeline(
    recipe: Recipe, info: DatasetInfo, kept: list[int] | None = None, impute: bool = True
) -> Pipeline:
    """prepare -> keep -> scale -> reduce -> classify, on the recipe's `inputs`.

    `kept` are the prepared columns that a ranking chose. They are taken before scaling, which
    changes nothing because the built-in scalers treat each column on its own.
    """
    prepare = FunctionTransformer() if recipe.signal else preparation(info.features, impute)
    steps = [("prepare", prepare)]
    if (recipe.selector.base or "").startswith(ONLY):
        kept = _named(str(recipe.selector.base).removeprefix(ONLY), info.features)
    if kept is not None:
        steps.append(("keep", ColumnTransformer([("kept", "passthrough", kept)])))
    if recipe.scaler.path:
        steps.append(("scale", build(recipe.scaler, recipe.seed)))
    if recipe.selector.path and recipe.keep is None:
        steps.append(("reduce", build(recipe.selector, recipe.seed)))
    model = Relabelled(build(recipe.classifier, recipe.seed), list(info.classes))
    return Pipeline([*steps, ("classify", model)])


def inputs(recipe: Recipe, data: Dataset) -> Any:
    """What the recipe's pipeline takes: the DataFrame of features, or the array of signals."""
    if not recipe.signal:
        return data.X
    if data.signals is None:
        raise ValueError(f"{recipe.classifier.name} needs recordings, and was given a table.")
    return data.signals


def fit_params(recipe: Recipe, data: Dataset) -> dict[str, Any]:
    """What the step `classify` takes beside the samples: a network is told their recordings."""
    wanted = has_fit_parameter(recipe.classifier.load(), "recordings")
    return {"recordings": data.recordings} if wanted else {}


def _named(text: str, features: Sequence[Feature]) -> list[int]:
    """The prepared columns of the numeric features that have this text in their names."""
    names = [feature.name for feature in features if feature.kind == "numeric"]
    if kept := [place for place, name in enumerate(names) if text in name]:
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
