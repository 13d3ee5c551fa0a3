"""What every kind of training takes, and gives."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from dmsc_core.errors import InputError
from dmsc_core.paths import DEFAULT_MODEL
from dmsc_core.runtime.held_out import TrainedOn

M = TypeVar("M")


@dataclass(frozen=True)
class TrainSettings:
    """The settings of a training run.

    Attributes:
        start: The model to begin from: a shipped name or a folder.
        source: What the model's card calls the data.
        epochs, learning_rate: None suits them to the data.
        paper_size: FEDAR with four layers of 600 units, untrained. Needs a GPU or much patience.
        vectors: A GloVe-format file to use as FEDAR's word vectors, with untrained layers.
        cues: By aspect, more words that show a sentence to be about it.
        encoder: A Hugging Face encoder to train PW-MHA on afresh.
    """

    start: str = DEFAULT_MODEL
    source: str = "the user's reviews"
    epochs: int | None = None
    learning_rate: float | None = None
    seed: int = 0
    paper_size: bool = False
    vectors: str | None = None
    cues: dict[str, list[str]] = field(default_factory=dict)
    encoder: str | None = None

    def __post_init__(self) -> None:
        epochs, rate = self.epochs, self.learning_rate
        if (epochs is not None and epochs < 1) or (rate is not None and not 0 < rate < 1):
            raise InputError("--epochs must be 1 or more, and --learning-rate between 0 and 1.")

    @property
    def afresh(self) -> bool:
        return self.paper_size or self.vectors is not None


@dataclass(frozen=True, eq=False)
class Trained(Generic[M]):
    """A trained model with its card, whose title is added when it is saved under a name."""

    model: M
    card: str
    seen: TrainedOn = field(default_factory=TrainedOn)
