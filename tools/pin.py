"""Write constraints.txt from pyproject.toml, and copy the pins to where `uv run` reads them.

Pins that still fit are kept. Arguments go to `uv pip compile`, such as `--upgrade`.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMPILE = (
    "pip compile pyproject.toml --all-extras --universal --python-version 3.11 "
    "--no-header --no-annotate --quiet --output-file constraints.txt"
)


def copy_to_project(pins: list[str]) -> None:
    file = ROOT / "pyproject.toml"
    lines = "".join(f'    "{pin}",\n' for pin in pins)
    block = re.compile(r"(?<=^constraint-dependencies = \[\n).*?(?=^\])", re.MULTILINE | re.DOTALL)
    file.write_text(block.sub(lines, file.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    copy_to_project([])  # or uv would be bound by the old copy
    command = [sys.executable, "-m", "uv", *COMPILE.split(), *sys.argv[1:]]
    status = subprocess.run(command, cwd=ROOT, check=False).returncode
    copy_to_project((ROOT / "constraints.txt").read_text("utf-8").splitlines())
    sys.exit(status)
