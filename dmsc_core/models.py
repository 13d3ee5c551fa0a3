"""The networks, and the folders they are kept in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from dmsc_core.errors import ModelError
from dmsc_core.runtime import checkpoint

if TYPE_CHECKING:
    from dmsc_core.ratings.fixed_model import RatingModel
    from dmsc_core.terms.term_model import TermModel


def load_model(model: str | Path = "hotels") -> RatingModel | TermModel:
    """Load a shipped model by name, or any model from its folder. Nothing is downloaded."""
    if checkpoint.read_manifest(model).kind == checkpoint.RATINGS:
        return load_rating_model(model)
    return load_term_model(model)


def load_rating_model(model: str | Path) -> RatingModel:
    manifest = checkpoint.read_manifest(model)
    if manifest.kind != checkpoint.RATINGS:
        raise ModelError(
            f"'{model}' is a term model, and this needs one that rates aspects, such as 'hotels'. "
            "Use `dmsc terms` with it."
        )
    from dmsc_core.ratings.fixed_model import RatingModel

    with checkpoint.reading(manifest.folder):
        checkpoint.verify(manifest)
        return RatingModel.load(manifest)


def load_term_model(model: str | Path, *, trainable: bool = False) -> TermModel:
    """Unless `trainable`, the encoder multiplies in int8 where the processor allows."""
    manifest = checkpoint.read_manifest(model)
    if manifest.kind != checkpoint.TERMS:
        raise ModelError(
            f"'{model}' rates aspects, and this needs a term model, such as 'terms'. "
            "Use `dmsc analyze` with it."
        )
    from dmsc_core.terms.term_model import TermModel

    with checkpoint.reading(manifest.folder):
        checkpoint.verify(manifest)
        return TermModel.load(manifest, int8=not trainable)
