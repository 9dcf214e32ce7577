"""The units that files state, and the factors between those of one quantity."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from drivebench.core.errors import Unusable
from drivebench.core.words import quoted

_GRAVITY = 9.80665
_FACTORS: dict[str, dict[str, float]] = {
    "s": {
        "s sec secs second seconds": 1,
        "ms msec millis millisecond milliseconds": 1e-3,
        "us usec micros microsecond microseconds": 1e-6,
        "ns nsec nsecs nanosec nanosecond nanoseconds": 1e-9,
        "min minute minutes": 60,
        "h hour hours": 3600,
        "d day days": 86400,
    },
    "Hz": {
        "hz 1/s sps s/s sa/s samples/s samples/sec": 1,
        "khz ksps ks/s ksa/s": 1e3,
        "mhz msps ms/s msa/s": 1e6,
        "rpm 1/min u/min r/min rev/min": 1 / 60,
        "rad/s": 0.15915494309189535,
    },
    "V": {"v volt volts": 1, "mv millivolt millivolts": 1e-3, "uv": 1e-6, "kv": 1e3},
    "A": {"a amp amps ampere amperes": 1, "ma": 1e-3, "ua": 1e-6, "ka": 1e3},
    "m/s²": {"m/s2 m/s/s ms-2": 1, "mm/s2": 1e-3, "g": _GRAVITY, "mg": _GRAVITY / 1000},
    "m/s": {"m/s": 1, "mm/s": 1e-3, "um/s": 1e-6, "in/s ips": 0.0254},
    "m": {"m": 1, "mm": 1e-3, "um": 1e-6, "mil mils": 2.54e-5},
    "Pa": {"pa": 1, "hpa mbar": 100, "kpa": 1e3, "bar": 1e5, "psi": 6894.757},
    "N": {"n": 1, "kn": 1e3},
}


class Unit(NamedTuple):
    base: str
    size: float
    """As a multiple of the base."""


_KNOWN = {
    spelling: Unit(base, size)
    for base, sizes in _FACTORS.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_BRACKETED = re.compile(r"(.*?)\s*[(\[]\s*([^()\[\]]*?)\s*[)\]]")
_APPENDED = (
    re.compile(r"(.+?)[_ ](m?m_s2?)"),
    re.compile(r"(.+?)(?: in | ?/ ?|[_ ])([^_ ]{2,}|[sVAg])"),
)


@cache
def known(text: str) -> Unit | None:
    """Spellings differ in case, brackets and powers. NetCDF adds `since` and a date to a time."""
    if text in ("a", "v", "n"):  # names, more likely
        return None
    text = unicodedata.normalize("NFKC", text).lower().partition(" since ")[0]
    return _KNOWN.get(re.sub(r"[\s^*()\[\]]", "", text).replace("μ", "u").replace("_", "/"))


def size_in(base: str, text: str) -> float | None:
    """How many of the base the unit is. None if it is unknown, or measures something else."""
    unit = known(text)
    return unit.size if unit and unit.base == base else None


def factor(stated: str, wanted: str) -> float:
    """What brings values to the wanted unit. It is 1 unless both are known, and of one quantity."""
    own, other = known(stated), known(wanted)
    return own.size / other.size if own and other and own.base == other.base else 1.0


def signal_factor(name: str, stated: str, wanted: str) -> float:
    """The same for a signal, which must not be of another quantity."""
    if (own := known(stated)) and (other := known(wanted)) and own.base != other.base:
        message = f"{quoted(name)} is in {stated}, which cannot be converted to {wanted}."
        raise Unusable("conflicting-units", message)
    return factor(stated, wanted)


@cache
def split(name: str) -> tuple[str, str]:
    """A name and the unit at its end, as in `acc (mV)` or `acc_mV`. The unit may be empty."""
    for form in (_BRACKETED, *_APPENDED):
        if (parts := form.fullmatch(name)) and parts[1] and known(parts[2]):
            return parts[1], parts[2]
    return name, ""


def common(stated: list[str]) -> str:
    """The unit that these are brought to: their own if they agree, or else their usual base."""
    units = {text: unit for text in set(stated) if (unit := known(text))}
    if len(set(units.values())) <= 1:
        return min(units, default="")
    bases = [units[text].base for text in stated if text in units]
    return max(sorted(set(bases)), key=bases.count)
