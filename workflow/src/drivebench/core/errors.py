"""The errors that users are meant to see, and help with wording them."""

from collections.abc import Iterable
from difflib import get_close_matches

NO_LABEL = "Name the column of classes with --label. If all samples are healthy, add --detect."


class InputError(Exception):
    """A config, table or request that cannot be used. The message says why and what to do."""


class Unusable(InputError):
    """One recording cannot be used. The others still can."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class WorkflowError(RuntimeError):
    """The workflow itself stopped, through no model's fault."""


def suggest(word: str, choices: Iterable[str], most: int = 12) -> str:
    """A sentence that names the choices nearest to a word, or else the choices there are."""
    spellings = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(word.casefold(), spellings, n=3, cutoff=0.6):
        return f"Did you mean {' or '.join(repr(spellings[match]) for match in near)}?"
    names = list(spellings.values())
    if not names:
        return "There is nothing to choose from."
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return f"Choose from {', '.join(names[:most])}{more}."
