"""The functions for notebooks. They call the same workflow as the command does."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from drivebench.core.config.datasets import TableEntry
from drivebench.core.config.parse import parse
from drivebench.core.files import atomic
from drivebench.plan.launch import run_table
from drivebench.records.results import Results, find_results
from drivebench.sources.tables.sheet import named_sheet


def run(
    table: str | PathLike[str] | pd.DataFrame,
    label: str,
    *,
    out: str | PathLike[str] = ".",
    cores: int | None = None,
    **settings: Any,
) -> Results:
    """Benchmark a table, and write `config/`, `results/` and `reports/` into `out`.

    `settings` are config keys, both a table's (`group`, `time`, `ignore`, `name`) and top-level
    ones (`classifiers`, `hyperparameters`). A DataFrame is first saved under `out/data`.
    A model that failed has its status in the results; bad input raises `InputError`.
    """
    entry = {key: settings.pop(key) for key in list(settings) if key in TableEntry.model_fields}
    entry |= {"label": label, "path": "table" if isinstance(table, pd.DataFrame) else str(table)}
    (checked,) = parse({**settings, "datasets": [entry]}).datasets
    if isinstance(table, pd.DataFrame):
        entry["path"] = str(_save(table, Path(out, "data"), checked.name))
        entry["name"] = checked.name
    run_table(entry, settings, Path(out), cores, command="drivebench.run(...)")
    return load_results(out, checked.name)


def load_results(folder: str | PathLike[str] = ".", dataset: str | None = None) -> Results:
    """The results under `folder/results`. A folder with one dataset needs no `dataset`."""
    return Results(find_results(Path(folder).resolve(), dataset))


def _save(table: pd.DataFrame, folder: Path, name: str) -> Path:
    """The suffix keeps it apart from any file of the user's."""
    path = folder / f"{name}.dataframe.parquet"
    table = named_sheet(name, table, map(str, table.columns)).cells
    mixed = [column for column, kind in table.dtypes.items() if kind == "object"]
    with atomic(path) as scratch:
        table.astype(dict.fromkeys(mixed, "str")).to_parquet(scratch, index=False)
    return path
