"""What the rest of the package knows of models: their protocol, loading one, and choosing one.

Only this module and `runtime.checkpoint` look at a model's kind.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar, cast

from dmsc_core.paths import DEFAULT_MODEL, GENERAL_MODEL
from dmsc_core.ratings import domain
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.records import from_data
from dmsc_core.results.analysis import Analysis, Explanation
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Domain, Manifest
from dmsc_core.schema import SENTIMENT, Array, Aspect, Progress

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel
    from dmsc_core.terms.term_model import TermModel


class Model(Protocol):
    """A model takes texts, each of which holds a token, and returns a frozen record of arrays."""

    @property
    def kind(self) -> str: ...

    @property
    def languages(self) -> tuple[str, ...]:
        """The ISO codes of the languages that it reads."""

    def read(self, texts: Sequence[str], *, progress: Progress | None = None) -> object: ...


class RatingModel(Model, Protocol):
    """A model that rates aspects.

    `overall` is the reviewer's overall rating as a position on its scale, from 0 to 1, or NaN.
    """

    @property
    def aspects(self) -> tuple[Aspect, ...]: ...

    @property
    def domain(self) -> Domain | None: ...

    @property
    def takes_overall(self) -> bool: ...

    def read(
        self,
        texts: Sequence[str],
        *,
        overall: Array | None = None,
        uncertainty_baselines: bool = False,
        progress: Progress | None = None,
    ) -> Analysis:
        """Rate the texts. `uncertainty_baselines` are the scores that LEAD is compared with."""

    def explain(self, text: str, overall: float | None = None) -> Explanation: ...


AnyModel = Model | Path | str
"""A shipped name, a folder, or a model that is loaded already."""
Given = TypeVar("Given", bound=AnyModel)


def _described(model: AnyModel) -> Model | Manifest:
    """Return something that has the model's `kind` and `languages`, without loading it."""
    return checkpoint.read_manifest(model) if isinstance(model, str | Path) else model


def rates(model: AnyModel) -> bool:
    """Return whether a model rates aspects. If not, it judges terms."""
    return _described(model).kind != checkpoint.TERMS


def takes_names(model: AnyModel) -> bool:
    """Return whether a model rates any aspects that are named to it."""
    return _described(model).kind == checkpoint.GENERAL


def languages_of(model: AnyModel) -> tuple[str, ...]:
    """Return the ISO codes of the languages that a model reads."""
    return _described(model).languages


def resolve_model(model: Given | None, about: Sequence[AspectSpec]) -> Given | str | None:
    """Return `model`, or `general` if only aspects are named. A wrong one is refused unloaded."""
    if not model:
        return GENERAL_MODEL if about else None
    kind = _described(model).kind
    if about:
        checkpoint.check_takes_names(kind)
    return model


def aspects_of(model: Manifest, about: Sequence[AspectSpec]) -> tuple[Aspect, ...]:
    """Return what a model rates when it is given this list, without loading it."""
    if not model.takes_names:
        return model.aspects
    saved = {aspect.name: aspect for aspect in model.aspects}
    return tuple(saved.get(named.name, Aspect(named.name, SENTIMENT)) for named in about)


def saved_list(model: Manifest) -> tuple[AspectSpec, ...]:
    """Return the names and phrases that a model was saved with."""
    listed = model.config.get("aspects", []) if model.takes_names else []
    return tuple(from_data(AspectSpec, aspect) for aspect in listed)


def load_model(model: str | Path = DEFAULT_MODEL) -> Model:
    """Load a shipped model by name, or any model from its folder. Nothing is downloaded.

    >>> [aspect.name for aspect in load_model("beer").aspects]
    ['look', 'smell', 'feel', 'taste']
    """
    return load_rating_model(model) if rates(model) else load_term_model(model)


def load_rating_model(model: AnyModel, about: Sequence[AspectSpec] = ()) -> RatingModel:
    """Load a rating model, or check one that is loaded. With `about`, it rates those aspects."""
    if about:
        return load_general_model(model).about(about)
    if not isinstance(model, str | Path):
        checkpoint.check_kind(model.kind, rates=True)
        return cast(RatingModel, model)
    if takes_names(model):
        return load_general_model(model)
    from dmsc_core.ratings.fixed_model import FixedModel

    return FixedModel.load(checkpoint.read_manifest(model))


def load_general_model(model: AnyModel = GENERAL_MODEL) -> GeneralModel:
    """Load a model that takes names, or check one that is loaded."""
    found = _described(model)
    checkpoint.check_takes_names(found.kind)
    from dmsc_core.ratings.general_model import GeneralModel

    return GeneralModel.load(found) if isinstance(found, Manifest) else cast(GeneralModel, found)


def load_term_model(model: AnyModel, *, trainable: bool = False) -> TermModel:
    """Load a term model, or check one. Unless `trainable`, it multiplies in int8 on a CPU."""
    if not isinstance(model, str | Path):
        checkpoint.check_kind(model.kind, rates=False)
        return cast("TermModel", model)
    manifest = checkpoint.read_manifest(model)
    from dmsc_core.terms.term_model import TermModel

    return TermModel.load(manifest, int8=not trainable)


@dataclass(frozen=True)
class ModelLoader:
    """Loads each model when it is first needed, and only once."""

    loaded: dict[Path, Model] = field(default_factory=dict)

    def load(self, model: Manifest) -> Model:
        if model.folder not in self.loaded:
            self.loaded[model.folder] = load_model(model.folder)
        return self.loaded[model.folder]

    def general(self, model: Manifest) -> GeneralModel:
        return load_general_model(self.load(model))

    def rating(self, model: Manifest, about: Sequence[AspectSpec] = ()) -> RatingModel:
        """Return a model that rates `about` if it takes names, and otherwise its own aspects."""
        return load_rating_model(self.load(model), about if model.takes_names else ())

    def terms(self, model: Manifest) -> TermModel:
        return load_term_model(self.load(model))


def shipped_models() -> dict[str, Manifest]:
    return {name: checkpoint.read_manifest(name) for name in checkpoint.shipped()}


def choose_model(
    texts: Sequence[str],
    among: Mapping[str, Manifest] | None = None,
    otherwise: str = GENERAL_MODEL,
) -> str:
    """Return the fixed model whose training reviews are most like the texts, if any is alike."""
    among = among or shipped_models()
    domains = {name: model.domain for name, model in among.items() if model.domain}
    scores = dict(zip(domains, domain.likeness(texts, list(domains.values())), strict=True))
    fitting = (name for name in scores if scores[name] >= domain.FITS)
    return max(fitting, key=scores.__getitem__, default=otherwise)
