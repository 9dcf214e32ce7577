"""The installed drivebench as a wheel. It is on no package index, so a model must bring it."""

import hashlib
from base64 import urlsafe_b64encode
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

_WHEEL = "Wheel-Version: 1.0\nGenerator: drivebench\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    return f"drivebench-{distribution('drivebench').version}-py3-none-any.whl"


def write_wheel(file: Path) -> None:
    """Needs no build tool, since the package is pure Python and its metadata is installed."""
    installed = distribution("drivebench")
    info = f"drivebench-{installed.version}.dist-info"
    # An editable install keeps the workflow's files apart from the source.
    folders = [Path(str(installed.locate_file("drivebench"))), Path(__file__).parents[1]]
    members = {
        f"drivebench/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.parent.name != "__pycache__"
    }
    for name in ("METADATA", "entry_points.txt"):
        members[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    members[f"{info}/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in members.items()]
    members[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    file.parent.mkdir(exist_ok=True)
    with ZipFile(file, "w", ZIP_DEFLATED) as wheel:
        for name, data in members.items():
            wheel.writestr(name, data)


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
