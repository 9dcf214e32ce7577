"""What the recordings of each class look like, and what was read from each file."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core.info import DatasetInfo
from drivebench.core.words import counted, listed, quoted
from drivebench.records.results import StudyResults
from drivebench.report.parts import style
from drivebench.report.parts.analysed import healthy_class
from drivebench.report.parts.blocks import Block, Collapsible, Figure, Gallery, Paragraph, Table
from drivebench.report.parts.columns import Shown

TITLE = "The signals"
ORDER = 890
SAME_SCALE = 20
"""Traces share a scale unless their peaks differ by more than this factor."""
_ENVELOPE = "Envelope spectrum", "Depth of modulation"
_VIEWS = {
    "trace": ("Trace", "Value", "Time (s)", "One window."),
    "spectrum": ("Spectrum", "Power (dB)", "Frequency (Hz)", "The mean over the windows."),
    "envelope": (*_ENVELOPE, "Frequency (Hz)", "A peak means impacts at that frequency."),
    "envelope by order": (*_ENVELOPE, "Times per turn of the shaft", "A peak means impacts."),
}


def blocks(results: StudyResults) -> Iterator[Block]:
    info = results.run.info
    if not (signal := info.signal) or "signals" not in results.tables:
        return
    curves, used = results.table("signals"), sum(bool(file.windows) for file in info.files)
    overlap = 1 - signal.stride / signal.window
    yield Paragraph(
        f"{counted(used, 'recording')} with {listed(map(quoted, signal.channels))} at "
        f"{signal.rate:,g} Hz were cut into windows of {signal.window:,} samples "
        f"({signal.window / signal.rate:.3g} s), "
        f"{f'which overlap by {overlap:.0%}' if overlap > 0 else 'without overlap'}. The features "
        f"are of the {'families' if signal.features[1:] else 'family'} {listed(signal.features)}."
    )
    shown, classes = curves["label"].nunique(), len(info.classes)
    partly = f" {shown} of the {classes:,} classes are shown." if shown < classes else ""
    first = curves.drop_duplicates("label")
    files = listed((f"{row.recording} for “{row.label}”" for row in first.itertuples()), most=shown)
    yield Paragraph(
        f"The figures show {quoted(signal.channels[0])} in each class's recording of median level: "
        f"{files}.{partly}"
    )
    if (healthy := healthy_class(results)) not in set(first["label"]):
        healthy = first["label"].iloc[0]
    views = curves.groupby("view", sort=False)
    yield Gallery([_figure(some, str(view), str(healthy), signal.orders) for view, some in views])
    yield Collapsible("The recordings", [_files(info)])


def _figure(curves: pd.DataFrame, view: str, reference: str, orders: dict[str, float]) -> Figure:
    """A panel for each class. A spectrum has that of the class `reference` behind it."""
    title, up, across, caption = _VIEWS[view]
    classes, grey = curves.groupby("label", sort=False), curves[curves["label"] == reference]
    peaks = curves["y"].abs().groupby(curves["label"]).max()
    shared = view != "trace" or bool(peaks.max() <= SAME_SCALE * peaks.min())
    figure, panels = style.new_figure(
        len(classes), width=3.7, height=0.8 + 1.05 * len(classes), sharex=True, sharey=shared
    )
    marks = orders if view == "envelope by order" else {}
    for axes, (label, curve) in zip(panels, classes, strict=True):
        if view != "trace" and label != reference:
            axes.plot(grey["x"], grey["y"], linewidth=0.6, color="#b0b8c1")
        axes.plot(curve["x"], curve["y"], linewidth=0.8, color=style.BLUE)
        peak = f", peak {peaks[label]:.3g}" if view == "trace" else ""
        axes.set_title(style.short(label) + peak, loc="left", pad=2)
        axes.locator_params(nbins=4)
        axes.grid(visible=not marks, axis="x")
        for place, (name, order) in enumerate(marks.items(), start=1):
            look = {"color": style.colours(len(marks) + 1)[place], "ls": (0, (2 * place, 1.5))}
            look |= {"linewidth": 1, "zorder": 1, "transform": axes.get_xaxis_transform()}
            axes.vlines([order, 2 * order, 3 * order], 0, 1, label=name, **look)
    panels[-1].set(xlabel=across, xlim=(0, curves["x"].max()))
    panels[-1].xaxis.set_major_formatter("{x:,g}")
    figure.supylabel(up, fontsize="medium")
    figure.suptitle(title)
    if not shared:
        caption += " The levels differ too much for one scale, so compare the peaks."
    elif len(classes) > 1:
        caption += " All classes have the same scale."
    if view != "trace" and len(classes) > 1:
        caption += f" The grey line is “{reference}”."
    if marks:
        caption += " Dashed lines mark each defect's order and its harmonics."
    alt = f"{title} of each class's recording."
    return Figure(f"signal-{view.split()[0]}", figure, alt, caption)


def _files(info: DatasetInfo) -> Table:
    files = pd.DataFrame(file.model_dump() for file in info.files)
    columns = {
        "Recording": files["name"],
        "Class": files["label"],
        "Windows": files["windows"],
        "Seconds": Shown(files["seconds"], "{:,.2f}"),
        "Rate (Hz)": Shown(files["rate"], "{:,.8g}"),
        "Speed (rpm)": Shown(files["rpm"], "{:,.0f}"),
        "Read from": [", ".join(file.variables) or None for file in info.files],
    }
    caption = "What was read from each file."
    if not files["windows"].all():
        caption += " One with no windows was left out, and the warnings say why."
    return Table("recording-files", columns, caption)
