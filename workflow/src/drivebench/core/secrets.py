"""Keeping passwords out of whatever is stored or shown."""

import re

_WEB_LOGIN = re.compile(r"(https?://)(?:[^/\s:]*:\S*|[^/\s]*)@")
_PASSWORD = re.compile(r"(://[^/\s:]*):\S*@")
_PARAMETER = re.compile(r"(?i)([?&;][\w-]*(?:pass|pwd|token|secret|key)[\w-]*=)[^&;\s'\"}]*")


def without_secrets(text: str) -> str:
    """The text with no password or token in any of its addresses. On the web a name may be one."""
    return _PASSWORD.sub(r"\1@", _WEB_LOGIN.sub(r"\1", _PARAMETER.sub(r"\1", text)))


def stored_address(address: str) -> str:
    """The same for one address alone, in whose password a space ends nothing."""
    login, at, rest = address.rpartition("@")
    hidden = without_secrets(spaceless := login.replace(" ", "%20") + at + rest)
    return address if hidden == spaceless else hidden
