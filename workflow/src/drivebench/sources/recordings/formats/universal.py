"""The Universal File Format. Its dataset 58 holds one function, of time or of something else."""

from pathlib import Path
from typing import Any

import numpy as np
import pyuff

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.sources.recordings.formats import Found, check_samples
from drivebench.sources.tables.sheet import unique_names

_TIME_RESPONSE, _ALONG_TIME = 1, 17
_PLACE = "node {rsp_node} direction {rsp_dir}"


def read(path: Path, reading: Reading) -> Found:
    file = pyuff.UFF(str(path))
    places = np.flatnonzero(np.asarray(file.get_set_types()) == 58).tolist()
    heads = {place: file.read_sets(place, header_only=True) for place in places}
    heads = {place: head for place, head in heads.items() if _is_trace(head)}
    if not heads:
        raise InputError("It has no whole dataset 58 that runs along time. Export time histories.")
    check_samples(sum(head["num_pts"] for head in heads.values()))
    titles = [head["id1"] for head in heads.values()]
    usable = {title for title in titles if titles.count(title) == 1} - {"", "NONE"}
    names = [own["id1"] if own["id1"] in usable else _PLACE.format(**own) for own in heads.values()]
    for (place, head), name in zip(heads.items(), unique_names(names, "channel"), strict=True):
        whole, unit = file.read_sets(place), head["abscissa_axis_units_lab"].replace("NONE", "")
        yield name, whole["data"]
        yield f"{name}.unit", head["ordinate_axis_units_lab"]
        even = head["abscissa_spacing"]
        key = f"{name}.time_step" if even else f"{name}.time"
        yield key, head["abscissa_inc"] if even else whole["x"]
        yield f"{key}.unit", unit or "s"


def _is_trace(head: dict[str, Any]) -> bool:
    general = head["func_type"] == 0 and head["abscissa_spec_data_type"] == _ALONG_TIME
    return bool(general or head["func_type"] == _TIME_RESPONSE)
