"""`results/mlflow.json`: whether logging worked, and the state in which it left the store."""

import hashlib
import json
from pathlib import Path

from drivebench.core.files import write_text
from drivebench.tracking.store import Store

RECEIPT = Path("results", "mlflow.json")


def write_receipt(file: Path, store: Store, logged: bool, message: str) -> None:
    state = _state(store) if logged else None
    write_text(file, json.dumps({"logged": logged, "message": message, "state": state}))


def is_current(root: Path, configured_uri: str | None) -> bool:
    """Whether the store is known to hold what was logged. A server must always be asked."""
    try:
        state = json.loads((root / RECEIPT).read_bytes()).get("state")
    except (OSError, ValueError):
        return False
    return state is not None and state == _state(Store.find(root, configured_uri))


def _state(store: Store) -> str | None:
    """Changes when a local store or one of its artifacts is moved, written or deleted."""
    if not store.file:
        return None
    try:
        files = [store.file, *sorted(store.file.with_name("mlartifacts").rglob("*"))]
        stamps = [(str(file), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]
    except OSError:
        return None
    return hashlib.sha256(json.dumps(stamps).encode()).hexdigest()[:16]
