"""Asking who says something: python -m benchmarks.ask DATA OUT.json [dev|test]

Each test census is asked its 20 largest statements, without the catalogue of its own industry.
Each statement is also asked as a fragment and as a question. The baseline finds the reviews that
hold a word of five letters or more from what was typed. A narrow census is asked claims that the
file's other complaints about the same subject must not answer.
"""

import re
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, precision_recall_curve

from benchmarks.common import TEST_SETS, Results, main
from benchmarks.problems import census_files
from dmsc_core.models import load_general_model
from dmsc_core.schema import Array, Mask
from dmsc_core.topics.ask import SAYS, ask
from dmsc_core.topics.finder import StatementList, TopicFinder
from dmsc_core.topics.passages import Corpus
from recipes.censuses import LABELLED, labelled, read_questions
from recipes.judge import Labelled, corpus_of, dev_files, independent_files, without

FORMS = ("sentence", "fragment", "question")


def chances(corpus: Corpus, finder: TopicFinder, texts: list[str]) -> Iterator[Array]:
    """Yields, for each text, the chance that each review says it."""
    listed = finder.extend(corpus, StatementList())
    for text in texts:
        best = ask(corpus, finder, listed, text).groupby("row").chance.max()
        yield best.reindex(range(len(corpus.reviews)), fill_value=0).to_numpy()


def by_words(reviews: list[str], text: str) -> Mask:
    words = re.findall(r"\w{5,}", text.lower())
    return np.array([any(word in review.lower() for word in words) for review in reviews])


def _found(said: Mask, found: Mask) -> Results:
    right = (said & found).sum()
    return {"precision": right / max(found.sum(), 1), "recall": right / said.sum()}


def scores(said: Mask, chance: Array, baseline: Mask) -> Results:
    precision, recall, _ = precision_recall_curve(said, chance)
    return _found(said, chance >= SAYS) | {
        "precision at a recall of 50": precision[recall >= 0.5][-1],
        "average precision": average_precision_score(said, chance),
        "holds a word": _found(said, baseline),
        "share that says it": said.mean(),
    }


def overlap(found: Mask) -> float:
    """Returns the mean, over pairs of wordings, of the reviews both find over those either does."""
    return float(
        np.mean([(a & b).sum() / max((a | b).sum(), 1) for a, b in combinations(found, 2)])
    )


def key_points(data: Path, finder: TopicFinder) -> Results:
    pairs = pd.read_csv(data / "problems/human/pairs.csv")
    (row, texts), (column, statements) = pd.factorize(pairs.text), pd.factorize(pairs.statement)
    corpus = corpus_of(list(texts), load_general_model())
    chance = np.array(list(chances(corpus, finder, list(statements))))[column, row]
    baseline = [by_words([own.text], own.statement)[0] for own in pairs.itertuples()]
    return scores(pairs.says.to_numpy(bool), chance, np.array(baseline))


def asked_files(data: Path, split: str, finder: TopicFinder) -> Iterator[tuple[Labelled, str]]:
    """Yields each census with its industry, and then the narrow ones."""
    yield from ((file, industry) for file, industry, _ in census_files(data, split, finder))
    model = load_general_model()
    if split == "dev":
        yield from independent_files(data, dev_files(data, model), finder, "narrow")
        return
    for census in labelled(data, "narrow_test"):
        yield Labelled(census, corpus_of(census.texts, model)), census.name.removesuffix("_narrow")


def measure(data: Path, split: str = "test") -> Results:
    finder, results = TopicFinder.load(load_general_model().reader.embed), Results()
    questions = read_questions((LABELLED if split == "dev" else TEST_SETS) / "questions.tsv")
    for file, industry in asked_files(data, split, finder):
        if file.census.name not in questions:
            continue
        census, asked = file.census, questions[file.census.name]
        rows = np.arange(len(census.texts))
        texts = [own[form] for form in range(len(FORMS)) for own in asked.values()]
        said = np.concatenate([np.isin(rows, list(census.rows(key))) for key in asked])
        baseline = np.array([by_words(census.texts, text) for text in texts]).reshape(
            len(FORMS), -1
        )
        results[census.name] = own = Results()
        for name, used in ("industry out", without(finder, industry)), ("whole catalogue", finder):
            chance = np.array(list(chances(file.corpus, used, texts))).reshape(len(FORMS), -1)
            own[name] = {form: scores(said, chance[n], baseline[n]) for n, form in enumerate(FORMS)}
            own[name]["overlap"] = overlap(chance >= SAYS)
    if split == "test":
        results["key points"] = key_points(data, finder)
    return results


if __name__ == "__main__":
    main(measure)
