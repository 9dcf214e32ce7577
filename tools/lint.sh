#!/bin/sh
# Every static check. `make lint` installs the tools and runs this.
set -eux
PATH="$PWD/.venv/bin:$PATH"

ruff check .
ruff format --check .
mypy
lint-imports
snakefmt --check Snakefile workflow/Snakefile workflow/rules
mkdocs build --strict --quiet --site-dir "$(mktemp -d)"
