"""Keeping passwords out of whatever is stored or shown."""

import re

_PASSWORD = re.compile(r"(://[^/\s:]*):\S*(@[^@\s]*)")
_PARAMETER = re.compile(r"(?i)([?&;][\w-]*(?:pass|pwd|token|secret|key)[\w-]*=)[^&;\s'\"}]*")


def without_secrets(text: str) -> str:
    """The text with no password or token in any of its addresses."""
    return _PASSWORD.sub(r"\1\2", _PARAMETER.sub(r"\1", text))
