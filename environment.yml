# conda env create -f environment.yml, from the root of a clone
name: drivebench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[all]
