"""`python -m drivebench.jobs PLAN STAGE OUTPUT [ATTEMPTS_LEFT]`.

Standard output is for the user; standard error goes to the job's log.
"""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path

_MODULES = {
    "table": "data",
    **dict.fromkeys(["folds", "rank", "cell", "analyse"], "training"),
    **dict.fromkeys(["summarise", "track", "report", "index"], "results"),
}


def main(plan_file: str, stage: str, output: str, attempts_left: str = "0") -> int:
    gc.disable()  # collecting while the libraries load costs a tenth of a short job
    from drivebench.core.errors import InputError
    from drivebench.core.files import write_text
    from drivebench.core.plan import Plan
    from drivebench.jobs.task import Task
    from drivebench.plan.state import CRASH, REFUSAL

    run = getattr(import_module(f"drivebench.jobs.{_MODULES[stage]}"), stage)
    gc.freeze()
    gc.enable()
    plan = Plan.load(Path(plan_file))
    sys.path += plan.config.python_path
    try:
        run(Task(plan, Path(output), last_attempt=int(attempts_left) <= 0))
    except InputError as error:
        print(error, file=sys.stderr)
        write_text(REFUSAL, str(error))
        return 2
    except Exception as error:
        write_text(CRASH, f"Making {output} failed with {type(error).__name__}: {error}")
        raise
    return 0


if __name__ == "__main__":
    status = main(*sys.argv[1:])
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # every file is closed, and unloading the libraries takes long
