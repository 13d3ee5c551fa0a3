"""Aspect ratings, keywords, uncertainty and term sentiment for customer reviews.

The names in `__all__` are the public API; see docs/api.md. They load on first use, so that
importing the package is quick.
"""

from __future__ import annotations

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

from dmsc_core.errors import DmscError

if TYPE_CHECKING:
    from dmsc_core.api import (
        analyze,
        evaluate,
        find,
        keywords,
        queue,
        report,
        summary,
        terms,
        topics,
        train,
        urgent,
    )
    from dmsc_core.intake import ReadOptions, read_reviews
    from dmsc_core.models import load_model
    from dmsc_core.schema import Scale

__version__ = "3.0.0"
__all__ = [
    "DmscError",
    "ReadOptions",
    "Scale",
    "analyze",
    "evaluate",
    "find",
    "keywords",
    "load_model",
    "queue",
    "read_reviews",
    "report",
    "summary",
    "terms",
    "topics",
    "train",
    "urgent",
]
_HOMES = {
    "ReadOptions": "intake",
    "read_reviews": "intake",
    "load_model": "models",
    "Scale": "schema",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__


class _Package(ModuleType):
    """Importing `terms`, `topics` or `keywords` must not hide the function of that name."""

    def __setattr__(self, name: str, value: object) -> None:
        if name not in __all__ or not isinstance(value, ModuleType):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
