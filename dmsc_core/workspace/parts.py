"""The hash of each text."""

from dmsc_core.pipeline.cache import digests

__all__ = ["digests"]
