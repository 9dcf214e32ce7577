"""Published studies. Each is a folder named as its dataset, and a line in `sources/builtin.py`.

The folder's `data.py` loads the dataset, with the origin `study`. Its `section.py` is a section of
that dataset's report, as those of `report/sections` are. It may also have a function
`reproduced(results)`, which gives a `Reproduction` by the name of each of the report's figures that
redraws one of the study's.
"""
