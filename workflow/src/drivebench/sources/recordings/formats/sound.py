"""WAV and FLAC files. Whole numbers are scaled to lie between -1 and 1."""

import re
from pathlib import Path

import soundfile

from drivebench.core.config.datasets import Reading
from drivebench.sources.recordings.formats import TRUNCATED, Found
from drivebench.sources.tables import limits


def read(path: Path, reading: Reading) -> Found:
    with soundfile.SoundFile(path) as file:
        limits.check_bytes(path.name, 2 * file.frames * file.channels)
        # libsndfile reads what there is, and says so only in its log.
        if re.search(r"^data *: *\d+ \(should be \d+\)", file.extra_info, re.MULTILINE):
            yield TRUNCATED
        yield "rate", file.samplerate
        yield "", file.read()
