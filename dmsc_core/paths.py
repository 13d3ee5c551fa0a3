"""Where the app, the assets and the shipped models are, and which version of the code this is."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent

APP = ROOT / "app.py"
ASSETS = ROOT / "assets"
CHECKPOINTS = ROOT / "checkpoints"
RESULTS = ROOT / "docs" / "results.md"
SAMPLE = ASSETS / "sample_hotel_reviews.csv"
SAMPLE_PRODUCT = ASSETS / "sample_doorbell_reviews.csv"


DEFAULT_MODEL, DEFAULT_TERM_MODEL, GENERAL_MODEL = "hotels", "terms", "general"


@cache
def code_version() -> str:
    """A hash of the source and the shared networks, for results' keys: none can forget it."""
    found = (file for kind in ("py", "toml", "onnxtxt") for file in _PACKAGE.rglob(f"*.{kind}"))
    files = sorted(found, key=Path.as_posix)
    kept = (f for f in files if f.relative_to(_PACKAGE).parts[0] not in ("ui", "cli", "bundle"))
    shared = CHECKPOINTS / "tagger" / "meta.json", CHECKPOINTS / "tone" / "joining.json"
    texts = (file.read_text("utf-8") for file in (*kept, *shared))
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:8]
