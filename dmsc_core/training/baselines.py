"""The simple predictors that a rating model has to beat. Ratings are (N, K), NaN if unrated."""

from collections.abc import Sequence

import numpy as np

from dmsc_core.schema import Array, Aspect, Ratings

MAJORITY, TFIDF, COPY_OVERALL = "majority", "tfidf", "copy_overall"


def majority(ratings: Array, aspects: Sequence[Aspect], rows: int) -> Array:
    """Return each aspect's commonest rating, for every one of `rows` reviews."""
    commonest = []
    for column, aspect in zip(ratings.T, aspects, strict=True):
        classes = aspect.scale.classes(column)
        commonest.append(
            aspect.scale.low + np.bincount(classes[classes >= 0], minlength=1).argmax()
        )
    return np.tile(np.array(commonest, dtype=float), (rows, 1))


def copy_overall(overall: Ratings, aspects: Sequence[Aspect], fallback: Array) -> Array:
    """Return the overall rating, on each aspect's scale; `fallback` where there is none."""
    classes = np.column_stack([a.scale.classes(overall.on(a.scale)) for a in aspects])
    return np.where(classes < 0, fallback, classes + [aspect.scale.low for aspect in aspects])


def tfidf(
    texts: Sequence[str], ratings: Array, aspects: Sequence[Aspect], unseen: Sequence[str]
) -> Array:
    """Return the ratings of a linear SVM for each aspect, on TF-IDF of words and word pairs."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    vectorizer = TfidfVectorizer(
        ngram_range=(1, 2),
        min_df=2 if len(texts) > 200 else 1,
        sublinear_tf=True,
        token_pattern=r"\w+",
    )
    seen = vectorizer.fit_transform(texts)
    new = vectorizer.transform(unseen)
    predicted = majority(ratings, aspects, len(unseen))
    for k, column in enumerate(ratings.T):
        rated = ~np.isnan(column)
        if len(np.unique(column[rated])) > 1:
            svm = LinearSVC(C=0.1, random_state=0).fit(seen[rated], column[rated].astype(int))
            predicted[:, k] = svm.predict(new)
    return predicted
