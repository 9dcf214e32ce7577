"""An exported model, ready to predict."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.core.info import Feature, Notice
from drivebench.core.words import counted, listed, quoted
from drivebench.shipping import archive
from drivebench.shipping.card import Card, Column
from drivebench.sources.tables import conform, read_features

FAR = 0.5
"""A value is far outside if it passes the training range by this share of the range's width."""


class Model:
    """A whole pipeline, from the table's columns to its labels."""

    def __init__(self, card: Card, pipeline: Pipeline) -> None:
        self._card, self._pipeline = card, pipeline
        self._used = [column for column in card.columns if column.used]

    def __repr__(self) -> str:
        card = self._card
        return (
            f"<Model of {card.dataset!r}: {card.scaler}/{card.selector}/{card.classifier}, "
            f"{card.metric} {card.score:.3f} under {card.protocol}>"
        )

    @property
    def info(self) -> dict[str, Any]:
        """The score, protocol, versions and so on. The keys are listed in docs/shipping.md."""
        return self._card.model_dump()

    @property
    def columns(self) -> list[str]:
        """The columns that a table must have."""
        return [column.name for column in self._used]

    @property
    def labels(self) -> list[str]:
        """The labels that it can predict, as the training table spelled them."""
        return [self._card.labels[position] for position in self._pipeline.classes_]

    def predict(self, table: str | PathLike[str] | pd.DataFrame, **reading: Any) -> pd.DataFrame:
        """`prediction` for each row, and `probability_<label>` if the model has probabilities.

        `reading` says how a file is read (`sheet`, `header`, `decimal`, ...). Empty cells, new
        categories and values far outside the training range each give a warning.
        """
        features = [Feature(name=column.name, kind=column.kind) for column in self._used]
        how = Reading(**reading)
        how.missing = [*how.missing, *self._card.missing]
        if isinstance(table, pd.DataFrame):
            X, notices = conform(table, features, how.missing)
        else:
            X, notices = self._read(Path(table), features, how)
        doubts = [notice.message for notice in notices]
        for doubt in (*doubts, *_far_outside(X, self._used), *self._new_categories(X)):
            warnings.warn(doubt, stacklevel=2)
        return self._answers(X)

    def _read(
        self, path: Path, features: list[Feature], how: Reading
    ) -> tuple[pd.DataFrame, list[Notice]]:
        try:
            return read_features(path, features, how)
        except InputError:
            if self._card.origin == "study":  # its published file has no header
                with suppress(InputError):
                    return _read_in_order(path, self._card.columns, how)
            raise

    def _answers(self, X: pd.DataFrame) -> pd.DataFrame:
        kinds = {c.name: "float64" if c.kind == "numeric" else "str" for c in self._card.columns}
        X = X.reindex(columns=list(kinds)).astype(kinds)
        prepare, classify = self._pipeline[:-1], self._pipeline[-1]
        names = [f"probability_{label}" for label in self.labels]
        names *= hasattr(classify, "predict_proba")
        if X.empty:
            return pd.DataFrame(columns=["prediction", *names], index=X.index)
        prepared = prepare.transform(X)
        answers = pd.DataFrame(classify.predict_proba(prepared) if names else None, X.index, names)
        answers.insert(0, "prediction", pd.Index(self._card.labels)[classify.predict(prepared)])
        return answers

    def _new_categories(self, X: pd.DataFrame) -> Iterator[str]:
        names = [column.name for column in self._card.columns if column.kind == "categorical"]
        encoder = self._pipeline["prepare"].named_transformers_["categorical"]
        for name, known in zip(names, encoder.categories_ if names else [], strict=True):
            if name in X and len(new := X[name][X[name].notna() & ~X[name].isin(known)]):
                yield (
                    f"{quoted(name)} has values that training never saw, in "
                    f"{counted(len(new), 'row')}: {listed(map(quoted, new.unique()))}."
                )


def load_model(path: str | PathLike[str], trust: Collection[str] = ()) -> Model:
    """Open a file from `drivebench export`. No code in the file is ever run.

    `trust` lists the import paths of your own classes and functions, if the model has any.
    """
    return Model(*archive.read(Path(path), [trust] if isinstance(trust, str) else trust))


def _read_in_order(
    path: Path, columns: list[Column], how: Reading
) -> tuple[pd.DataFrame, list[Notice]]:
    places = [Feature(name=f"column {place + 1}") for place in range(len(columns))]
    X, notices = read_features(path, places, how)
    message = f"{path.name} has no header. Its first {len(columns)} columns were taken in order."
    notices.append(Notice(code="no-header", message=message))
    return X.set_axis([column.name for column in columns], axis=1), notices


def _far_outside(X: pd.DataFrame, columns: list[Column]) -> Iterator[str]:
    far, examples = pd.Series(False, range(len(X))), []
    for column in columns:
        if column.low is None or column.high is None:
            continue
        values, margin = X[column.name].to_numpy(), FAR * (column.high - column.low)
        if (outside := (values < column.low - margin) | (values > column.high + margin)).any():
            far |= outside
            examples.append(
                f"{quoted(column.name)} ({values[outside][0]:.4g} in data row "
                f"{outside.argmax() + 1}; trained on {column.low:.4g} to {column.high:.4g})"
            )
    if examples:
        yield (
            f"Values lie far outside the training range in {far.sum():,} of "
            f"{counted(len(X), 'row')}, so those predictions are doubtful: {listed(examples, 3)}."
        )
