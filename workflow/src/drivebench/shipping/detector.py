"""An exported detector, which has a baseline for each machine."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.core.words import counted, listed, quoted
from drivebench.models.detectors.baselines import FEWEST_SAMPLES, healthy_needed
from drivebench.models.detectors.splits import Machine
from drivebench.models.detectors.strangeness import Baseline
from drivebench.models.pipeline import prepared
from drivebench.shipping.alarms import AlarmDecider
from drivebench.shipping.explain import COLUMNS
from drivebench.shipping.machines import MachineModel, name_machines
from drivebench.shipping.samples import Samples
from drivebench.sources.tables.times import are_dates


class DetectorModel(MachineModel):
    answers_with = "alarms"
    _decider = AlarmDecider

    @property
    def baselines(self) -> dict[str, Baseline]:
        return dict(self.pipeline[-1].estimator_.baselines_)

    @property
    def machine_column(self) -> str | None:
        return next(iter(self.card.groups), None)

    def answers(
        self, samples: Samples, plausible: float | None, novelty: bool, windows: bool
    ) -> pd.DataFrame:
        if novelty or plausible is not None:
            raise InputError(
                "--plausible and --novelty are for classifiers. A detector gives `score`."
            )
        return super().answers(samples, None, False, windows)

    def history(self, samples: Samples, answers: pd.DataFrame, time: str | None) -> pd.DataFrame:
        """With `machine` and `when`, and sorted by an index that can be drawn."""
        rows = np.arange(len(samples.X)) + 1
        keys = pd.DataFrame({"machine": samples.given["groups"], "at": rows})
        keys["when"], across = keys["at"].map("row {}".format), "Row"
        if samples.recordings is not None:
            keys["when"] = samples.recordings
        if (times := samples.times(time)) is not None:
            keys["when"], across = samples.text(time), str(time)
            keys["at"] = pd.to_datetime(times, unit="s") if are_dates(keys["when"]) else times
        if "windows" in answers:  # a row for each recording, even one that could not be used
            keys = keys.groupby(samples.recordings, sort=False).first()
            if times is None:
                keys["at"], across = np.arange(len(keys)) + 1, "Recording"
            keys = keys.reindex(answers["recording"]).fillna({"machine": "unreadable files"})
        keys = keys.assign(score=answers["score"].array, doubt=answers["doubt"].array)
        return keys.sort_values("at", kind="stable").set_index("at").rename_axis(across)

    def values(self, samples: Samples) -> np.ndarray:
        """What reaches the baselines."""
        return np.asarray(prepared(self.pipeline, samples.X, samples.given), dtype=float)

    def owners(self) -> list[str]:
        """For each of those values, the column that it comes from."""
        names = [column.name for column in self.card.columns]
        owners = [
            max((name for name in names if encoded.startswith(name)), key=len)
            for encoded in self.pipeline["prepare"].get_feature_names_out()
        ]
        if "keep" in self.pipeline.named_steps:
            return [owners[place] for place in self.pipeline["keep"].transformers[0][2]]
        return owners

    def _without_reference(self, samples: Samples, machine: str | None) -> Samples:
        name_machines(self.card, samples, None, machine)
        return self._checked(samples)

    def _with_reference(self, samples: Samples, reference: Samples, new: list[Machine]) -> Samples:
        baselines = self.pipeline[-1].estimator_
        needed = healthy_needed(baselines.false_alarms, baselines.later)
        for machine in new:
            if len(machine.rows) < FEWEST_SAMPLES:
                raise InputError(
                    f"The reference has {counted(len(machine.rows), 'sample')} of "
                    f"{quoted(machine.name)}. A baseline needs {FEWEST_SAMPLES}, and a threshold "
                    f"of its own {needed:,}."
                )
        if short := baselines.add(self.values(reference), new):
            warnings.warn(
                f"A threshold for {baselines.false_alarms * 100:g}% of false alarms needs "
                f"{needed:,} healthy samples, and the reference of {listed(map(quoted, short))} "
                "has fewer. How far above the usual score the threshold lies was taken from "
                "training.",
                stacklevel=4,
            )
        return self._checked(samples)

    def _checked(self, samples: Samples) -> Samples:
        """If only some machines lack a baseline, their answers are withheld instead."""
        known, names = self.baselines, set(samples.given["groups"])
        if names and names.isdisjoint(known):
            raise InputError(
                f"The model has no baseline for {listed(map(quoted, sorted(names)))}, only for "
                f"{listed(map(quoted, known))}. Give that machine's healthy data with --reference."
            )
        return samples

    def _contributions(self, samples: Samples, places: Sequence[int]) -> pd.DataFrame:
        """Which columns and channels make a sample strange. The healthy range is its machine's."""
        answers = pd.DataFrame(self.decider.answers(*self.judge(samples), None))
        card, baselines, X, owners = self.card, self.baselines, self.values(samples), self.owners()
        columns = {each.name: each for each in card.columns}
        channels = sorted(card.signal.channels if card.signal else [], key=len, reverse=True)
        lines = []
        for place in places:
            parts = pd.DataFrame(np.nan, owners, ["contribution", "healthy_low", "healthy_high"])
            if baseline := baselines.get(samples.given["groups"][place]):
                found = baseline.contributions(X[[place]])[0]
                parts[:] = np.column_stack([found, *baseline.scale.usual_range()])
            parts = parts.groupby(level=0).sum(min_count=1)
            whole = {"row": place + 1, "baseline": 0.0, "measure": "score", **answers.iloc[place]}
            ranked = parts.sort_values("contribution", ascending=False)
            for name, part in ranked.to_dict("index").items():
                column = columns[name]
                if column.kind == "categorical":
                    part |= {"healthy_low": np.nan, "healthy_high": np.nan}
                channel = next((c for c in channels if column.name.startswith(f"{c}_")), None)
                part |= {"feature": name, "value": samples.X[name].iloc[place], "channel": channel}
                lines.append(whole | part | {"healthy_values": column.healthy_values})
        return pd.DataFrame(lines).reindex(columns=[*COLUMNS[:-1], "channel", "doubt"])
