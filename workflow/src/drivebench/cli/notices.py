"""Showing the library's warnings as lines on standard error."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def plain_warnings() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for text in dict.fromkeys(" ".join(str(each.message).split()) for each in caught):
        print(f"Warning: {text}", file=sys.stderr)
