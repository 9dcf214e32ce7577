"""The generated datasets, by name.

Each is a function `(name, seed, **settings) -> Dataset`, whose keyword arguments are the keys that
the dataset's entry in the config may have.
"""

GENERATORS = {
    "synthetic": "drivebench.datasets.synthetic.generate",
    "separable": "drivebench.datasets.lectures.separable",
    "xor": "drivebench.datasets.lectures.xor",
    "moons": "drivebench.datasets.lectures.moons",
    "circles": "drivebench.datasets.lectures.circles",
    "gaussians": "drivebench.datasets.lectures.gaussians",
}
