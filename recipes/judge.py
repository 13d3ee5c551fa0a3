"""The catalogue's vectors and the judge's weights: python -m recipes.judge DATA FOLDER [MODEL]

The judge is fitted to the dev censuses, which the encoder never saw. Each is judged twice: with the
whole catalogue, and without its own industry, which calibrates the statements found in a file.
The weights for typed questions are fitted in the same way, to `labelled/questions.tsv`, and those
for urgency to the dev passages of `labelled/urgent.tsv`.
"""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from dmsc_core.intake import read_reviews
from dmsc_core.models import load_general_model
from dmsc_core.pipeline.topic_pass import passages_of
from dmsc_core.records import to_data
from dmsc_core.schema import Array
from dmsc_core.topics.ask import judge_of
from dmsc_core.topics.catalogue import Statement, read_catalogue, read_urgent
from dmsc_core.topics.finder import INDEX, WEIGHTS, StatementList, TopicFinder
from dmsc_core.topics.index import WordingIndex
from dmsc_core.topics.judge import FEATURES, JudgeWeights
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.urgent import urgency_judge
from recipes.censuses import LABELLED, Census, labelled, read_questions, urgent_passages
from recipes.statement_data import passage_keys

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel

HIDDEN, PENALTY, SEEDS = 16, 0.5, 5
QUESTION_FEATURES = ("centre", "share", "ridge", "peers", "kind", "length", "prevalence")
URGENT_FEATURES = ("centre", "title", "share", "ridge", "lead", "nothing", "length", "against")
"""None depends on the file's other reviews, since one lone fire is urgent too."""
MISSED = 2  # the cost of missing an answer or an urgent passage, if a wrong one costs 1
Pairs = tuple[Array, Array]
"""(P, F) features of pairs of a passage and a statement, and whether the passage says it."""


def corpus_of(texts: Sequence[str], model: GeneralModel) -> Corpus:
    return Corpus(passages_of(model.encode(texts), model), read_reviews(list(texts)))


def without(finder: TopicFinder, industry: str) -> TopicFinder:
    return replace(finder, catalogue={n: p for n, p in finder.catalogue.items() if n != industry})


@dataclass(frozen=True, eq=False)
class Labelled:
    census: Census
    corpus: Corpus

    @cached_property
    def keys(self) -> list[set[str]]:
        passages = self.corpus.passages
        return passage_keys(self.census, passages.row, passages.start, passages.end)

    def industry(self, finder: TopicFinder) -> str:
        """Returns the industry whose statements its labels use most."""
        parts = Counter(key.partition("/")[0] for keys in self.keys for key in keys)
        return max(
            (n for n, p in finder.catalogue.items() if p.uses is not None), key=parts.__getitem__
        )

    def _meant(self, statement: Statement) -> str:
        """Returns a found statement's label: the one that most of its wordings have."""
        at = self.corpus.distinct
        own = (
            n
            for n, text in zip(at, self.corpus.texts(at), strict=True)
            if text in statement.phrasings
        )
        votes = Counter(key for n in own for key in self.keys[n] if key in self.census.statements)
        return max(sorted(votes), key=votes.__getitem__, default="")

    def pairs(self, finder: TopicFinder, listed: StatementList) -> Pairs:
        """Leaves out the statements of parts that the labels never use, since none was offered."""
        judge, at = finder.judge(self.corpus, listed), self.corpus.distinct
        candidates, features = judge.features(at)
        keys = [self._meant(s) if s.from_file else s.key for s in judge.statements]
        offered = {key.partition("/")[0] for key in self.census.statements} | {"found"}
        known = np.array([s.part in offered for s in judge.statements])[candidates]
        says = [
            [keys[n] in self.keys[p] for n in own] for p, own in zip(at, candidates, strict=True)
        ]
        return features[known], np.array(says)[known]

    def question_pairs(self, finder: TopicFinder) -> Iterator[Pairs]:
        listed = finder.with_parts(self.corpus, StatementList())
        for key, wordings in read_questions(LABELLED / "questions.tsv")[self.census.name].items():
            for text in wordings:
                judge, at = judge_of(self.corpus, finder, listed, text)
                if not len(at):
                    continue
                candidates, features = judge.features(at)
                says = [key in self.keys[p] for p in at[(candidates == 0).any(1)]]
                yield features[candidates == 0], np.array(says, bool)


def dev_files(data: Path, model: GeneralModel) -> list[Labelled]:
    return [Labelled(census, corpus_of(census.texts, model)) for census in labelled(data, "dev")]


def independent_files(
    data: Path, dev: Sequence[Labelled], finder: TopicFinder, split: str = "independent"
) -> Iterator[tuple[Labelled, str]]:
    """Yields the dev files that also have a census with entries of its own, with their industry."""
    for census in labelled(data, split):
        file = next(own for own in dev if own.census.texts == census.texts)
        yield Labelled(census, file.corpus), file.industry(finder)


def urgent_pairs(data: Path, model: GeneralModel, finder: TopicFinder) -> Pairs:
    """A passage says a statement if it was labelled with any of the same reason."""
    table = urgent_passages(data, "dev")
    rows, reviews = table.review.factorize()
    corpus = corpus_of(list(reviews), model)
    passages, middles = corpus.passages, (table.start + table.end) // 2
    at = [
        np.flatnonzero((passages.row == row) & (passages.end >= middle))[0]
        for row, middle in zip(rows, middles, strict=True)
    ]
    judge = urgency_judge(corpus, finder)
    assert judge
    candidates, features = judge.features(np.array(at))
    reasons = {statement.key: statement.aspect for statement in judge.statements}
    wanted = table.key.map(reasons).to_numpy()
    says = np.array(list(reasons.values()))[candidates] == wanted[:, None]
    return features.reshape(-1, len(FEATURES)), says.ravel()


def fit_linear_weights(pairs: Sequence[Pairs], names: Sequence[str]) -> JudgeWeights:
    """Returns a logistic regression on the named features, which does best on few examples."""
    features, says = map(np.concatenate, zip(*pairs, strict=True))
    mean, scale = features.mean(0), features.std(0) + 1e-3
    used = (features - mean) / scale * np.isin(FEATURES, names)
    fitted = LogisticRegression(C=0.1, class_weight={True: MISSED, False: 1}).fit(used, says)
    return _rounded(mean, scale, [fitted.coef_.T], [fitted.intercept_])


def _rounded(mean: Array, scale: Array, *layers: Sequence[Array]) -> JudgeWeights:
    weights, biases = ([values.round(5).tolist() for values in own] for own in layers)
    return JudgeWeights(mean.round(5).tolist(), scale.round(5).tolist(), weights, biases)


def fit_weights(pairs: Sequence[Pairs]) -> JudgeWeights:
    """Returns one network that averages the logits of several, as a lone one varies by its seed."""
    features, says = map(np.concatenate, zip(*pairs, strict=True))
    mean, scale = features.mean(0), features.std(0) + 1e-3
    networks = [
        MLPClassifier((HIDDEN,), alpha=PENALTY, random_state=seed, learning_rate_init=3e-3)
        for seed in range(SEEDS)
    ]
    fitted = [network.fit((features - mean) / scale, says) for network in networks]
    hidden, output = zip(*(network.coefs_ for network in fitted), strict=True)
    hidden_bias, output_bias = zip(*(network.intercepts_ for network in fitted), strict=True)
    weights = np.hstack(hidden), np.vstack(output) / SEEDS
    return _rounded(mean, scale, weights, (np.hstack(hidden_bias), np.mean(output_bias, 0)))


def training_pairs(files: Sequence[Labelled], finder: TopicFinder) -> list[list[Pairs]]:
    """Returns each file's pairs. Finding statements needs a judge, so a first one is fitted."""
    first = [file.pairs(finder, finder.with_parts(file.corpus, StatementList())) for file in files]
    finder = replace(finder, weights=fit_weights(first))
    return [
        [
            file.pairs(own, own.extend(file.corpus, StatementList()))
            for own in (finder, without(finder, file.industry(finder)))
        ]
        for file in files
    ]


def untrained(index: WordingIndex) -> TopicFinder:
    zeros = [0.0] * len(FEATURES)
    blank = JudgeWeights(zeros, zeros, [], [])
    return TopicFinder(read_catalogue(), index, blank, blank, blank)


def fit(data: Path, model: GeneralModel, finder: TopicFinder) -> Iterator[JudgeWeights]:
    """Yields the weights in the order of `WEIGHTS`."""
    files = dev_files(data, model)
    yield fit_weights([pairs for own in training_pairs(files, finder) for pairs in own])
    asked = [
        pairs
        for split in ("independent", "narrow")
        for file, industry in independent_files(data, files, finder, split)
        for own in (finder, without(finder, industry))
        for pairs in file.question_pairs(own)
    ]
    yield fit_linear_weights(asked, QUESTION_FEATURES)
    yield fit_linear_weights([urgent_pairs(data, model, finder)], URGENT_FEATURES)


def main(data: str, folder: str, model_folder: str = "general") -> None:
    model, out = load_general_model(model_folder), Path(folder)
    finder = untrained(WordingIndex(model.reader.embed))
    lines = (
        line for part in (*finder.catalogue.values(), read_urgent()) for line in part.statements
    )
    finder.index([wording for line in lines for wording in line.wordings])
    out.mkdir(exist_ok=True)
    finder.index.save(out / INDEX)
    for name, weights in zip(WEIGHTS, fit(Path(data), model, finder), strict=True):
        (out / name).write_text(json.dumps(to_data(weights)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
