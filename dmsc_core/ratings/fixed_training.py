"""From rated reviews to a calibrated model and its held-out result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from dmsc_core.errors import InputError
from dmsc_core.ratings import cue_words
from dmsc_core.ratings.domain import describe
from dmsc_core.ratings.fedar import PAPER_SIZE, Fedar
from dmsc_core.ratings.fedar_task import Examples, FedarTask
from dmsc_core.ratings.finishing import finish
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN, UNUSED, RatedTexts
from dmsc_core.ratings.vectors import Vectors, from_glove
from dmsc_core.ratings.word_pieces import Pieces
from dmsc_core.runtime.batching import by_length, pad
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.scores import Evaluation, Metrics
from dmsc_core.runtime.weights import best_device
from dmsc_core.schema import Array, Aspect
from dmsc_core.text import Tokens, tokenize
from dmsc_core.training import baselines
from dmsc_core.training.loop import Schedule, Watcher, fit
from dmsc_core.training.metrics import evaluate
from dmsc_core.training.settings import Trained, TrainSettings

FEW_LABELS = 200
_MENTIONS = {
    "trained": "Mentions follow the start model, which learned them from labelled sentences.",
    "estimated": "Mentions are estimates, learned from cue words and not from labelled sentences.",
    "none": "It does not tell whether an aspect is mentioned.",
}
_PER_ASPECT = ("attend.", "deliberate.", "base_vector", "query", "mention.2.", "classifier.")


def inherit(start: FixedModel, aspects: Sequence[Aspect]) -> Fedar:
    """A network for new aspects, each beginning as the start model's aspect most alike in name."""
    old = start.network
    table = old.embedding.weight.detach().clone()
    names = [" ".join(cue_words.name_words(aspect.name)) for aspect in start.aspects]
    alike = cue_words.name_likeness(
        Vectors(start.tokenizer, table), [a.name for a in aspects], names
    )
    parents = [
        start.aspects.index(aspect) if aspect in start.aspects else int(row.argmax())
        for aspect, row in zip(aspects, alike, strict=True)
    ]
    network = Fedar(old.config, table, [aspect.scale.size for aspect in aspects]).to(start.device)
    state = {n: t[parents] if n.startswith(_PER_ASPECT) else t for n, t in old.state_dict().items()}
    for name in ("classifier.output", "classifier.output_bias"):
        stretched = torch.zeros_like(network.state_dict()[name])
        for k, (aspect, parent) in enumerate(zip(aspects, parents, strict=True)):
            source = state[name][k][..., : start.aspects[parent].scale.size]
            stretched[k][..., : aspect.scale.size] = torch.nn.functional.interpolate(
                source.reshape(1, -1, source.shape[-1]),
                size=aspect.scale.size,
                mode="linear",
                align_corners=True,
            )[0]
        state[name] = stretched
    network.load_state_dict(state)
    return network


def _untrained(
    start: FixedModel, aspects: tuple[Aspect, ...], settings: TrainSettings
) -> FixedModel:
    torch.manual_seed(settings.seed)
    if not settings.afresh:
        fresh = replace(
            start, network=inherit(start, aspects), aspects=aspects, tuned=(), metrics=Metrics()
        )
        if aspects == start.aspects:
            return fresh
        return FixedModel(fresh.network, start.tokenizer, aspects)
    words = Vectors(start.tokenizer, start.network.embedding.weight.detach().clone())
    if settings.vectors:
        words = from_glove(Path(settings.vectors))
    config = PAPER_SIZE if settings.paper_size else start.network.config
    network = Fedar(config, words.table, [aspect.scale.size for aspect in aspects])
    return FixedModel(network.to(best_device()), words.tokenizer, aspects)


@torch.inference_mode()
def _sentence_mentions(model: FixedModel, tokens: Tokens, pieces: Pieces) -> Array:
    """(sentences, K): the model's own view of what each sentence speaks of."""
    about = np.zeros((tokens.sentence.max() + 1, len(model.aspects)), dtype=np.float32)
    for rows in by_length(pieces.lengths, budget=12_000, most=256):
        words = model.network(pieces.batch(rows, model.device)).mention.sigmoid().transpose(1, 2)
        sentence, mask = pad(tokens.sentence[pieces.token], *pieces.words_of(rows))
        np.maximum.at(about, sentence[mask], words.cpu().numpy()[mask])
    return about


def _about(
    data: RatedTexts, tokens: Tokens, start: FixedModel, settings: TrainSettings
) -> tuple[Array, dict[str, list[str]]]:
    """Sentence targets: the start model's for aspects it knows, else from cue words."""
    known = start.mentions != "none" and set(data.aspects) <= set(start.aspects)
    cues: dict[str, list[str]] = {}
    if known and not settings.cues:
        about = _sentence_mentions(start, tokens, start.pieces(tokens))
        about = about[:, [start.aspects.index(aspect) for aspect in data.aspects]]
    else:
        learnable = np.where((data.split == TRAIN)[:, None], data.ratings, np.nan)
        words = Vectors(start.tokenizer, start.network.embedding.weight.detach())
        cues = cue_words.find_cues(tokens, data.aspects, learnable, words, settings.cues)
        about = cue_words.cued_sentences(tokens, list(cues.values()))
    text = np.zeros(len(about), dtype=int)
    text[tokens.sentence] = tokens.text
    found = np.zeros(data.mentioned.shape, dtype=np.float32)
    np.maximum.at(found, text, about)
    about[(data.mentioned == 0)[text]] = 0
    about[((data.mentioned == 1) & (found < 0.5))[text]] = np.nan  # somewhere, but where is unknown
    return about, cues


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


def _warnings(data: RatedTexts, predicted: Array, held_out: Evaluation | None) -> list[str]:
    warnings = []
    counted = zip(data.aspects, data.counts, strict=True)
    if few := [f"{aspect.name} ({count})" for aspect, count in counted if count < FEW_LABELS]:
        warnings.append(
            f"Few labels to learn from: {', '.join(few)}. Aim for {FEW_LABELS} or more an aspect."
        )
    for aspect, column in zip(data.aspects, predicted.T, strict=True):
        ratings, counts = np.unique(column, return_counts=True)
        if len(column) >= 10 and counts.max() >= 0.98 * len(column):
            warnings.append(
                f"The model has collapsed to one class for {aspect.name}: it predicts "
                f"{ratings[counts.argmax()]:g} for nearly every review. Add "
                "reviews with other ratings."
            )
    if held_out is None:
        warnings.append("No rated review was held out, so this model's accuracy is unknown.")
    elif held_out.accuracy <= held_out.baselines[baselines.MAJORITY].accuracy:
        warnings.append("On held-out reviews, always giving the commonest rating does as well.")
    return warnings


def _held_out(data: RatedTexts, model: FixedModel) -> Evaluation | None:
    train, test = data.part(TRAIN), data.part(TEST)
    if np.isnan(test.ratings).all():
        return None
    simple = {
        baselines.MAJORITY: baselines.majority(train.ratings, data.aspects, len(test.texts)),
        baselines.TFIDF: baselines.tfidf(train.texts, train.ratings, data.aspects, test.texts),
    }
    return evaluate(test.ratings, model.read(test.texts).probabilities, data.aspects, simple)


def _card(
    model: FixedModel,
    result: Evaluation | None,
    cues: dict[str, list[str]],
    settings: TrainSettings,
) -> str:
    aspects = ", ".join(f"{aspect.name} ({aspect.scale})" for aspect in model.aspects)
    lines = [
        f"A FEDAR model that rates English reviews on {aspects}. It was trained on "
        f"{settings.source}, starting from `{Path(settings.start).name}`, whose card credits its "
        f"own data.\n\n{_MENTIONS[model.mentions]}\n",
        *(f"- {aspect}: {', '.join(words)}" for aspect, words in cues.items()),
    ]
    if result:
        lines += ["", f"| {result.reviews:,} held-out reviews | Accuracy | MSE | Macro-F1 |"]
        lines += ["|---|---|---|---|"] + [
            f"| {label} | {score.accuracy:.1%} | {score.mse:.3f} | {score.macro_f1:.1%} |"
            for label, score in [("this model", result), *result.baselines.items()]
        ]
    return "\n".join([*lines, *(f"\n{warning}" for warning in model.metrics.warnings), ""])


def train_ratings(
    data: RatedTexts,
    settings: TrainSettings,
    *,
    state_file: Path | None = None,
    watch: Watcher | None = None,
) -> Trained[FixedModel]:
    """Fit on the train rows, choose and calibrate on the dev rows, and score the test rows."""
    data.check()
    if strangers := set(settings.cues) - {aspect.name for aspect in data.aspects}:
        raise InputError(f"Cue words were given for '{min(strangers)}', which is not an aspect.")
    start = FixedModel.load(read_manifest(settings.start))
    model = _untrained(start, data.aspects, settings)
    seen = data.part(TRAIN, DEV, UNUSED)
    tokens = tokenize(seen.texts)
    about, cues = _about(seen, tokens, start, settings)
    pieces = model.pieces(tokens)
    examples = Examples(
        pieces,
        classes=seen.classes,
        overall=seen.overall.astype(np.float32),
        weight=np.ones(len(seen.texts), dtype=np.float32),
        sentence=tokens.sentence[pieces.token],
        about=about,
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
        finish(model, task),
        mentions="estimated" if cues else start.mentions,
        domain=start.domain if same else describe(seen.texts),
    )
    if not model.network.config.mentions:
        model = replace(model, mentions="none")
    held_out = _held_out(data, model)
    sample = data.texts[:: max(len(data.texts) // 1000, 1)]
    warnings = _warnings(data, model.read(sample).ratings, held_out)
    model = replace(model, metrics=replace(model.metrics, held_out=held_out, warnings=warnings))
    return Trained(model, _card(model, held_out, cues, settings))
