"""Whether this installation can run the kernels."""


def kernels_available() -> bool:
    """Import numba, which takes long enough to be left until a kernel is needed."""
    try:
        import numba
    except (ImportError, OSError):
        return False
    return not numba.config.DISABLE_JIT
