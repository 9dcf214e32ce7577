"""The rate at which a signal was sampled, for training and prediction alike."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from drivebench.core.errors import Unusable
from drivebench.core.words import quoted
from drivebench.signals.resampling import SAME_RATE
from drivebench.sources.recordings import units
from drivebench.sources.recordings.clock import Clock, rounded

_RATE = re.compile(r".*(sampl(e|es|ing)(rate|freq|frequency)|sampledat)|abtast(rate|frequenz)")
_STEP = re.compile(r".*sampl(e|ing)(interval|period)|(wf|x|time)increment|timestep|delta[xt]")
_VAGUE_RATE = re.compile(r"(fs|sr|sfreq|rate)")
_VAGUE_STEP = re.compile(r"dt|increment|interval|xinc")
_FASTEST_SHAFT = 3600
"""In rpm, of a motor on the mains."""


@dataclass(frozen=True)
class Stored:
    """A number in the file that may be its rate."""

    name: str
    hertz: float
    is_plausible: bool
    is_stated: bool
    """Its unit or its name leaves no doubt. A bare `fs` may be anything."""


@dataclass(frozen=True)
class Rate:
    hertz: float
    jumps: np.ndarray
    """The samples before which others were lost."""
    conflict: str = ""
    """What else spoke of another rate, in a sentence."""


def stored_rate(name: str, number: float, unit_text: str = "") -> Stored | None:
    """What a number says of the rate. None if its name or unit is that of something else."""
    word = re.sub(r"[\W_]", "", units.split(name)[0].lower())
    if not unit_text and (ending := re.fullmatch(r"(.+?)([km]?hz)", word)):
        word, unit_text = ending.groups()
    is_step = _STEP.fullmatch(word) or _VAGUE_STEP.fullmatch(word)
    if not (is_step or _RATE.fullmatch(word) or _VAGUE_RATE.fullmatch(word)) or number <= 0:
        return None
    unit = units.known(unit_text)
    if unit and unit.base != ("s" if is_step else "Hz"):
        return None
    hertz = number * (unit.size if unit else 1)
    if is_step and hertz == 1:  # LabVIEW writes 1 if it does not know
        return None
    hertz = rounded(1 / hertz, 5e-6) if is_step else hertz
    is_clear = bool(unit or _RATE.fullmatch(word) or _STEP.fullmatch(word))
    # Without a unit, a low or odd number is more likely kHz or a shaft's speed.
    plausible = bool(unit) or 500 <= hertz <= 1e7 or (100 <= hertz < 500 and hertz % 1 == 0)
    if not (is_clear or is_step) and hertz < _FASTEST_SHAFT:
        plausible = plausible and (hertz % 100 == 0 or 10**12 % hertz == 0)  # as 1200 or 2560 is
    return Stored(name, hertz, plausible, plausible and is_clear)


def likeliest(found: Iterable[Stored]) -> Stored | None:
    return min(found, key=lambda each: (not each.is_stated, not each.is_plausible), default=None)


def corrects_headers(files: Iterable[Iterable[Stored | None]], given: float) -> bool:
    """A number given with --rate corrects a rate that all the files state alike.

    If they state different ones, or only some state one, it is meant for those that do not.
    """
    stated: set[float | None] = set()
    for rates in files:
        stated |= {rate.hertz if rate and rate.is_stated else None for rate in rates}
        if len(stated) > 1 or same(next(iter(stated)), given):
            return False
    return True


def settle_rate(
    listed: float | None, given: float | None, stored: Stored | None, clock: Clock | None
) -> Rate:
    """What is said beats what is inferred, and an inference that leaves a doubt is refused.

    `listed` was said of this very file, and `given` of all files that state nothing themselves.
    """
    stated = stored.hertz if stored and stored.is_stated else None
    hertz = listed or stated or given or _inferred(stored, clock)
    others = {"--rate": given} | ({f"its {quoted(stored.name)}": stored.hertz} if stored else {})
    jumps = clock.jumps if clock else np.zeros(0, int)
    if clock and clock.rate and clock.mean_rate:
        usual, mean = (_in_hertz(clock, rate, hertz) for rate in (clock.rate, clock.mean_rate))
        if not same(usual, hertz) and abs(np.log(mean / hertz)) < abs(np.log(usual / hertz)) / 3:
            jumps = jumps[:0]  # no sample is lost: they were stamped as their packet arrived
        else:
            others["its time column"] = usual
    differ = [f"{who} gives {rate:g} Hz" for who, rate in others.items() if not same(rate, hertz)]
    conflict = f"It is read at {hertz:g} Hz, although {' and '.join(differ)}."
    return Rate(hertz, jumps, conflict if differ else "")


def same(rate: float | None, other: float) -> bool:
    """An unknown rate contradicts none."""
    return rate is None or abs(rate / other - 1) <= SAME_RATE


def _inferred(stored: Stored | None, clock: Clock | None) -> float:
    timed = clock.rate if clock else None
    if stored and (stored.is_plausible or (timed and same(timed, stored.hertz))):
        rates = [_in_hertz(clock, timed, stored.hertz)] if clock and timed and clock.is_even else []
        if rates and abs(rates[0] / stored.hertz - 1) > 0.01:
            raise _in_doubt(
                f"Its {quoted(stored.name)} gives {stored.hertz:g} Hz, but its times give "
                f"{rates[0]:g} Hz."
            )
        return stored.hertz
    if clock and timed:
        if not clock.is_even:
            raise _in_doubt(
                f"Its times take uneven steps. The rate is {timed:g} Hz if samples were lost, and "
                f"about {clock.mean_rate:.4g} Hz if they were stamped late."
            )
        # Spreadsheets and MATLAB count days since a date long past.
        in_days = 2e4 < clock.start < 3e6 and (timed > 86_000 or timed % 1440 == 0)
        if not clock.has_unit and (in_days or not 100 <= timed <= 1e6):
            raise _in_doubt(
                f"Its times have no unit. As seconds they would give {timed:g} Hz, so they may be "
                f"something else."
            )
        return timed
    if stored:
        raise _in_doubt(
            f"Its {quoted(stored.name)} has no unit, and {stored.hertz:g} Hz would be an unlikely "
            f"sampling rate."
        )
    raise _in_doubt("Nothing says at what rate it was sampled.")


def _in_hertz(clock: Clock, rate: float, known: float) -> float:
    """Beside a known rate, times without a unit may prove to be in days, ms, µs or ns."""
    sizes = [1] if clock.has_unit else [1, 86400, 1e-3, 1e-6, 1e-9]
    return min((rate / size for size in sizes), key=lambda own: abs(np.log(own / known)))


def _in_doubt(cause: str) -> Unusable:
    return Unusable("no-rate", f"{cause} Give --rate, in samples a second.")
