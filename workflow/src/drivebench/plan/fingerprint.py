"""Checksums of what decides a result: settings, code and library versions."""

import ast
import hashlib
import json
import platform
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

PACKAGE = Path(__file__).parents[1]
TRAINING_LIBRARIES = ["numpy", "scipy", "scikit-learn", "xgboost", "xgboost-cpu", "numba"]
_OTHER_LIBRARIES = ["drivebench", "pandas", "snakemake", "mlflow", "seaborn", "matplotlib"]
_NEUTRAL = ("drivebench.core", "drivebench.records.results")
"""These only carry settings, and the settings themselves are in each fingerprint."""


def fingerprint(*parts: Any) -> str:
    text = json.dumps(to_jsonable_python(parts), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for library in (*_OTHER_LIBRARIES, *TRAINING_LIBRARIES):
        try:
            found[library] = version(library)
        except PackageNotFoundError:  # of the two builds of XGBoost, one is installed
            continue
    return found


def stamps(files: Iterable[str | Path]) -> dict[str, tuple[int, int]]:
    """Size and time of last change: a quick way to tell that a file needs reading again."""
    states = {str(file): Path(file).stat() if Path(file).exists() else None for file in files}
    return {
        file: (state.st_size, max(state.st_mtime_ns, state.st_ctime_ns)) if state else (-1, -1)
        for file, state in states.items()
    }


def code_files(modules: Iterable[str]) -> list[Path]:
    """The files of these modules, and of the modules beside them that they import."""
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and (file := _source(module)):
            found[module] = file
            waiting += _imports(module, file)
    return [found[module] for module in sorted(found)]


def checksum(files: Iterable[Path]) -> str:
    return fingerprint([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])


@cache
def _source(module: str) -> Path | None:
    """The file of a module of ours or of the user's. Installed libraries count by their version."""
    if module.startswith(_NEUTRAL):
        return None
    top, *inner = module.split(".")
    if top == "drivebench":
        folders = [PACKAGE.parent]
    else:
        folders = [Path(entry) for entry in sys.path if not _is_library_folder(Path(entry))]
    for folder in folders:
        base = folder.joinpath(top, *inner)
        for file in (base / "__init__.py", base.with_suffix(".py")):
            if file.is_file():
                return file
    return None


def _is_library_folder(folder: Path) -> bool:
    return folder.name in ("site-packages", "dist-packages") or (folder / "os.py").exists()


def _imports(module: str, file: Path) -> list[str]:
    package = module.split(".") if file.name == "__init__.py" else module.split(".")[:-1]
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            origin = ".".join([*start, *filter(None, [node.module])])
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return [name for name in names if name and not name.startswith(".")]
