"""NI's TDMS files. A channel's property `wf_increment` gives its rate."""

import logging
from pathlib import Path

from nptdms import TdmsFile
from nptdms.log import log_manager

from drivebench.core.config.datasets import Reading
from drivebench.sources.recordings.formats import TRUNCATED, Found

log_manager.set_level(logging.ERROR)  # its warning of a truncated file does not name the file


def read(path: Path, reading: Reading) -> Found:
    with path.open("rb") as stream:  # given a path, it would trust an index file beside it
        file = TdmsFile.read(stream)
    if file.file_status.incomplete_final_segment:
        yield TRUNCATED
    yield from file.properties.items()
    for group in file.groups():
        yield from ((f"{group.name}.{key}", value) for key, value in group.properties.items())
        for channel in group.channels():
            name = f"{group.name}.{channel.name}"
            yield from ((f"{name}.{key}", value) for key, value in channel.properties.items())
            yield name, channel[:]
