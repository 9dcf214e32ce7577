PYTHON ?= python3
CORES ?= all
RUN = .venv/bin/python -m
INSTALL = $(RUN) pip install --quiet --constraint constraints.txt --editable
# The environment points at this folder, so a moved or copied project is installed again.
READY := .venv/ready-$(firstword $(shell pwd | cksum))

.PHONY: study quick test lint pins

study: $(READY)
	$(RUN) snakemake --cores $(CORES)

quick: $(READY)
	$(RUN) snakemake --cores $(CORES) --configfile config/quick.yaml

test: $(READY)-test
	$(RUN) pytest --numprocesses auto --dist worksteal

lint: $(READY)-lint
	sh tools/lint.sh

pins: $(READY)-test
	.venv/bin/python tools/pin.py

$(READY): pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) '.[all]' && touch $@

$(READY)-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) '.[all,$*]' && touch $@ $(READY)

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' || \
		{ echo 'Python 3.11 to 3.13 is needed. Name one: make PYTHON=python3.13'; exit 2; }
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }
