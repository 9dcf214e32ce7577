"""The generated datasets, by name.

Each is a function `(name, seed, **settings) -> Dataset`, whose keyword arguments are the keys that
the dataset's entry in the config may have.
"""

GENERATORS = {
    "synthetic": "drivebench.sources.synthetic.generate",
    "separable": "drivebench.sources.lectures.separable",
    "xor": "drivebench.sources.lectures.xor",
    "moons": "drivebench.sources.lectures.moons",
    "circles": "drivebench.sources.lectures.circles",
    "gaussians": "drivebench.sources.lectures.gaussians",
}
