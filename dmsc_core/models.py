"""What the rest of the package knows of models: their protocol, loading one, and choosing one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar, cast

from dmsc_core.errors import InputError
from dmsc_core.paths import DEFAULT_MODEL, DEFAULT_TERM_MODEL, GENERAL_MODEL
from dmsc_core.ratings import domain
from dmsc_core.ratings.about import Named
from dmsc_core.results.analysis import Analysis, Explanation
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Domain, Manifest
from dmsc_core.schema import Array, Aspect, Progress

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel
    from dmsc_core.terms.term_model import TermModel


class Model(Protocol):
    """Takes texts, each of which holds a token, and returns a frozen record of arrays."""

    @property
    def kind(self) -> str: ...

    def read(self, texts: Sequence[str], *, progress: Progress | None = None) -> object: ...


class RatingModel(Model, Protocol):
    """`overall` is the reviewer's overall rating as a position on its scale, 0 to 1, or NaN."""

    @property
    def aspects(self) -> tuple[Aspect, ...]: ...

    @property
    def domain(self) -> Domain | None: ...

    def read(
        self,
        texts: Sequence[str],
        *,
        overall: Array | None = None,
        rivals: bool = False,
        progress: Progress | None = None,
    ) -> Analysis:
        """With `rivals`, also the uncertainty scores that LEAD is compared with."""

    def explain(self, text: str, overall: float | None = None) -> Explanation: ...


Given = TypeVar("Given", bound=Model | str | Path)


def model_for(model: Given | None, about: Sequence[Named]) -> Given | str | None:
    """`model`, or `general` if only aspects are named. A misfit is refused without loading it."""
    if not model:
        return GENERAL_MODEL if about else None
    found = checkpoint.read_manifest(model) if isinstance(model, str | Path) else model
    if about:
        checkpoint.check_takes_names(found.kind)
    elif found.kind == checkpoint.GENERAL and not cast(RatingModel, found).aspects:
        raise InputError(
            'This model rates the aspects that you name. Name each, as in --about "price", '
            "or in Python with about=[...]."
        )
    return model


def load_model(model: str | Path = DEFAULT_MODEL) -> Model:
    """Load a shipped model by name, or any model from its folder. Nothing is downloaded.

    >>> [aspect.name for aspect in load_model("beer").aspects]
    ['look', 'smell', 'feel', 'taste']
    """
    rates = checkpoint.read_manifest(model).rates
    return load_rating_model(model) if rates else load_term_model(model)


def load_rating_model(model: Model | str | Path, about: Sequence[Named] = ()) -> RatingModel:
    """One that is loaded already is only checked. With `about`, it rates those aspects."""
    if about:
        return load_general_model(model).about(about)
    if not isinstance(model, str | Path):
        checkpoint.check_kind(model.kind, rates=True)
        return cast(RatingModel, model)
    manifest = checkpoint.read_manifest(model)
    if manifest.kind == checkpoint.GENERAL:
        return load_general_model(model)
    from dmsc_core.ratings.fixed_model import FixedModel

    return FixedModel.load(manifest)


def load_general_model(model: Model | str | Path = GENERAL_MODEL) -> GeneralModel:
    found = checkpoint.read_manifest(model) if isinstance(model, str | Path) else model
    checkpoint.check_takes_names(found.kind)
    from dmsc_core.ratings.general_model import GeneralModel

    return GeneralModel.load(found) if isinstance(found, Manifest) else cast(GeneralModel, found)


def load_term_model(model: Model | str | Path, *, trainable: bool = False) -> TermModel:
    """Unless `trainable`, the encoder multiplies in int8 on a CPU."""
    if not isinstance(model, str | Path):
        checkpoint.check_kind(model.kind, rates=False)
        return cast("TermModel", model)
    manifest = checkpoint.read_manifest(model)
    from dmsc_core.terms.term_model import TermModel

    return TermModel.load(manifest, int8=not trainable)


def choose_model(
    texts: Sequence[str], among: Mapping[str, Manifest] | None = None, *, must_rate: bool = False
) -> str:
    """The rating model, of the shipped ones by default, whose training reviews are most alike.

    If none is, the term model, which reads anything; or with `must_rate`, the default one.
    """
    among = among or {name: checkpoint.read_manifest(name) for name in checkpoint.shipped()}
    domains = {name: model.domain for name, model in among.items() if model.domain}
    scores = dict(zip(domains, domain.likeness(texts, list(domains.values())), strict=True))
    fitting = (name for name in scores if scores[name] >= domain.FITS)
    otherwise = DEFAULT_MODEL if must_rate else DEFAULT_TERM_MODEL
    return max(fitting, key=scores.__getitem__, default=otherwise)
