"""A model's folder: `config.json`, safetensors, `tokenizer.json` and a card. Data only, no code.

This module does not import torch, so that models can be listed without loading one.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from dmsc_core.errors import DmscError, ModelError
from dmsc_core.paths import CHECKPOINTS, GENERAL_MODEL
from dmsc_core.records import from_data
from dmsc_core.runtime.scores import Metrics
from dmsc_core.schema import ENGLISH, Aspect, Scale

FORMAT_VERSION = 2  # only models of the kind `general` have changed since version 1
CONFIG, CARD, TOKENIZER = "config.json", "README.md", "tokenizer.json"
WEIGHTS, EMBEDDINGS = "model.safetensors", "embeddings.safetensors"
HEADS = "heads.safetensors"  # only in a model that was trained from the general one
TRAINED_ON = "trained_on.safetensors"  # only in a user's model
NETWORK_FILES = (WEIGHTS, EMBEDDINGS, TOKENIZER)  # not in a model that names a shipped network
FILES = (CONFIG, CARD, TOKENIZER, WEIGHTS, EMBEDDINGS, HEADS, TRAINED_ON)
RATINGS, GENERAL, TERMS = "ratings", "general", "terms"
_FIRST_LANGUAGES = (
    *("en", "es", "fr", "de", "it", "pt", "nl", "pl", "cs", "ru", "tr"),
    *("sv", "da", "no", "fi", "ro", "hu", "sk", "uk", "bg", "ca", "id", "el"),
)
GENERAL_LANGUAGES = (*_FIRST_LANGUAGES, "zh", "ja", "ko", "ar")


@dataclass(frozen=True)
class Domain:
    """The commonest words of a model's training reviews, and how much of them they cover."""

    words: tuple[str, ...]
    coverage: float


@dataclass(frozen=True, eq=False)
class Manifest:
    """What a checkpoint says of itself.

    Attributes:
        version: Changes whenever the weights or settings do.
        mentions: `trained` on sentence labels, `estimated` without them, or `none`.
        takes_overall: Whether the overall rating can be an input.
        config: The whole of `config.json`, from which the model's own package takes its settings.
    """

    folder: Path
    kind: str
    version: str
    aspects: tuple[Aspect, ...]
    mentions: str
    domain: Domain | None
    takes_overall: bool
    metrics: Metrics
    config: dict[str, Any]

    @property
    def rates(self) -> bool:
        return self.kind != TERMS

    @property
    def takes_names(self) -> bool:
        return self.kind == GENERAL

    @property
    def languages(self) -> tuple[str, ...]:
        """The ISO codes of the languages that it reads."""
        if not self.takes_names:
            return (ENGLISH,)
        return general_languages(statements=self.config["general"].get("statements", False))

    @property
    def has_shipped_network(self) -> bool:
        """Whether its weights are those of this release's `general`."""
        return bool(self.config["sha256"] == read_manifest(GENERAL_MODEL).config["sha256"])

    def network_folder(self) -> Path:
        """Return the folder of its `NETWORK_FILES`: its own, or the shipped one that it names."""
        if not self.config.get("network") or (self.folder / WEIGHTS).exists():
            return self.folder
        if not self.has_shipped_network:
            raise ModelError(
                f"The model in {self.folder} was saved with another release's `general`, and holds "
                "no copy of that network. Save or train it again with this release. Or, to keep "
                f"its results, copy {', '.join(NETWORK_FILES)} into its folder from "
                "checkpoints/general of the release that saved it."
            )
        return locate(GENERAL_MODEL)

    @property
    def weights_version(self) -> str:
        """A hash of the weights alone, which a list shares with the model it was saved from."""
        return hashlib.sha256(
            json.dumps(self.config["sha256"], sort_keys=True).encode()
        ).hexdigest()


def general_languages(*, statements: bool) -> tuple[str, ...]:
    """Return what a general network reads. One from before `statements` lacks four scripts."""
    return GENERAL_LANGUAGES if statements else _FIRST_LANGUAGES


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Report any failure to make sense of a checkpoint's files as damage."""
    try:
        yield
    except DmscError:
        raise
    except Exception as error:  # safetensors and tokenizers raise bare Exceptions
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
        raise ModelError(
            f"The model in {folder} is damaged ({cause}). Copy it again, or retrain it."
        ) from error


def shipped() -> list[str]:
    return sorted(path.parent.name for path in CHECKPOINTS.glob(f"*/{TOKENIZER}"))


def locate(model: str | Path) -> Path:
    """Return the folder of a shipped name or of a path. `./hotels` means the local folder."""
    if isinstance(model, str) and model in shipped():
        return CHECKPOINTS / model
    folder = Path(model).expanduser()
    if not (folder / CONFIG).is_file():
        raise ModelError(
            f"No model found at '{model}'. Give a shipped name ({', '.join(shipped())}) "
            f"or a folder that holds {CONFIG}."
        )
    return folder


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def shared_version() -> str:
    """Return a hash of the small networks that every model uses: the tagger and `tone`."""
    files = [CHECKPOINTS / "tagger" / "meta.json", *sorted(CHECKPOINTS.glob("tone/*.safetensors"))]
    files += sorted(CHECKPOINTS.glob("tone/*.json"))
    return hashlib.sha256("".join(map(_sha256, files)).encode()).hexdigest()[:16]


def read_manifest(model: str | Path) -> Manifest:
    folder = locate(model)
    with reading(folder):
        config = json.loads((folder / CONFIG).read_text(encoding="utf-8"))
        if "format_version" not in config:
            raise ModelError(
                f"{folder} is not a DMSC Workbench model: its {CONFIG} has no format_version. "
                "Give a folder written by `dmsc train` or downloaded from the Models page."
            )
        if config["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"The model in {folder} has format version {config['format_version']}, newer than "
                f"the {FORMAT_VERSION} that this release reads. Upgrade DMSC Workbench."
            )
        if config["kind"] not in (RATINGS, GENERAL, TERMS):
            raise ValueError(f"unknown kind {config['kind']!r}")
        domain = config.get("domain")
        return Manifest(
            folder=folder,
            kind=config["kind"],
            version=hashlib.sha256(
                json.dumps(config | {"metrics": None}, sort_keys=True).encode()
            ).hexdigest()[:16],
            aspects=tuple(
                Aspect(str(a["name"]), Scale(int(a["low"]), int(a["high"])))
                for a in config.get("aspects", [])
            ),
            mentions=config.get("mentions", "none"),
            domain=from_data(Domain, domain) if domain else None,
            takes_overall=config.get("fedar", {}).get("overall", False),
            metrics=from_data(Metrics, config["metrics"]),
            config=config,
        )


def check_kind(kind: str, *, rates: bool) -> None:
    if rates and kind == TERMS:
        raise ModelError(
            "This needs a model that rates aspects, such as 'hotels', and was given a term model. "
            "Use `dmsc terms` with it."
        )
    if not rates and kind != TERMS:
        raise ModelError(
            "This needs a term model, such as 'terms', and was given one that rates aspects. "
            "Use `dmsc analyze` with it."
        )


def check_takes_names(kind: str) -> None:
    if kind != GENERAL:
        raise ModelError(
            "This model's aspects are fixed, so it cannot rate those that you name. "
            "Leave the model out, or choose 'general' or a list saved from it."
        )


@contextmanager
def loading(manifest: Manifest, *, rates: bool) -> Iterator[None]:
    """Check a model's kind and checksums first: a flipped bit would only make results wrong."""
    check_kind(manifest.kind, rates=rates)
    with reading(manifest.folder):
        for name in (WEIGHTS, EMBEDDINGS):
            if _sha256(manifest.network_folder() / name) != manifest.config["sha256"][name]:
                raise ValueError(f"{name} does not match its checksum")
        yield


def write_config(folder: Path, config: dict[str, Any]) -> None:
    """Write `config.json`, with the checksums of the network that it names or that is there."""
    network = locate(config["network"]) if config.get("network") else folder
    sums = {name: _sha256(network / name) for name in (WEIGHTS, EMBEDDINGS)}
    whole = (
        {"format_version": FORMAT_VERSION if config["kind"] == GENERAL else 1}
        | config
        | {"sha256": sums}
    )
    text = json.dumps(whole, indent=1, ensure_ascii=False, allow_nan=False)
    (folder / CONFIG).write_text(text + "\n", encoding="utf-8")


def _holds_only_a_model(folder: Path) -> bool:
    names = {path.name for path in folder.iterdir()}
    if not {CONFIG} <= names <= set(FILES):
        return False
    return EMBEDDINGS in names or b'"format_version"' in (folder / CONFIG).read_bytes()


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier model, since saving replaces it."""
    if not folder.exists():
        return
    if not folder.is_dir() or (any(folder.iterdir()) and not _holds_only_a_model(folder)):
        raise ModelError(f"{folder} holds other files. Choose a new or empty folder for the model.")
