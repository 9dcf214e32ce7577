"""The built-in datasets, by name.

Each is a function `(name, config, **settings) -> Dataset`. Its keyword arguments are the keys that
the dataset's entry in the config may have, and its docstring's first line describes it.
"""

RECORDINGS = {
    "bearings": "drivebench.studies.bearings.data.load",
    "synthetic_bearings": "drivebench.studies.bearings.synthetic.generate",
}
"""These write raw files, and return a `RecordingsEntry` for them and fields of `DatasetInfo`."""
BUILT_IN = {
    "sensorless": "drivebench.studies.sensorless.data.load",
    "synthetic": "drivebench.sources.synthetic.generate",
    "separable": "drivebench.sources.lectures.separable",
    "xor": "drivebench.sources.lectures.xor",
    "moons": "drivebench.sources.lectures.moons",
    "circles": "drivebench.sources.lectures.circles",
    "gaussians": "drivebench.sources.lectures.gaussians",
    **RECORDINGS,
}
