"""A run's last words: the leaderboard, what went wrong, and where the report is."""

import shlex
from pathlib import Path

import pandas as pd

from drivebench.core.words import printable
from drivebench.records.results import CELL, StudyResults
from drivebench.scoring.caveats import marked
from drivebench.scoring.detection_words import findings, overview
from drivebench.scoring.expectation import alarms, expectations, ranking_measure, title
from drivebench.scoring.next_steps import next_steps

MOST_ROWS = 15


def announce(workdir: Path, datasets: list[str]) -> bool:
    """Print the outcome of each dataset, and say whether any model but the baseline worked."""
    worked = False
    for name in datasets:
        results = StudyResults(workdir / "results" / name)
        board, ending = (
            (_detectors, _found) if results.run.config.detect else (_leaderboard, _expected)
        )
        lines = ["", *board(results), *_warnings(results), *_failures(results, workdir)]
        lines += ending(results)
        print(*map(printable, lines), sep="\n")
        worked |= results.best() is not None or (results.leaderboard["status"] == "ok").all()
        print(f"\nReport: {workdir / 'reports' / name}.html", flush=True)
    if not worked:
        print("\nNo model succeeded under the protocol that decides the ranking.", flush=True)
    return worked


def _detectors(results: StudyResults) -> list[str]:
    study = results.run.study
    heading = f"{study.name}: detectors, tested on {study.splits[study.protocol].protocol.title}"
    table = overview(results, study.protocol).to_string(index=False)
    return [marked(results, heading), *table.splitlines()]


def _found(results: StudyResults) -> list[str]:
    return ["", *(f"{lead} {text}" for lead, text in findings(results).items())]


def _leaderboard(results: StudyResults) -> list[str]:
    study, measure = results.run.study, ranking_measure(results)
    board = results.leaderboard.assign(score=lambda rows: _scores(rows, measure))
    shown = board[board["protocol"] == study.protocol].set_index(CELL[1:])
    table = shown[["score"]].rename(columns={"score": study.protocol})
    for protocol, rows in board[board["protocol"] != study.protocol].groupby("protocol"):
        table[protocol] = rows.set_index(CELL[1:])["score"]
    table["verdict"] = shown["verdict"]
    table = table.reset_index()[["classifier", "scaler", "selector", *table.columns]].fillna("")
    heading = f"{marked(results, study.name)}: {title(measure)}, ranked by {study.protocol}"
    lines = [heading, *table.head(MOST_ROWS).to_string(index=False).splitlines()]
    if (info := results.run.info).sampled_from:
        lines[0] += f", on a sample of {info.rows:,} rows"
    if len(table) > MOST_ROWS:
        lines.append(f"... and {len(table) - MOST_ROWS} more")
    if any("*" in line for line in lines[1:]):
        lines.append("* did not converge")
    return lines


def _scores(board: pd.DataFrame, metric: str) -> pd.Series:
    score = board[metric].map("{:.3f}".format)
    if f"{metric}_std" in board:
        score += board[f"{metric}_std"].map(lambda std: "" if pd.isna(std) else f" ± {std:.3f}")
    score += (board["folds_unconverged"] > 0).map({True: "*", False: " "})
    return score.where(board["status"] == "ok", board["status"])


def _expected(results: StudyResults) -> list[str]:
    if not (found := expectations(results)):
        return []
    first, *others = found
    lines = [first.pick(), first.expect(), first.range(), first.allowance(), alarms(results)]
    lines.append(_blind(results))
    lines += [each.beside(first) for each in others if not each.leaks]
    lines = ["", *filter(None, lines)]
    for step in next_steps(results):
        lines += ["", f"Next: {step.advice} {step.evidence}", f"  {step.command}"]
    return lines


def _blind(results: StudyResults) -> str:
    if "blind_scores" not in results.tables:
        return ""
    blind, metric = results.table("blind_scores").iloc[0], results.run.study.metric
    return (
        f"Blind test: {blind['classifier']} scored {blind[metric]:.3f} {title(metric)} on "
        f"{blind['rows']:,} rows that were set aside."
    )


def _warnings(results: StudyResults) -> list[str]:
    notices = results.run.info.warnings
    if results.run.config.detect:  # its last words tell of drift
        notices = [notice for notice in notices if notice.code != "drift"]
    return ["", *(f"{notice.code}: {notice.message}" for notice in notices)] if notices else []


def _failures(results: StudyResults, workdir: Path) -> list[str]:
    parts = [results.leaderboard.assign(analysis="")]
    if "analyses" in results.tables:
        parts.append(results.table("analyses"))
    jobs = pd.concat(parts)
    lines = [
        f"  {f'{job.analysis} of ' if job.analysis else ''}{'/'.join(job[CELL])}: "
        f"{job.status}. {job.cause}"
        for _, job in jobs[jobs["status"] != "ok"].iterrows()
    ]
    if not lines:
        return []
    retry = shlex.join(["drivebench", "retry", "--from", str(workdir)])
    return ["", f"{len(lines)} did not finish:", *lines, f"To try just these again: {retry}"]
