"""A model's scores, laid out as its `config.json` keeps them and as `evaluate` returns them."""

from dataclasses import dataclass, field

FEWEST_TO_TELL = 30


def too_few(count: int, things: str = "reviews") -> str | None:
    """Return what to say in place of an interval or a verdict, if `count` is too small for one."""
    if count >= FEWEST_TO_TELL:
        return None
    return f"Too few to tell: that takes {FEWEST_TO_TELL} {things}, and this has {count}."


@dataclass(frozen=True)
class Score:
    """The scores of predicted ratings.

    MSE is that of the likeliest rating. Macro-F1 is over classes, then over aspects.
    """

    accuracy: float
    mse: float
    macro_f1: float


@dataclass(frozen=True)
class AspectResult(Score):
    """One aspect's held-out result. `confusion[true][predicted]` counts reviews."""

    aspect: str
    rated: int
    baselines: dict[str, Score]
    confusion: list[list[int]]


@dataclass(frozen=True)
class Evaluation(Score):
    """A rating model's held-out results.

    Attributes:
        accuracy_interval: 95%, from resampling reviews.
        bias: The mean expected rating minus the mean true rating.
        calibration_error: The expected gap between confidence and accuracy, in ten bins.
        error_among_least_certain: By uncertainty score, then by share of the reviews.
    """

    reviews: int
    accuracy_interval: tuple[float, float]
    bias: float
    calibration_error: float
    baselines: dict[str, Score]
    aspects: list[AspectResult]
    error_among_least_certain: dict[str, dict[str, float]] | None = None


@dataclass(frozen=True)
class PolarityScores:
    """A term model's polarity scores on the given spans.

    Attributes:
        majority: The accuracy of always giving these terms' commonest polarity.
        confusion: `[true][predicted]`, in the order negative, neutral, positive.
    """

    terms: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    macro_f1: float
    majority: float
    confusion: list[list[int]]


@dataclass(frozen=True)
class TermEvaluation(PolarityScores):
    """A term model's held-out results. Extraction is scored on exact character spans."""

    extraction_precision: float
    extraction_recall: float
    extraction_f1: float


@dataclass(frozen=True)
class Comparison:
    """Two models' accuracy on the same reviews, and a 95% interval for the new one's gain."""

    reviews: int
    old: Score
    new: Score
    interval: tuple[float, float]

    @property
    def gain(self) -> float:
        return self.new.accuracy - self.old.accuracy

    @property
    def winner(self) -> Score | None:
        """Return the better score, or None if the gap or the number of reviews is too small."""
        if too_few(self.reviews):
            return None
        return self.new if self.interval[0] > 0 else self.old if self.interval[1] < 0 else None


@dataclass(frozen=True)
class Origin:
    """Where a workspace's model came from. `audit` compares it with the one that was in use."""

    dataset: str
    start: str
    compared_with: str | None = None
    audit: Comparison | None = None


@dataclass(frozen=True)
class Metrics:
    held_out: Evaluation | TermEvaluation | None = None
    tests: dict[str, TermEvaluation] | None = None
    dev_error_among_least_certain: dict[str, float] | None = None
    origin: Origin | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Epoch:
    number: int
    train_loss: float
    dev_loss: float | None
    dev_accuracy: float | None
    merit: float
