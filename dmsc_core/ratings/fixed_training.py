"""Trains a fixed-aspect FEDAR model on rated reviews, calibrates it and scores it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit

from dmsc_core.ratings import mention_targets
from dmsc_core.ratings.domain import describe
from dmsc_core.ratings.evaluation import card_ending, training_metrics
from dmsc_core.ratings.fedar import Fedar, stretch_classes
from dmsc_core.ratings.fedar_task import Examples, FedarTask
from dmsc_core.ratings.fedar_weights import PAPER_SIZE, FedarWeights
from dmsc_core.ratings.fixed_calibration import calibrate
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN, UNUSED, RatedTexts
from dmsc_core.ratings.vectors import from_glove
from dmsc_core.ratings.word_pieces import Pieces
from dmsc_core.results.verdicts import name_words
from dmsc_core.runtime.batching import by_length, pad
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.scores import Metrics
from dmsc_core.schema import Array, Aspect, Progress
from dmsc_core.text import Tokens, tokenize
from dmsc_core.training.loop import Schedule, Watcher, fit
from dmsc_core.training.settings import Trained, TrainSettings

_PER_ASPECT = ("attend.", "deliberate.", "base_vector", "query", "mention.2.", "classifier.")


def inherit(start: FixedModel, aspects: Sequence[Aspect]) -> FedarWeights:
    """Return weights in which each aspect begins as the start model's most alike in name."""
    names = [" ".join(name_words(aspect.name)) for aspect in start.aspects]
    alike = mention_targets.name_likeness(start.vectors, [a.name for a in aspects], names)
    parents = [
        start.aspects.index(aspect) if aspect in start.aspects else int(row.argmax())
        for aspect, row in zip(aspects, alike, strict=True)
    ]
    old, classes = start.weights, [aspect.scale.size for aspect in aspects]
    arrays = {n: a[parents] if n.startswith(_PER_ASPECT) else a for n, a in old.arrays.items()}
    for name in ("classifier.output", "classifier.output_bias"):
        each = (torch.from_numpy(old.arrays[name][k, ..., : old.classes[k]]) for k in parents)
        pairs = zip(each, classes, strict=True)
        arrays[name] = np.stack([stretch_classes(own, size, max(classes)) for own, size in pairs])
    return FedarWeights(old.config, arrays, classes)


def _untrained(
    start: FixedModel, aspects: tuple[Aspect, ...], settings: TrainSettings
) -> FixedModel:
    torch.manual_seed(settings.seed)
    if not settings.afresh:
        weights = inherit(start, aspects)
        if aspects == start.aspects:
            return replace(start, weights=weights, tuned=(), metrics=Metrics())
        return FixedModel(weights, start.tokenizer, aspects)
    words = from_glove(Path(settings.vectors)) if settings.vectors else start.vectors
    config = PAPER_SIZE if settings.paper_size else start.weights.config
    network = Fedar(config, words.table, [aspect.scale.size for aspect in aspects])
    return FixedModel(network.frozen(), words.tokenizer, aspects)


def sentence_mentions(model: FixedModel, tokens: Tokens, pieces: Pieces) -> Array:
    """Return (sentences, K): the model's chance that each sentence mentions each aspect."""
    about = np.zeros((tokens.sentence.max() + 1, len(model.aspects)), dtype=np.float32)
    read = model.reader(pieces)
    for rows in by_length(pieces.lengths, budget=12_000, most=256):
        words = expit(read(pieces.padded(rows)).mention).swapaxes(1, 2)
        sentence, mask = pad(tokens.sentence[pieces.token], *pieces.words_of(rows))
        np.maximum.at(about, sentence[mask], words[mask])
    return about


def _mention_targets(
    data: RatedTexts, tokens: Tokens, start: FixedModel, progress: Progress | None
) -> Array:
    """Return sentence mentions from the start model if it knows the aspects, else `general`."""
    if _knows(start, data.aspects):
        about = sentence_mentions(start, tokens, start.pieces(tokens))
        return about[:, [start.aspects.index(aspect) for aspect in data.aspects]]
    names = [aspect.name for aspect in data.aspects]
    return mention_targets.estimate(data.texts, tokens, names, start.vectors, progress)


def _knows(start: FixedModel, aspects: Sequence[Aspect]) -> bool:
    return start.mentions != "none" and set(aspects) <= set(start.aspects)


def _corrected(about: Array, data: RatedTexts, tokens: Tokens, settings: TrainSettings) -> Array:
    """Return the mention targets, corrected by the user's cue words and then by their labels."""
    cues = [settings.cues.get(aspect.name, []) for aspect in data.aspects]
    about = np.maximum(about, mention_targets.cued_sentences(tokens, cues))
    text = np.zeros(len(about), dtype=int)
    text[tokens.sentence] = tokens.text
    found = np.zeros(data.mentioned.shape, dtype=np.float32)
    np.maximum.at(found, text, about)
    about[(data.mentioned == 0)[text]] = 0
    about[((data.mentioned == 1) & (found < 0.5))[text]] = np.nan  # somewhere, but where is unknown
    return about


def _schedule(data: RatedTexts, start: FixedModel, settings: TrainSettings) -> Schedule:
    rows = int((data.split == TRAIN).sum())
    epochs, rate = (5 if rows < 10_000 else 3), 2e-3
    if settings.paper_size:
        rate = 5e-4
    elif settings.afresh:
        epochs, rate = epochs + 3, 4e-3
    elif data.aspects == start.aspects:  # a few labels must refine the model, not overwrite it
        epochs, rate = 3, float(np.clip(rows * 2e-7, 1e-4, 1e-3))
    return Schedule(settings.epochs or epochs, settings.learning_rate or rate, seed=settings.seed)


def _card(model: FixedModel, start: FixedModel, settings: TrainSettings) -> str:
    aspects = ", ".join(f"{aspect.name} ({aspect.scale})" for aspect in model.aspects)
    mentions = "Mentions are estimates, learned from what `general` finds in a sample of reviews."
    if model.mentions == "none":
        mentions = "It does not tell whether an aspect is mentioned."
    elif _knows(start, model.aspects):
        mentions = "Mentions follow the start model's."
    voiced = "join each clause's mentions and tone (see `tone`'s card) with the predicted ratings"
    if model.mentions == "none":
        voiced = "are the chances of a low rating and of a high one"
    lines = [
        f"A FEDAR model that rates English reviews on {aspects}. It was trained on "
        f"{settings.source}, starting from `{Path(settings.start).name}`, whose card credits its "
        f"own data.\n\n{mentions} Complaints and praise {voiced}.\n",
        *(f"- Cue words for {name}: {', '.join(words)}" for name, words in settings.cues.items()),
    ]
    return "\n".join([*lines, card_ending(model.metrics)])


def train_fixed(
    data: RatedTexts,
    settings: TrainSettings,
    *,
    state_file: Path | None = None,
    watch: Watcher | None = None,
    progress: Progress | None = None,
    targets: Array | None = None,
) -> Trained[FixedModel]:
    """Fit on the train rows, choose and calibrate on the dev rows, and score the test rows.

    `targets` may say what each sentence outside the test speaks of, as (sentences, aspects).
    """
    data.check(settings.cues)
    start = FixedModel.load(read_manifest(settings.start))
    model = _untrained(start, data.aspects, settings)
    seen = data.part(TRAIN, DEV, UNUSED)
    tokens = tokenize(seen.texts)
    about = _mention_targets(seen, tokens, start, progress) if targets is None else targets
    pieces = model.pieces(tokens)
    examples = Examples(
        pieces,
        classes=seen.classes,
        overall=seen.overall.astype(np.float32),
        weight=np.ones(len(seen.texts), dtype=np.float32),
        sentence=tokens.sentence[pieces.token],
        about=_corrected(about, seen, tokens, settings),
        allowed=seen.allowed,
    )
    train, dev = (np.flatnonzero(seen.split == part) for part in (TRAIN, DEV))
    if len(train) < 1000:  # unrated reviews still teach the mention output
        train = np.concatenate([train, np.flatnonzero(seen.split == UNUSED)[: 1000 - len(train)]])
    batch_size = 16 if len(train) < 10_000 else 32
    muon = settings.afresh and not settings.paper_size
    task = FedarTask(model.network, examples, train, dev, batch_size, muon)
    fit(task, _schedule(data, start, settings), state_file=state_file, watch=watch)

    same = data.aspects == start.aspects and start.domain is not None
    model = replace(
        calibrate(model, task),
        mentions=start.mentions if _knows(start, data.aspects) else "estimated",
        polarity_weights=start.polarity_weights if _knows(start, data.aspects) else None,
        domain=start.domain if same else describe(seen.texts),
    )
    if not model.weights.config.mentions:
        model = replace(model, mentions="none")
    sample = data.texts[:: max(len(data.texts) // 1000, 1)]
    on_test = model.read(data.part(TEST).texts).probabilities
    found = training_metrics(data, on_test, model.read(sample).ratings)
    metrics = replace(model.metrics, held_out=found.held_out, warnings=found.warnings)
    model = replace(model, metrics=metrics)
    return Trained(model, _card(model, start, settings))
