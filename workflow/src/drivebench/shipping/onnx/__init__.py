"""A model as one ONNX file, which onnxruntime runs without drivebench."""

from __future__ import annotations

import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from drivebench.core.errors import InputError
from drivebench.core.files import write_bytes
from drivebench.core.words import counted, quoted

if TYPE_CHECKING:
    import pandas as pd

    from drivebench.shipping.model import Model

PROGRAM_MARK = b"A model from drivebench export"
"""The comment of a program's archive."""
MOST_DIFFERENT = 0.01
"""The share of checked rows that may differ, apart from ties between neighbours."""
_ROUNDING = "The usual cause is that the file's float32 input holds only seven digits."


def require_onnx(file: Path) -> None:
    """Refuse, before anything trains, a file that could not be written."""
    if not all(map(find_spec, ("onnx", "onnxmltools", "onnxruntime", "skl2onnx"))):
        raise InputError(
            f"{file.name} needs the extra `onnx`. In the clone, run: pip install '.[onnx]'"
        )
    if file.exists() and not (file.is_file() and _is_ours(file)):
        raise InputError(f"{file} exists and is not a drivebench model. Choose another name.")


def export_onnx(model: Model, X: pd.DataFrame, file: Path) -> list[str]:
    """Write the model that was trained on `X`, once it has passed the check, and describe it."""
    from drivebench.shipping.onnx import runtime
    from drivebench.shipping.onnx.check import check
    from drivebench.shipping.onnx.pipeline import build

    converted = build(model, X)
    found = check(converted, model, X)
    doubt = (
        f"As ONNX, {model.card.classifier} answers {found.different:,} of {found.rows:,} checked "
        "rows differently."
    )
    if found.different - found.tied > MOST_DIFFERENT * found.rows:
        raise InputError(f"{doubt} Nothing was written. {_ROUNDING} Choose another --classifier.")
    if found.different:
        ties = f"In {found.tied:,} of them, two neighbours are equally near and either may count."
        warnings.warn(f"{doubt} {ties if found.tied else _ROUNDING}", stacklevel=2)
    if model.card.signal:
        warnings.warn(
            f"{file.name} takes the features of one window, as `drivebench features` prints them. "
            "To start from raw samples, export to a name that ends in .pyz.",
            stacklevel=2,
        )
    write_bytes(file, converted.SerializeToString())
    numeric = runtime.numeric_columns(model.card)
    inputs = [f"'features' ({counted(len(numeric), 'number')})"] if numeric else []
    inputs += [f"{quoted(name)} (text)" for name in runtime.text_inputs(model.card).values()]
    return [
        f"Checked: onnxruntime answers as the model does on {found.rows - found.different:,} of "
        f"{found.rows:,} rows.",
        f"Size: {file.stat().st_size / 1000:,.1f} kB. "
        f"Time per prediction: {found.seconds * 1000:,.3f} ms on one thread of this machine.",
        f"Inputs: {', '.join(inputs)}.",
    ]


def _is_ours(file: Path) -> bool:
    from google.protobuf.message import DecodeError
    from onnx import load_from_string

    from drivebench.shipping.onnx.graph import PRODUCER

    try:
        stored = file.read_bytes()
        if not stored or stored.endswith(PROGRAM_MARK):
            return True
        return bool(load_from_string(stored).producer_name == PRODUCER)
    except DecodeError:
        return False
