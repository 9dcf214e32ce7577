"""The page of `diagnose`: each verdict with the figures from which an analyst can check it."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from drivebench.core.bearing import written
from drivebench.core.words import counted
from drivebench.report.pages import write_page
from drivebench.report.parts import plots, style
from drivebench.report.parts.blocks import Block, Facts, Figure, Gallery, Note, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring.signal_tables import outline
from drivebench.shipping.examination import Examined
from drivebench.signals.combs import HARMONICS, chance_level, striking_orders
from drivebench.signals.diagnosis import Diagnosis

MOST_DRAWN, MOST_COMPARED = 100, 6
_READING = (
    "A defect strikes at its own order, a multiple of the shaft's speed. Its evidence is the mean "
    "height of its first three harmonics over the floor of the envelope spectrum, without lines "
    "that the shaft, the mains or another defect explains. The depth is how far those lines move "
    "the envelope. An inner race's lines have sidebands one order to each side, and a ball's have "
    "them at the cage's order."
)


def write_diagnoses(path: Path, found: list[Examined]) -> None:
    found = sorted(found, key=_severity, reverse=True)
    verdicts = Counter(map(_verdict, found))
    facts = [counted(len(found), "recording"), *(f"{n} {word}" for word, n in verdicts.items())]
    folders = {each.source.name.rpartition("/")[0] for each in found}
    folder = folders.pop() if len(folders) == 1 else ""
    names = [each.source.name.removeprefix(f"{folder}/" if folder else "") for each in found]
    sections = {"Verdicts, the worst first": _overview(found, names)} if len(found) > 1 else {}
    for number, each in enumerate(found[:MOST_DRAWN], 1):
        place = f"{number}. " if len(found) > 1 else ""
        sections[f"{place}{names[number - 1]}: {_verdict(each)}"] = _recording(each, number)
    sections["How to read the evidence"] = iter([Paragraph(_READING)])
    write_page(path, "Bearing diagnosis", filter(None, [*facts, folder]), sections)


def _verdict(each: Examined) -> str:
    return each.diagnosis.verdict.replace("|", " and ") if each.diagnosis else "not judged"


def _severity(each: Examined) -> tuple[int, float]:
    found = each.diagnosis
    rank = {"none": 0, "unclear": 2}.get(found.verdict, 3) if found else 1
    return rank, max(each.evidence().values()) if found else 0


def _overview(found: list[Examined], names: list[str]) -> Iterator[Block]:
    verdicts = pd.DataFrame({"Recording": names, "Verdict": map(_verdict, found)})
    evidence = pd.DataFrame([each.evidence() for each in found], dtype=float)
    worst = evidence.set_axis(verdicts.agg(": ".join, axis="columns")).dropna(how="all")
    if len(worst := worst.head(MOST_COMPARED)):
        figure, axes = plots.bars(worst, worst.map("{:z.0f}".format, "ignore"))
        axes.set_xlabel("Evidence (dB)")
        caption = f"The evidence for each defect in the worst {counted(len(worst), 'recording')}."
        yield Figure("evidence", figure, caption, caption)
    columns = {f"{defect} (dB)": Shown(values, "{:.1f}") for defect, values in evidence.items()}
    caption = "The evidence for each defect."
    if len(found) > MOST_DRAWN:
        caption += f" The worst {MOST_DRAWN} recordings are drawn below."
    yield Table("verdicts", {**verdicts, **columns}, caption, most=1000)


def _recording(each: Examined, number: int) -> Iterator[Block]:
    if found := each.diagnosis:
        yield Paragraph(found.reason)
    yield from (Note(note, "warning") for note in each.notes)
    if not found:
        return
    orders, shaft_hertz = striking_orders(each.source.orders), each.rpm / 60
    low, high = found.band.low * shaft_hertz, (found.band.low + found.band.width) * shaft_hertz
    band = f"{low:,.0f} to {min(high, each.rate / 2):,.0f} Hz"
    yield Figure(
        f"envelope-{number}",
        _envelope(found, orders, shaft_hertz),
        "The envelope spectrum, with lines at the harmonics of each defect.",
        f"The envelope spectrum of {band}. Upright lines mark each defect's expected harmonics, "
        "and triangles a named defect's sidebands. Noise does not reach the dashed level in three "
        "harmonics at once.",
    )
    yield Gallery([_trace(each, number), _band(each, number, low, high)])
    speed = f"{each.rpm:,.0f} rpm {'on average, by its channel' if each.by_angle else 'as stated'}"
    if found.shaft != 1:
        speed += f", and {each.rpm * found.shaft:,.0f} rpm by the shaft's lines"
    whitening = "with its tones" if found.band.has_tones else "without its tones"
    facts = {
        "Speed": speed,
        "Judged": f"{each.turns:,.0f} turns at {each.rate:,g} samples a second",
        "Band": f"{band} {whitening}, where the spectral kurtosis is {found.band.kurtosis:.1f}",
        "Orders": written(orders).replace(",", ", "),
    }
    yield Facts(facts)


def _envelope(found: Diagnosis, orders: dict[str, float], shaft_hertz: float) -> style.Drawing:
    figure, (axes,) = style.new_figure(height=2.9)
    spectrum, top = found.band.spectrum, 1.1 * len(HARMONICS) * max(orders.values()) + 0.5
    shown = spectrum.orders[spectrum.orders <= top]
    axes.plot(shown, spectrum.heights(shown), color=style.INK, linewidth=0.7, zorder=3)
    axes.axhline(chance_level(spectrum), color=style.GREY, linewidth=0.8, linestyle="--")
    for (name, order), colour in zip(orders.items(), style.colours(len(orders)), strict=True):
        is_named = name in found.verdict.split("|")
        look = {"linewidth": 3, "alpha": 0.5} if is_named else {"linewidth": 1, "linestyle": ":"}
        label = f"{style.short(name)} {found.evidence(name):.0f} dB"
        for k in HARMONICS:
            axes.axvline(
                k * order * found.shaft, color=colour, label=label if k == 1 else "", **look
            )
        if is_named:
            sides = found.combs[name].sideband_orders
            axes.plot(sides, spectrum.heights(sides) + 1, "v", color=colour, markersize=4)
    axes.set(xlim=(0, top), ylim=(0, max(20, axes.get_ylim()[1])), ylabel="dB over the floor")
    axes.set_xlabel(f"Order (1 is {shaft_hertz:.1f} Hz)")
    axes.grid(visible=False, axis="x")
    return figure


def _trace(each: Examined, number: int) -> Figure:
    figure, axes = _outline(np.arange(len(each.trace)) / each.rate, each.trace)
    axes.set(xlabel="Seconds", ylabel=style.short(each.channel, 20))
    caption = f"The first turns of {each.channel}."
    return Figure(f"trace-{number}", figure, caption, caption)


def _band(each: Examined, number: int, low: float, high: float) -> Figure:
    assert each.spectrum
    figure, axes = _outline(each.spectrum.orders / 1000, 10 * np.log10(each.spectrum.power + 1e-30))
    axes.axvspan(low / 1000, high / 1000, color=style.ORANGE, alpha=0.25, linewidth=0)
    axes.set(xlabel="kHz", ylabel="dB")
    caption = "Its spectrum. The chosen band is shaded."
    return Figure(f"band-{number}", figure, caption, caption)


def _outline(x: np.ndarray, y: np.ndarray) -> plots.Plot:
    """Only the extremes of each short stretch are drawn, which keeps the page small."""
    kept = outline(y, 400)
    figure, (axes,) = style.new_figure(height=2.0, width=3.6)
    axes.plot(x[kept], y[kept], linewidth=0.6)
    axes.set_xlim(0, x[-1])
    return figure, axes
