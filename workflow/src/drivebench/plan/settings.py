"""From the user's settings to the config that jobs get. No numerical library is imported."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from drivebench.core.config.datasets import BuiltIn
from drivebench.core.config.model import Config, MoreCells
from drivebench.core.config.parse import parse, refusal
from drivebench.core.errors import suggest
from drivebench.core.recipe import Method
from drivebench.core.secrets import without_secrets
from drivebench.plan import methods
from drivebench.sources.builtin import BUILT_IN


def checked(settings: Mapping[str, Any], project: Path) -> Config:
    """The config with known names only, and with its relative paths made to start at `project`."""
    config = parse(settings)
    _check_datasets(config)
    list(named_methods(config))
    for name in config.analyses:
        methods.analysis(config, name)

    def absolute(path: str) -> str:
        return str((project / Path(path).expanduser()).resolve())

    config.python_path = list(map(absolute, config.python_path))
    return with_paths(config, absolute)


def with_paths(config: Config, change: Callable[[str], str]) -> Config:
    config = config.model_copy(deep=True)
    for entry in config.datasets:
        if not isinstance(entry, BuiltIn):
            entry.name, entry.path = entry.name, change(entry.path)  # a link's target has another
        if entry.blind and entry.blind.path:
            entry.blind.path = change(entry.blind.path)
    return config


def secret_environment(config: Config) -> dict[str, str]:
    """A stored config has no password, so jobs get the store's whole address in this way."""
    uri = config.tracking.uri or ""
    hidden = uri != without_secrets(uri) and not os.environ.get("MLFLOW_TRACKING_URI")
    return {"MLFLOW_TRACKING_URI": uri} if hidden else {}


def use_python_path(config: Config) -> None:
    sys.path += [folder for folder in config.python_path if folder not in sys.path]


def grids(config: Config) -> dict[str, Config | MoreCells]:
    """Whatever lists methods, by the start of its keys' place in the config."""
    extra = {f"extra_cells[{number}].": grid for number, grid in enumerate(config.extra_cells)}
    return {"": config, **extra}


def named_methods(config: Config) -> Iterator[tuple[Method, str, str]]:
    """Each method that the config names, with its kind and its place in the config."""
    for kind, resolve in methods.RESOLVE.items():
        places = {name: f"custom.{kind}.{name}" for name in getattr(config.custom, kind)}
        for name in places.keys() & methods.BUILT_IN_NAMES:
            raise refusal(places[name], f"{name!r} is a built-in name. Choose another.")
        for prefix, grid in grids(config).items():
            places = dict.fromkeys(getattr(grid, kind) or [], prefix + kind) | places
        for name, place in places.items():
            yield resolve(config, name, place), kind, place


def _check_datasets(config: Config) -> None:
    for name, count in Counter(entry.name.casefold() for entry in config.datasets).items():
        if count > 1:
            raise refusal("datasets", f"two are named {name!r}. Give a table another `name`.")
    for number, entry in enumerate(config.datasets):
        if not isinstance(entry, BuiltIn):
            continue
        if entry.name not in BUILT_IN:
            hint = "A table of your own is an entry with `path` and `label`."
            problem = f"unknown name {entry.name!r}. {suggest(entry.name, BUILT_IN)} {hint}"
            raise refusal(f"datasets[{number}]", problem)
        if entry.blind and entry.blind.path:
            raise refusal(f"datasets[{number}].blind.path", "only a table can have a second file.")
    for source in config.sources:
        if source not in (known := ["local", "uci", "pypi"]) and "://" not in source:
            raise refusal("sources", f"{source!r} is no URL. {suggest(source, known)}")
