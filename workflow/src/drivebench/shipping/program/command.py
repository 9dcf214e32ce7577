"""Predict with this exported model, as CSV on standard output.

It reads WAV, NumPy and plain CSV files, and prints what `drivebench predict` prints.
"""

import argparse
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from drivebench.core.bearing import bearing_orders, read_bearing, read_orders, written
from drivebench.core.errors import InputError
from drivebench.shipping.printing import write_csv
from drivebench.shipping.program.files import BLOCK, read_csv, read_file
from drivebench.shipping.program.runner import Answer, Program
from drivebench.sources.recordings import units
from drivebench.sources.recordings.channels import fitting, pick
from drivebench.sources.recordings.clock import read_clock
from drivebench.sources.recordings.rate import (
    Stored,
    corrects_headers,
    likeliest,
    settle_rate,
    stored_rate,
)


def main(model: Program) -> int:
    """A file that cannot be used is named, and gives the status 2 once the others are done."""
    args, status, header = _parser(model).parse_args(), 0, True
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
    if (
        model.signal
        and model.signal.defects
        and model.signal.orders
        and not (args.orders or args.bearing)
    ):
        used = written(model.signal.orders)
        warnings.warn(f"The defect orders of training were used: {used}.", stacklevel=1)
    answers: Callable[..., list[Answer]] = _table
    if model.signal:
        corrects = bool(args.rate) and corrects_headers(_headers(args.files), args.rate)
        answers = partial(_recording, corrects=corrects)
    for file in args.files:
        try:
            for answer in answers(model, file, args):
                write_csv({k: [v] for k, v in answer.items()}, sys.stdout, args.spreadsheet, header)
                header = False
        except (InputError, OSError) as error:
            print(f"Error: {file}: {getattr(error, 'strerror', error)}", file=sys.stderr)
            status = 2
    return status


def _parser(model: Program) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="FILE")
    add("--spreadsheet", action=argparse.BooleanOptionalAction, default=True, help="quote formulas")
    add("--machine", metavar="NAME", help="whose baseline a detector uses")
    if model.signal:
        add(
            "--rate",
            type=positive,
            metavar="HZ",
            help="samples a second, unless the files state it",
        )
        add("--rpm", type=positive, help="the shaft's speed, unless the files state it")
        add("--channels", metavar="A,B", help="their names, in the order of training")
        add("--windows", action="store_true", help="give a row for each window")
        add = parser.add_mutually_exclusive_group().add_argument
        add("--orders", metavar="NAME=X,...", help="default: those of training")
        add("--bearing", metavar="balls=N,ball=D,pitch=D")
    return parser


def positive(text: str) -> float:
    if not 0 < float(text) < np.inf:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


def _orders(args: argparse.Namespace) -> dict[str, float]:
    try:
        given = read_bearing(args.bearing) if args.bearing else read_orders(args.orders or {})
        numbers = {name: float(value) for name, value in given.items()}
    except ValueError as problem:
        raise InputError(f"--{'bearing' if args.bearing else 'orders'}: {problem}.") from None
    return bearing_orders(numbers) if args.bearing else numbers


def _table(model: Program, file: Path, args: argparse.Namespace) -> list[Answer]:
    return model.predict_table(read_csv(file), args.machine)


def _recording(
    model: Program, file: Path, args: argparse.Namespace, corrects: bool
) -> list[Answer]:
    signal, found = model.signal, read_file(file)
    signals = {name: values for name, values in found.items() if getattr(values, "ndim", 1)}
    arrays = [(name, v) for name, v in signals.items() if isinstance(v, np.ndarray) and len(v)]
    clocks = {name: read_clock(name, v, units.split(name)[1]) for name, v in arrays}
    clock = next(filter(None, clocks.values()), None)
    if clock and len(clock.jumps):
        raise InputError("Its times jump. `drivebench predict` reads files with lost samples.")
    numbers = _numbers(found)
    rate = settle_rate(args.rate if corrects else None, args.rate, _stored(numbers), clock)
    speeds = fitting(signal.rpm_from, numbers) if isinstance(signal.rpm_from, str) else []
    stored = (numbers[name] for name in speeds or fitting("*rpm*", numbers) if signal.rpm_from)
    rpm = args.rpm or next(stored, None)

    patterns = args.channels.split(",") if args.channels else signal.patterns
    names, remarks = pick([name for name in signals if not clocks.get(name)], patterns, file.stem)
    for remark in filter(None, [rate.conflict, *remarks]):
        warnings.warn(f"{file}: {remark}", stacklevel=1)
    wanted = zip(names, signal.units or [""] * len(names), strict=True)
    factors = [units.signal_factor(name, units.split(name)[1], unit) for name, unit in wanted]
    blocks = (
        np.column_stack([signals[name][start : start + BLOCK] for name in names]) * factors
        for start in range(0, min(len(signals[name]) for name in names), BLOCK)
    )
    given: dict[str, Any] = {"rpm": rpm, "orders": _orders(args), "machine": args.machine}
    answers = model.recording(blocks, rate.hertz, args.windows, **given)
    return [{"recording": str(file)} | answer for answer in answers]


def _numbers(found: dict[str, Any]) -> dict[str, float]:
    """A column that repeats one number states it, as a single number does."""
    arrays = {k: np.atleast_1d(v) for k, v in found.items() if isinstance(v, np.ndarray) and v.size}
    return {name: float(v[0]) for name, v in arrays.items() if v[0] == v[-1] and np.ptp(v) == 0}


def _stored(numbers: dict[str, float]) -> Stored | None:
    return likeliest(filter(None, map(stored_rate, numbers, numbers.values())))


def _headers(files: list[Path]) -> Iterator[list[Stored | None]]:
    for file in files:
        with suppress(InputError, OSError):  # reading it for its samples names the cause
            yield [_stored(_numbers(read_file(file)))]
