"""Run again just the cells that failed or timed out."""

import argparse
from pathlib import Path

from drivebench.cli.options import add_running_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="root", type=Path, default=Path(), metavar="DIR", help="default: here"
    )
    add_running_options(parser)


def execute(args: argparse.Namespace) -> int:
    import json

    from drivebench.core.files import write_text
    from drivebench.plan.cache import load_plan
    from drivebench.plan.launch import snakemake
    from drivebench.plan.retry import failed_files
    from drivebench.plan.state import STATE, folder_lock
    from drivebench.records.results import StudyResults, result_folders
    from drivebench.summary.terminal import announce

    root, retried = args.root, []
    for name, folder in result_folders(root).items():
        results = StudyResults(folder)
        if not results.has_failures():
            continue
        config = results.run.config.model_dump(mode="json")
        if args.time_limit is not None:
            config["time_limit"] = args.time_limit
        plan, _ = load_plan(config, Path.cwd(), root)
        with folder_lock(root):
            write_text(root / STATE / "retry.json", json.dumps(config))
            for file in failed_files(plan.studies[name], root):
                file.unlink()
        snakemake(root / STATE / "retry.json", root, args.cores, results.run.command)
        retried.append(name)
    if not retried:
        print("Nothing failed, so there is nothing to retry.")
    return 0 if not retried or announce(root, retried) else 1
