"""The cells of one protocol: how sure their scores are, their verdicts, and what to expect."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from drivebench.core.names import AUTO, BASELINE, REFERENCED
from drivebench.core.plan import Plan
from drivebench.core.recipe import Cell
from drivebench.core.stakes import stakes_of
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold
from drivebench.records.outcome import CellResult
from drivebench.scoring.best_of_many import expect, shortlist, units_to_halve
from drivebench.scoring.decisions import Decisions
from drivebench.scoring.evidence import Evidence, weigh
from drivebench.scoring.measures import (
    COST,
    MEASURES,
    RECORDING,
    Measure,
    fold_counts,
    fold_values,
    is_pooled,
)
from drivebench.scoring.tally import Tally, Units
from drivebench.scoring.verdicts import Tests, against_chance, against_leader
from drivebench.training.units import are_opposed, held_out

TESTS = ["difference", "p_value", "p_worse", "p_equivalent", "p_better", "p_holm"]
CHOSEN_BEFORE = (AUTO, AUTO + REFERENCED)


class Contest:
    """Cells enter one by one, and leave only their evidence behind."""

    def __init__(self, plan: Plan, protocol: str, data: Dataset, folds: list[Fold]) -> None:
        assert plan.study
        self._protocol, self._data = plan.study.splits[protocol].protocol, data
        self._metric, self._rope = plan.study.metric, plan.config.ranking.rope
        self._stakes = stakes_of(plan.config, data.info)
        self.unit, of_row = held_out(self._protocol, data, folds)
        self._units = Units(of_row, data.y, len(data.info.classes))
        self.opposed = are_opposed(data.y, folds)
        by_rows = COST if self._stakes.has_costs else self._metric
        by_verdicts = self._stakes.per_recording and not _all_faulty(data, self._stakes.healthy)
        self.ranking = RECORDING + by_rows if by_verdicts else by_rows
        """The name of the measure that ranks: what the user decides on, in their unit."""
        self._measures = {self._metric: MEASURES[self._metric]}
        self._evidence: dict[str, dict[Cell, Evidence]] = defaultdict(dict)
        self._counted: dict[str, int] = {}

    def add(self, cell: Cell, result: CellResult) -> tuple[dict[str, float], Decisions]:
        """Enter a cell that finished. Gives its leaderboard columns, and what it decided."""
        columns: dict[str, float] = {}
        counts = fold_counts(result)
        by_fold = self.tally(result.predictions, by_fold=True)
        whole = self.tally(result.predictions) if is_pooled(counts) else by_fold
        for name, measure in MEASURES.items():
            tally = by_fold if name == "accuracy" else whole
            columns |= self._enter(cell, measure, tally, fold_values(counts, name).mean())
        decisions = Decisions(result, self._protocol, self._data, self._stakes)
        for measure, predictions in decisions.measured(self._metric):
            self._measures[measure.name] = measure
            columns |= self._enter(cell, measure, self.tally(predictions))
        return columns, decisions

    def best_first(self) -> list[Cell]:
        """The models that finished, without the baseline. The first is the best cell.

        That is `auto` unless it is shown to be worse, and otherwise the one with the best score.
        This is the one rule for the terminal, the report, the analyses, MLflow and the export.
        """
        return list(dict.fromkeys([*self._shortlist()[:1], *self._models()]))

    def _models(self) -> list[Cell]:
        return [cell for cell in self._by_score(self.ranking) if cell.classifier != BASELINE]

    def _shortlist(self) -> list[Cell]:
        if not (cells := self._models()):
            return []
        before = np.array([cell.classifier in CHOSEN_BEFORE for cell in cells])
        rope = self._rope * self._measures[self.ranking].unit
        return [cells[place] for place in shortlist(self._of(cells), before, rope)]

    def tally(self, predictions: pd.DataFrame, by_fold: bool = False) -> Tally:
        """`by_fold` gives every fold the same weight, as a mean over the folds does."""
        fold, row, truth, named = (
            predictions[["fold", "row", "truth", "prediction"]].to_numpy(int).T
        )
        weights = 1 / np.bincount(fold)[fold] if by_fold else np.ones(len(fold))
        return self._units.tally(self._data.X.index.get_indexer(row), truth, named[None], weights)

    def _enter(
        self, cell: Cell, measure: Measure, tally: Tally, mean: float | None = None
    ) -> dict[str, float]:
        """The leaderboard's columns for a measure. `mean` replaces the score of the whole tally."""
        evidence = weigh(tally, measure)
        if mean is not None:
            evidence = evidence.about(np.array([mean]))
        self._evidence[measure.name][cell], self._counted[measure.name] = evidence, tally.units
        low, high = sorted(measure.sign * float(end[0]) for end in (evidence.low, evidence.high))
        name, score = measure.name, measure.sign * float(evidence.score[0])
        return {name: score, f"{name}_low": low, f"{name}_high": high}

    def _by_score(self, name: str) -> list[Cell]:
        """Rows settle a tie between verdicts on recordings. Other ties keep their order."""
        both = self._evidence[name], self._evidence[name.removeprefix(RECORDING)]
        return sorted(both[0], key=lambda cell: [-round(by[cell].score[0], 12) for by in both])

    def standings(self) -> dict[Cell, dict[str, Any]]:
        """The baseline is judged by what a blind answer scores, which folds cannot spoil."""
        if not (cells := self._by_score(self.ranking)):
            return {}
        measure = self._measures[self.ranking]
        leader, rope = self._of(cells[:1]), self._rope * measure.unit
        models = [cell for cell in cells[1:] if cell.classifier != BASELINE]
        tests = against_leader(self._of([cells[0], *models]), rope)
        found = dict(zip(models, _rows(tests), strict=True))
        (blind,) = _rows(against_chance(leader, len(models) + 1, rope))
        rows: dict[Cell, dict[str, Any]] = {cells[0]: {"rank": 1, "verdict": "leader"}}
        gaps = measure.sign * (self._of(cells).score - leader.score)
        for rank, cell in enumerate(cells[1:], start=2):
            rows[cell] = {"rank": rank, "difference": gaps[rank - 1], **found.get(cell, blind)}
        return rows

    def choices(self) -> Iterator[dict[str, Any]]:
        """What to expect of the best cell by each measure, first by the one that ranks."""
        if not (cells := self._shortlist()):
            return
        tried = len(cells if cells[0].classifier in CHOSEN_BEFORE else self._models())
        for name in dict.fromkeys([self.ranking, *self._measures]):
            measure, judged, units = (
                self._measures[name],
                self._of(cells, name),
                self._counted[name],
            )
            guessing = against_chance(judged.take([0]), tried, self._rope * measure.unit)
            yield {
                "protocol": cells[0].protocol,
                "metric": name,
                **expect(judged, measure, self.opposed)._asdict(),
                **cells[0]._asdict(),
                "models": tried,
                "chance": measure.sign * judged.chance[0] + 0.0,
                "p_chance": guessing.p_holm[0],
                "unit": self.unit,
                "units": units,
                "units_to_halve": units_to_halve(units),
                "row_share": judged.row_share[0],
            }

    def _of(self, cells: list[Cell], name: str | None = None) -> Evidence:
        return Evidence.join([self._evidence[name or self.ranking][cell] for cell in cells])


def _all_faulty(data: Dataset, healthy: int | None) -> bool:
    """If every recording holds a fault, no verdict can be better than always raising an alarm."""
    if healthy is None:
        return False
    return bool(pd.Series(data.y != healthy).groupby(data.recordings).any().all())


def _rows(tests: Tests) -> list[dict[str, Any]]:
    return pd.DataFrame(tests._asdict() | {"verdict": tests.verdict}).to_dict("records")
