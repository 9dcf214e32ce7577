"""What the Snakefile needs of the package. It is imported on every start, so it stays light."""

import atexit
import json
import os
import shlex
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from drivebench.core.errors import InputError
from drivebench.core.files import index_beside, read_record
from drivebench.core.plan import Plan
from drivebench.core.secrets import stored_address
from drivebench.tracking.receipt import RECEIPT, is_current
from drivebench.workflow import fingerprint as marks
from drivebench.workflow import kept, state
from drivebench.workflow import surveys as recordings
from drivebench.workflow.resources import slow_jobs
from drivebench.workflow.settings import checked, secret_environment, with_paths

_PYTHON = [sys.executable, "-P", "-m"]
JOB = shlex.join([*_PYTHON, "drivebench.workflow.jobs"])
_ONE_THREAD = ["OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM"]
_AFTER_SUMMARY = {"report", "tracking", "shipping", "cli"}


load_plan = partial(read_record, Plan)


class Session:
    """One start of Snakemake. Only `start`, `finish` and `fail` change anything on disk."""

    def __init__(self, settings: dict[str, Any], project: Path) -> None:
        with _refusing():
            self.config = checked(settings, project)
        os.environ.update(secret_environment(self.config))
        # Snakemake logs its command line, and its own report shows its config.
        for address in filter(None, [self.config.tracking.uri, *self.config.sources]):
            sys.argv[:] = (word.replace(address, stored_address(address)) for word in sys.argv)
        if self.config.tracking.uri:
            settings["tracking"]["uri"] = stored_address(self.config.tracking.uri)
        if "sources" in settings:
            settings["sources"] = list(map(stored_address, self.config.sources))
        self._entries = {entry.name: entry for entry in self.config.datasets}
        self.datasets = list(self._entries)

        code = marks.package_checksums()
        planning = {folder: code[folder] for folder in code.keys() - _AFTER_SUMMARY}
        asked = self.config.model_dump(mode="json", exclude_unset=True)
        theirs = marks.named_code(asked, self.config.python_path)
        self._key = marks.fingerprint(asked, planning, theirs, marks.versions())
        self.report_key = marks.fingerprint(code)
        self.tracking_key = code["tracking"]

        # Snakemake asks again after each checkpoint, and must get the same answer.
        self.tracking_attempt = cache(self._tracking_attempt)
        self._has_warned = False
        self._held = ExitStack()
        self._is_own_command = state.COMMAND_VARIABLE not in os.environ
        """Otherwise `drivebench` started Snakemake, holds the lock and has the last word."""

    def sources(self, dataset: str) -> list[str]:
        files = [Path(file) for file in self._entries[dataset].files()]
        return [str(file) for table in files for file in (table, index_beside(table))]

    def settings_key(self, root: Path, files: list[str], may_renew: bool) -> str:
        """Names the stored settings. A new name makes Snakemake read and plan the datasets again.

        The number at its end goes up if nothing has changed, but a dataset must be tried again.
        """
        key = marks.fingerprint(self._key, marks.stamps(files))
        stored = [file.stem for file in (root / "results" / ".settings").glob(f"{key}-*.json")]
        number = max((int(name.rpartition("-")[2]) for name in stored), default=0)
        kinds = {name: recordings.is_recordings(entry) for name, entry in self._entries.items()}
        are_whole = (_is_whole(root, *kind) for kind in kinds.items())
        renew = may_renew and stored and (kept.may_be_outdated(root) or not all(are_whole))
        return f"{key}-{number + bool(renew)}"

    def settings(self, locate: Callable[[str], str]) -> str:
        """The config as JSON, with the user's files where the workflow finds them."""
        found = with_paths(self.config, lambda path: str(Path(locate(path)).absolute()))
        return found.model_dump_json(exclude_unset=True)

    def warn_of_slow_jobs(self, plans: list[Plan], root: Path) -> None:
        for plan in [] if self._has_warned else plans:
            print(slow_jobs(plan, root), end="", flush=True)
        self._has_warned = True

    def start(self, root: Path, local: bool) -> None:
        if self._is_own_command:
            with _refusing():
                self._held.enter_context(state.folder_lock(Path.cwd()))
            os.environ[state.COMMAND_VARIABLE] = shlex.join(["snakemake", *sys.argv[1:]])
        kept.keep(root, self.datasets)
        self._held.callback(kept.restore, root)
        atexit.register(self._held.close)  # on a full disk, Snakemake may end without `fail`
        if local and state.WARM_VARIABLE not in os.environ:
            with suppress(OSError):  # with no socket, each job loads the libraries itself
                os.environ[state.WARM_VARIABLE] = self._held.enter_context(warm_process())

    def finish(self, root: Path) -> None:
        with self._held:
            kept.forget(root)
            receipt = _stored(RECEIPT) if self.config.tracking.enabled else {}
            if receipt and not receipt["logged"]:
                print(receipt["message"], flush=True)
            if self._is_own_command and not self._announce():
                for dataset in self.datasets:  # or the next run would have nothing to do
                    state.plan_file(dataset).unlink()
                os._exit(1)

    def fail(self) -> None:
        self._held.close()
        if self._is_own_command and state.REFUSAL.exists():
            with _refusing():
                raise InputError(state.REFUSAL.read_text(encoding="utf-8"))

    def _announce(self) -> bool:
        """Print the outcome, unless a target left some undone. False if no model worked."""
        files = map(state.plan_file, self.datasets)
        plans = [load_plan(file) for file in files if file.exists()]
        wanted = [file for plan in plans for file in plan.jobs]
        wanted += [f"reports/{plan.name}.html" for plan in plans if plan.study]
        if len(plans) < len(self.datasets) or not all(map(os.path.exists, wanted)):
            return True
        from drivebench.scoring.terminal import announce

        worked = announce(Path.cwd(), [plan.name for plan in plans if plan.study])
        for plan in plans:
            if plan.problem:
                print(f"\n{plan.name} could not be used: {plan.problem}", flush=True)
        return worked

    def _tracking_attempt(self, root: Path) -> int:
        is_logged = is_current(root, self.config.tracking.uri)
        return _stored(root / RECEIPT).get("attempt", 0) + (not is_logged)


def _is_whole(root: Path, dataset: str, recorded: bool) -> bool:
    """False if the dataset could not be used, its recordings changed, or a file of it is gone."""
    plan, folder = _stored(root / state.plan_file(dataset)), root / "results" / dataset
    tables = _stored(folder / "run.json").get("tables", [])
    files = [root / file for file in plan.get("stored", [])]
    files += [folder / "tables" / f"{name}.parquet" for name in tables]
    changed = recorded and recordings.is_outdated(root / recordings.survey_file(dataset))
    return not (plan.get("problem") or changed) and all(map(Path.exists, files))


def _stored(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


@contextmanager
def _refusing() -> Iterator[None]:
    """End with the message and exit status 2, where Snakemake would print a traceback."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(2)


@contextmanager
def warm_process() -> Iterator[str]:
    """The address of a `jobs.warm`. That ends when its standard input closes, and so with us."""
    with (
        TemporaryDirectory(prefix="drivebench-") as private,
        socket.create_server(address := f"{private}/jobs", family=socket.AF_UNIX) as listener,
        subprocess.Popen(
            [*_PYTHON, "drivebench.workflow.jobs.warm", str(listener.fileno())],
            env=os.environ | {f"{library}_THREADS": "1" for library in _ONE_THREAD},
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        ),
    ):
        listener.close()
        yield address
