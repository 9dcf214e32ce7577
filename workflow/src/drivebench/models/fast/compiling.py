"""How kernels are compiled, and kept on disk for the next job."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_name
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features

# For a function that only kernels call. It is cached as part of them.
helper = njit(nogil=True, error_model="numpy")


def _edition() -> str:
    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    processor = get_host_cpu_name() + get_host_cpu_features()
    return hashlib.sha256(b"".join([*sources, processor.encode()])).hexdigest()[:12]


_EDITION = _edition()


class _Cache(FunctionCache):
    """A folder that is full, or cannot be read, costs a compile and not the model."""

    def load_overload(self, *args: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(*args)

    def save_overload(self, *args: Any) -> None:
        with suppress(OSError):
            super().save_overload(*args)


def kernel(function: Callable) -> Any:
    """For a function that Python calls, always with the same types.

    Numba names cache files after the function, watches only the file that defines it, and takes no
    lock. With the package's code and the processor in that name, a cached kernel is never stale,
    and jobs that write one file at the same moment write the same code.
    """
    function.__qualname__ += f"_{_EDITION}"
    compiled = helper(function)
    with suppress(RuntimeError):  # no folder is writable, so every job compiles
        compiled._cache = _Cache(function)
    return compiled
