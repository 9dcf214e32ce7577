"""The generated datasets, by name.

Each is a function `(name, seed, **settings) -> Dataset`, whose keyword arguments are the keys that
the dataset's entry in the config may have.
"""

GENERATORS = {
    "synthetic": "drivebench.datasets.synthetic.generate",
}
