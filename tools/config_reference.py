"""Write config/schema.json and the tables of docs/config.md from the config's model.

With --check, fail if they are out of date.
"""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from drivebench.core.config import datasets, model, recordings
from drivebench.core.config.decisions import Decisions
from drivebench.core.words import listed

ROOT = Path(__file__).parents[1]
MARK = "<!-- From here on: written by tools/config_reference.py -->\n"
SECTIONS: dict[str, type[BaseModel]] = {
    "Top level": model.Config,
    "`datasets`: a table": datasets.TableEntry,
    "`datasets`: recordings, besides a table's keys": recordings.RecordingsEntry,
    "`datasets`: a built-in": datasets.BuiltIn,
    "`blind`": datasets.Blind,
    "`splits`": model.Splits,
    "`ranking`": model.Ranking,
    "`tuning`": model.Tuning,
    "`custom`": model.Custom,
    "`tracking`": model.Tracking,
}


def table(title: str, section: type[BaseModel]) -> str:
    rows = [f"\n### {title}\n", "| Key | Default | Meaning |", "| --- | --- | --- |"]
    shared = []
    for key, field in sorted(section.model_fields.items(), key=lambda f: not f[1].is_required()):
        if section is recordings.RecordingsEntry and key in datasets.TableEntry.model_fields:
            continue
        if section is not model.Config and key in Decisions.model_fields:
            shared.append(f"`{key}`")
            continue
        default = "required" if field.is_required() else shown(field.default)
        rows.append(f"| `{key}` | {default} | {' '.join(str(field.description).split())} |")
    if shared:
        rows.append(f"\nIts own {listed(shared)} go before those of the top level.")
    return "\n".join(rows) + "\n"


def shown(default: Any) -> str:
    if isinstance(default, BaseModel):
        return "see below"
    return "" if default in (None, "", [], {}) else f"`{json.dumps(default)}`".replace('"', "")


def schema() -> dict[str, Any]:
    """Of a single file, which may be laid over another and so needs no key at all."""
    whole = model.Config.model_json_schema()
    del whole["required"]
    entries = whole["properties"]["datasets"]["items"]
    entries["anyOf"] = [{"type": "string"}, *entries.pop("oneOf")]
    return whole


def main() -> None:
    guide = (ROOT / "docs" / "config.md").read_text(encoding="utf-8").partition(MARK)[0]
    files = {
        ROOT / "docs" / "config.md": guide
        + MARK
        + "".join(table(*pair) for pair in SECTIONS.items()),
        ROOT / "config" / "schema.json": json.dumps(schema(), indent=1) + "\n",
    }
    for file, text in files.items():
        if "--check" not in sys.argv:
            file.write_text(text, encoding="utf-8")
        elif file.read_text(encoding="utf-8") != text:
            sys.exit(f"{file} is out of date. Run python tools/config_reference.py.")


if __name__ == "__main__":
    main()
