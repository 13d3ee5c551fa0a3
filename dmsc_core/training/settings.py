"""How a model is to be trained."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class TrainSettings:
    """
    Attributes:
        start: The model to begin from: a shipped name or a folder.
        paper_size: Four layers of 600 units, untrained. Needs a GPU or much patience.
        vectors: A GloVe-format file to use as word vectors, with untrained layers.
        epochs, learning_rate: None suits them to the data.
        cues: By aspect, more words that show a sentence to be about it.
    """

    start: str = "hotels"
    paper_size: bool = False
    vectors: str | None = None
    epochs: int | None = None
    cues: dict[str, list[str]] = field(default_factory=dict)
    seed: int = 0
    learning_rate: float | None = None

    @property
    def afresh(self) -> bool:
        return self.paper_size or self.vectors is not None
