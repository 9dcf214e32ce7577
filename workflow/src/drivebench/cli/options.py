"""Argument types and options that several subcommands share."""

import argparse


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def add_running_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cores", type=_cores, metavar="N", help="default: all")
    parser.add_argument(
        "--time-limit", type=float, metavar="SECONDS", help="stop a cell after this (default: 7200)"
    )


def _cores(text: str) -> int | None:
    if text != "all" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"expected a number from 1, or all; got {text!r}")
    return None if text == "all" else int(text)
