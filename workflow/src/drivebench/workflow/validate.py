"""The checks of a config that need the estimators themselves."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from drivebench.analyses import ANALYSES
from drivebench.core.config.datasets import BuiltIn
from drivebench.core.config.model import Config
from drivebench.core.config.parse import refusal
from drivebench.core.config.recordings import RecordingsEntry
from drivebench.core.errors import InputError, suggest
from drivebench.core.imports import import_path
from drivebench.core.info import DatasetInfo
from drivebench.core.recipe import Method, Recipe
from drivebench.models.build import MULTICLASS, build
from drivebench.models.classifiers import CLASSIFIERS
from drivebench.models.detectors import DETECTORS
from drivebench.models.steps import RANKINGS, SCALERS
from drivebench.sources.builtin import BUILT_IN, RECORDINGS
from drivebench.workflow import methods
from drivebench.workflow.settings import grids, named_methods

_NEEDS = {
    "classifiers": "predict",
    "detectors": "score_samples",
    "scalers": "transform",
    "selectors": "transform",
}


def validate(config: Config) -> None:
    for number, entry in enumerate(config.datasets):
        if isinstance(entry, BuiltIn):
            load, place = import_path(BUILT_IN[entry.name]), f"datasets[{number}]"
            shared = (RecordingsEntry if entry.name in RECORDINGS else BuiltIn).model_fields
            own = {k: v for k, v in (entry.model_extra or {}).items() if k not in shared}
            _check_settings(load, own, place, also=shared)
    for method, kind, place in named_methods(config):
        _check_method(
            method, "detectors" if config.detect and kind == "classifiers" else kind, place
        )
    _check_hyperparameters(config)
    _check_tuning(config)
    _check_curves(config)


def check_class_weights(recipe: Recipe, info: DatasetInfo) -> None:
    """Weights are given by label, so only the table can show a misspelt one."""
    models = [recipe.classifier]
    tried = recipe.search.space.get("class_weight", []) if recipe.search else []
    for model in models:
        models += model.members
        for weights in (model.params.get("class_weight"), *tried):
            for label in weights if isinstance(weights, dict) else []:
                if label not in info.classes:
                    problem = f"{info.name} has no class {label!r}. {suggest(label, info.classes)}"
                    raise refusal(f"hyperparameters.{model.name}.class_weight", problem)


def _check_hyperparameters(config: Config) -> None:
    """Settings are checked even if their method is not chosen, so that no typo lies in wait."""
    own = [name for kind in methods.RESOLVE for name in getattr(config.custom, kind)]
    own += [method.name for method, *_ in named_methods(config) if "." in method.name]
    kinds = dict.fromkeys(SCALERS, "scalers")
    if config.detect:
        own += DETECTORS
    else:
        kinds |= dict.fromkeys(CLASSIFIERS, "classifiers")
    kinds |= dict.fromkeys(["pca", *RANKINGS], "selectors")
    for name, params in config.hyperparameters.items():
        place = f"hyperparameters.{name}"
        if name in ANALYSES:
            _check_settings(methods.analysis(config, name).load(), params, place)
        elif name in kinds:
            example = f"{name}10" if kinds[name] == "selectors" else name
            _check_method(methods.RESOLVE[kinds[name]](config, example, place), kinds[name], place)
        elif name not in own:
            raise refusal(place, f"unknown name. {suggest(name, [*kinds, *ANALYSES, *own])}")


def _check_tuning(config: Config) -> None:
    chosen = [name for grid in grids(config).values() for name in grid.classifiers or []]
    for name in config.tuning.classifiers:
        if name not in chosen and "classifiers" in config.model_fields_set:  # a preset adds it
            raise refusal("tuning.classifiers", f"{name!r} does not run. {suggest(name, chosen)}")
    for name in (*config.tuning.classifiers, *config.tuning.spaces):
        model, place = methods.classifier(config, name, "tuning.spaces"), f"tuning.spaces.{name}"
        for key, values in methods.search_space(config, model).items():
            if key == "multiclass":
                raise refusal(f"{place}.{key}", "cannot be tuned. Run each way under its own name.")
            if not values:
                raise refusal(f"{place}.{key}", "list at least one value.")
            for value in values:
                trial = model.model_copy(update={"params": model.params | {key: value}})
                _check_estimator(trial, "classifiers", place)


def _check_curves(config: Config) -> None:
    """Only the names: a value that the model refuses is shown as a gap in its curve."""
    place = "hyperparameters.validation_curves.vary"
    vary = config.hyperparameters.get("validation_curves", {}).get("vary") or {}
    for name, space in vary.items():
        model = methods.classifier(config, name, place)
        _check_keys(space, _setting_names(model), f"{place}.{name}")


def _check_method(method: Method, kind: str, place: str) -> None:
    family = method.base if kind == "selectors" and method.name[-1].isdigit() else None
    settings = f"hyperparameters.{family or method.name}"
    if method.path is None:
        _check_keys(method.params, [], settings)
        return
    try:
        target = method.load()
    except Exception as error:  # a user's module can raise anything as it is imported
        raise refusal(place, f"cannot import {method.path}: {error}") from None
    if kind == "protocols":
        if not method.base:
            if not hasattr(target, "split"):
                raise refusal(place, f"{method.path} is no splitter: it has no `split`.")
            _check_keys(method.params, inspect.signature(target).parameters, settings)
    elif kind == "selectors" and method.base in RANKINGS:
        _check_settings(target, method.params, settings)
    elif not all(hasattr(target, need) for need in ("fit", "get_params", _NEEDS[kind])):
        needs = f"`fit`, `get_params` and `{_NEEDS[kind]}`"
        raise refusal(place, f"{method.path} is not a scikit-learn estimator with {needs}.")
    else:
        _check_estimator(method, kind, settings)
    for member in method.members:
        _check_method(member, kind, place)


def _setting_names(method: Method) -> list[str]:
    target = method.load()
    if hasattr(target, "_get_param_names") and not hasattr(target, "get_booster"):
        return list(target._get_param_names())
    return list(target().get_params())  # XGBoost hides its names in **kwargs


def _check_estimator(method: Method, kind: str, place: str) -> None:
    known = _setting_names(method)
    _check_keys(method.params, [*known, "multiclass"] if kind == "classifiers" else known, place)
    if (scheme := method.params.get("multiclass")) not in (None, *MULTICLASS):
        raise refusal(f"{place}.multiclass", suggest(str(scheme), MULTICLASS))
    if scheme and isinstance(method.params.get("class_weight"), dict):
        raise refusal(f"{place}.class_weight", "with `multiclass`, only `balanced` is possible.")
    try:
        estimator = build(method, seed=0)
        estimator = estimator.estimator if scheme else estimator
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except (TypeError, ValueError, ImportError, AttributeError) as error:
        raise refusal(place, str(error)) from None


def _check_settings(
    function: Callable[..., Any], params: Mapping[str, Any], place: str, also: Iterable[str] = ()
) -> None:
    """Hold settings against a function's keyword-only arguments and their annotations."""
    arguments = inspect.signature(function, eval_str=True).parameters
    known = [name for name, argument in arguments.items() if argument.kind == argument.KEYWORD_ONLY]
    _check_keys(params, [*known, *also], place)
    for key, value in params.items():
        try:
            TypeAdapter(arguments[key].annotation).validate_python(value)
        except ValidationError as invalid:
            problem = f"{invalid.errors()[0]['msg']} (got {value!r})."
            raise refusal(f"{place}.{key}", problem) from None


def _check_keys(params: Mapping[str, Any], known: Iterable[str], place: str) -> None:
    names = list(known)
    if unknown := [key for key in params if key not in names]:
        problems = (
            refusal(f"{place}.{key}", f"unknown key. {suggest(key, names)}") for key in unknown
        )
        raise InputError("\n".join(map(str, problems)))
