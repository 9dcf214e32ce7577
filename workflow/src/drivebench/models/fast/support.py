"""Whether this installation can run the kernels, and a clock that leaves out loading them."""

from functools import cache
from time import process_time
from typing import Any


class _Loading:
    """Adds up the CPU time spent on importing numba or JAX, compiling, and reading a cache."""

    seconds, depth = 0.0, 0

    def on_start(self, *_event: Any) -> None:
        if self.depth == 0:
            self.started = process_time()
        self.depth += 1

    def on_end(self, *_event: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += process_time() - self.started

    __enter__, __exit__ = on_start, on_end


LOADING = _Loading()


def working_time() -> float:
    """`time.process_time`, less what a job spends once on getting kernels ready."""
    return process_time() - LOADING.seconds


@cache
def kernels_available() -> bool:
    """Import numba, which takes long enough to be left until a kernel is needed."""
    try:
        with LOADING:
            import numba
            from numba.core import event, registry

            registry.cpu_target.target_context.refresh()  # what the first kernel would wait for
    except (ImportError, OSError):
        return False

    class Listener(event.Listener):
        on_start, on_end = LOADING.on_start, LOADING.on_end

    event.register("numba:compiler_lock", Listener())
    return not numba.config.DISABLE_JIT
