"""The DataFrame that `predict` gives, and what it warns of."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.core.words import counted, listed, quoted
from drivebench.decide.plausible import Sets
from drivebench.shipping.card import Safeguards
from drivebench.shipping.samples import Samples

OTHER_LENGTH = 2
"""A recording is of another length if it passes the range of training by this factor."""


def check_wishes(safeguards: Safeguards, plausible: float | None, novelty: bool) -> None:
    again = "If it is from an earlier release, run the study again and export it again."
    if plausible is not None and not 0 < plausible < 1:
        raise InputError(
            f"--plausible takes a share between 0 and 1, such as 0.9, not {plausible:g}."
        )
    if plausible is not None and not safeguards.sets:
        raise InputError(
            f"--plausible needs held-out probabilities, which this model lacks. {again}"
        )
    if novelty and not safeguards.detector:
        raise InputError(f"--novelty needs a detector, which this model lacks. {again}")


def by_sample(samples: Samples, answers: dict[str, np.ndarray]) -> pd.DataFrame:
    keys = {"recording": samples.recordings, "start": samples.starts}
    about = pd.DataFrame({k: v for k, v in keys.items() if v is not None}, samples.X.index)
    return _joined(about, samples.kept, _frame(answers).set_axis(samples.X.index))


def by_recording(samples: Samples, answers: dict[str, np.ndarray]) -> pd.DataFrame:
    """A raw file that could not be used keeps its row, with the cause as its doubt."""
    assert samples.recordings is not None
    firsts = [rows[0] for rows in samples.files()]
    names = samples.recordings[firsts]
    kept = samples.kept.iloc[firsts].set_axis(names) if samples.listed is None else samples.listed
    table = _frame(answers).set_axis(names).reindex(kept.index)
    table["windows"] = table["windows"].fillna(0).astype(int)
    table["doubt"] = table["doubt"].fillna(samples.unusable)
    about = pd.DataFrame({"recording": kept.index}, kept.index)
    return _joined(about, kept, table).reset_index(drop=True)


def doubts_in(table: pd.DataFrame) -> Iterator[str]:
    if len(doubted := table[table["doubt"] != ""]):
        withheld = counted(doubted["prediction"].isna().sum(), "is", "are")
        yield (
            f"{len(doubted):,} of {counted(len(table), 'answer')} in doubt, and {withheld} "
            f"withheld. The first reason: {doubted['doubt'].iloc[0].rstrip('.')}."
        )


def weak_sets(sets: Sets, level: float, unit: str) -> Iterator[str]:
    if (1 - level) * (sets.samples + 1) < 1 - 1e-9:
        yield (
            f"Only {counted(sets.samples, f'held-out {unit}')} calibrate the plausible "
            f"sets. That is too few for {level:g}, so each set holds every label."
        )


def other_lengths(table: pd.DataFrame, trained: tuple[int, int]) -> Iterator[str]:
    """A mean over few rows scatters more than the calibration allows for."""
    low, high = trained
    windows = table.set_index("recording")["windows"]
    if len(
        odd := windows[(windows > 0) & ~windows.between(low / OTHER_LENGTH, high * OTHER_LENGTH)]
    ):
        usual = counted(high, "row") if low == high else f"{low:,} to {high:,} rows"
        named = (f"{quoted(name)} ({count:,})" for name, count in odd.items())
        yield (
            f"Verdicts were calibrated on recordings of {usual}. They are doubtful for those "
            f"that are much shorter or longer: {listed(named)}."
        )


def _frame(answers: dict[str, np.ndarray]) -> pd.DataFrame:
    text = [name for name, values in answers.items() if values.dtype == object]
    return pd.DataFrame(answers).astype(dict.fromkeys(text, "str"))


def _joined(about: pd.DataFrame, kept: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    taken = {*about, *answers}
    kept = kept.rename(columns=lambda name: f"input_{name}" if name in taken else name)
    return pd.concat([about, kept, answers], axis="columns")
