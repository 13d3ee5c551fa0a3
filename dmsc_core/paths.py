"""Where the app, the assets and the shipped models are."""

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
