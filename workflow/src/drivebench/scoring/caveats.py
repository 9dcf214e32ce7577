"""What must be said wherever a dataset's scores are shown."""

import pandas as pd

from drivebench.core.info import DatasetInfo
from drivebench.core.recipe import Cell
from drivebench.core.words import listed
from drivebench.models.classifiers import WITHOUT_ONNX
from drivebench.records.results import StudyResults
from drivebench.scoring import lookup
from drivebench.scoring.names import Names

LEAKS = ("leaking-column",)
"""The checks that find a column from which a model could read the label."""


def export_limits(results: StudyResults, cell: Cell) -> str:
    """A sentence to append wherever this cell is recommended."""
    if lookup.rows_of(results.leaderboard, cell)["model_bytes"].isna().any():
        return " It cannot be exported, because the trained model cannot be stored."
    if results.run.study.cell_job(cell).recipe.classifier.base in WITHOUT_ONNX:
        return " It can be exported as a model file, but not as ONNX."
    return ""


def nature(info: DatasetInfo) -> list[str]:
    """`synthetic` and `sample`, as far as they apply."""
    applies = {"synthetic": info.origin == "synthetic", "sample": info.sampled_from}
    return [mark for mark, holds in applies.items() if holds]


def marked(results: StudyResults, title: str) -> str:
    """A figure's title, so that the figure keeps its caveat when it leaves the page."""
    marks = " ".join(nature(results.run.info))
    return f"{title} ({'synthetic data' if marks == 'synthetic' else marks})" if marks else title


def unseen(results: StudyResults, protocol: str) -> str:
    """What a protocol's test rows stand for, to follow the word "on"."""
    study = results.run.study
    method = study.splits[protocol].protocol
    meanings = {
        "grouped": f"unseen {Names(study).units(protocol, 'group')}",
        "forward": "later data",
        "contiguous": "unseen stretches of the data",
        **dict.fromkeys(["shuffled", "holdout"], "new rows from the same source"),
    }
    return meanings.get(method.base or "", f"the test rows of {method.title}")


def is_random(results: StudyResults, protocol: str) -> bool:
    """Whether the protocol draws its test rows at random from among the training rows."""
    return results.run.study.splits[protocol].protocol.base in ("shuffled", "holdout")


def engines(results: StudyResults, board: pd.DataFrame) -> str:
    """A sentence to append wherever the times of these rows of the leaderboard are shown."""
    ours = board.loc[board["engine"].str.contains("fast", na=False), "classifier"].unique()
    if not len(ours):
        return ""
    who = listed(map(Names(results.run.study).noun, ours), most=len(ours))
    text = f" The times of {who} are those of drivebench's own kernels, not of scikit-learn"
    if board["engine"].str.contains("library", na=False).any():
        text += ", and the other library classifiers' are the libraries' own"
    return f"{text}. To compare the libraries, set the engine to “library”."
