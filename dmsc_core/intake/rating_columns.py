"""Which columns hold the customer's ratings, and which of them is the overall one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmsc_core.intake import names
from dmsc_core.intake.cells import quoted
from dmsc_core.intake.profile import Doubt, Profile
from dmsc_core.intake.worded_ratings import tone
from dmsc_core.schema import Array

_OF_A_CROWD = names.folded_words(
    "average avg mean percentage percent pct share distribution aggregate"
)
_OF_A_MODEL = names.folded_words("confidence probability compound predicted helpfulness relevance")
_OF_A_MODEL |= names.folded_words("sentiment polarity subjectivity toxicity similarity")
_OF_A_RATING = names.RATING | {"rate", "satisfied", "satisfaction"}
_COUNTING = re.compile(r"how (many|often|long|old)|number of|\bage\b", re.IGNORECASE)
_PLAIN = names.RATING | names.OVERALL | names.GENERIC
_PLAIN |= names.folded_words(
    """how would do did you rate satisfied satisfaction are were was with the our us experience stay
    visit purchase today please on a scale from im label text raw attributes data fields"""
)
_PROMOTERS = {"promoter", "passive", "detractor"}
_SURE_ROWS = 200
_RELATED = 0.3
"""Ratings of one thing by one person correlate at least this well; with the tone, half as well."""


@dataclass(frozen=True, eq=False)
class RatingColumns:
    """A table's rating columns. `profiles` are all its columns, and `free` those with no role."""

    profiles: Sequence[Profile]
    free: Sequence[Profile]
    text: Sequence[str]
    scaled: Sequence[str]
    """Columns that were given a scale, and so are ratings."""

    @cached_property
    def numeric(self) -> list[Profile]:
        """The columns that look like ratings, whoever gave them."""
        return [p for p in self.free if p.name in self.scaled or _looks_rated(p)]

    @cached_property
    def own(self) -> list[Profile]:
        """The reviewer's own ratings, without those of the place or product, such as its mean."""
        fixed = [p for p in self.numeric if p.name not in self.scaled and self._is_fixed(p)]
        varying = [p for p in self.numeric if p not in fixed]
        has_overall = any(_is_general(p) and not _is_computed(p) for p in varying)

        def may_be_own(p: Profile) -> bool:
            """Whether a constant column is a rating, as in an export of the five-star reviews."""
            if _is_computed(p):
                return False
            if p.words & names.ASPECT and not p.words & names.PRODUCT:
                return len(set(p.ratings)) == 1
            return not has_overall and (_is_general(p) or p.is_question)

        return [p for p in self.numeric if p in varying or may_be_own(p)]

    @cached_property
    def candidates(self) -> list[Profile]:
        """The columns that may be the overall rating, the likeliest first."""
        general = [p for p in self.own if not p.words & names.ASPECT or p.words & names.OVERALL]
        plain = [p for p in general if _is_plain(p)]
        unnamed = [p for p in general if not p.label and self._with_tone(p) > _RELATED]
        left = [p for p in self.own if not self._is_count(p, None)]
        alone = left if len(left) == 1 and left[0] in general else []
        satisfied = [p for p in general if p.words & {"satisfied", "csat"}]
        found = (
            plain
            or [p for p in general if p.words & names.OVERALL - {"total", "general"}]
            or [p for p in general if _is_general(p)]
            or (satisfied if len(satisfied) == 1 else [])
            or [p for p in general if p is self.nps]
            or sorted(unnamed, key=self._with_tone, reverse=True)
            or alone
            or [p for p in self.free if p is self.recommend]
        )
        if len(found) == 1 or not plain:
            return found

        def merit(p: Profile) -> tuple[bool, ...]:
            graded = len(set(p.ratings) - {0}) > 1 and p.ratings.max(initial=0) > 1
            overall = bool(p.words & names.OVERALL)
            return not self._is_stray(p, None), graded, not _is_computed(p), overall

        return sorted(found, key=merit, reverse=True)

    def is_named_overall(self, profile: Profile) -> bool:
        return _is_general(profile) or bool(profile.words & names.OVERALL)

    def aspects(self, overall: str | None) -> list[Profile]:
        guide = next((p for p in self.profiles if p.name == overall), None)
        taken = [*self.candidates[:1], self.nps, self.recommend]

        def is_aspect(p: Profile) -> bool:
            if p.name in self.scaled:
                return True
            if _is_general(p) and guide and (_is_computed(p) or _mirrors(p, guide)):
                return False
            if len(p.column) >= _SURE_ROWS and not _is_named(p) and self._is_stray(p, guide):
                return False
            return not self._is_count(p, guide)

        return [p for p in self.own if p not in taken and is_aspect(p)]

    def doubts(self, overall: str | None, aspects: Sequence[str]) -> Iterator[Doubt]:
        guide = next((p for p in self.profiles if p.name == overall), None)
        others = [p for p in self.candidates[1:] if guide and not _mirrors(p, guide)]
        if others and guide is self.candidates[0]:
            yield Doubt(
                "overall",
                f"The overall rating is '{overall}', though it could be "
                f"{quoted([p.name for p in others])}. To choose, use --overall.",
            )
        if fixed := [p.name for p in self.numeric if p not in self.own and not _is_computed(p)]:
            yield Doubt(
                "aspects",
                f"The numbers in {quoted(fixed)} are the same for each place or product, so they "
                "were not read as ratings. To choose the aspect ratings, use --aspect for each.",
            )
        unsure = [p for p in self.own if not _is_named(p) and self._is_stray(p, guide)]
        for taken, how in ((True, "read as aspect ratings, though"), (False, "left out, as")):
            if strays := [
                p.name for p in unsure if (p.name in aspects) == taken and p is not guide
            ]:
                yield Doubt(
                    "aspects",
                    f"The numbers in {quoted(strays)} were {how} they do not follow the reviews' "
                    "tone. To choose the aspect ratings, use --aspect for each.",
                )

    @cached_property
    def recommend(self) -> Profile | None:
        """A yes or no to "would you recommend it?"."""

        def asks(p: Profile) -> bool:
            if p.words & names.NOT_RATING and not p.is_question:
                return False
            return names.asks_recommendation(p.label) or (
                p.is_worded and p.share(names.asks_recommendation) > 0.5
            )

        found = (p for p in self._answers if asks(p) and set(p.ratings) <= {0, 1})
        return next(found, None)

    @cached_property
    def nps(self) -> Profile | None:
        """The 0-10 question behind a net promoter score."""
        ten = [p for p in self._answers if 5 < p.ratings.max() <= 10 and not (p.ratings % 1).any()]
        named = [p for p in ten if "nps" in p.words or names.asks_recommendation(p.label)]
        if named or not (plain := [p for p in ten if _is_plain(p) or not p.label]):
            return next(iter(named), None)
        # A bare "Score" shows it by a column of promoters, or by zeros that are not praise.
        if any(p.share(lambda cell: cell.lower() in _PROMOTERS) > 0.8 for p in self.profiles):
            return plain[0]
        values = plain[0].aligned_ratings
        zeros, high = self._tones[values == 0], self._tones[values >= 7]
        if zeros.size and high.size and "score" in plain[0].words:
            return plain[0] if zeros.mean() <= max(high.mean() / 2, 0) else None
        return None

    @cached_property
    def _answers(self) -> list[Profile]:
        return [p for p in self.profiles if p.name not in self.text and p.ratings.size]

    @cached_property
    def _texts(self) -> list[str]:
        parts = [p.aligned for p in self.profiles if p.name in self.text]
        return [
            " ".join(part[row][:400] for part in parts)
            for row in range(len(self.profiles[0].aligned))
        ]

    @cached_property
    def _tones(self) -> Array:
        return np.sign([tone(text) for text in self._texts])

    def _with_tone(self, profile: Profile) -> float:
        return _correlation(profile, self._tones)[0]

    def _margin(self, profile: Profile, overall: Profile | None) -> tuple[float, float]:
        """Return how far its correlation with the overall rating or tone exceeds a rating's."""
        correlation, error = _correlation(
            profile, overall.aligned_ratings if overall else self._tones
        )
        return correlation - (_RELATED if overall else _RELATED / 2), error

    def _is_stray(self, profile: Profile, overall: Profile | None) -> bool:
        margin, error = self._margin(profile, overall)
        return margin < -2 * error

    def _is_count(self, profile: Profile, overall: Profile | None) -> bool:
        """Whether it is mostly low, whatever the reviews' tone, and under no rating's name."""
        words, values = profile.words, profile.ratings
        if words & _OF_A_RATING or (words and words <= names.ASPECT) or profile.is_worded:
            return False
        margin, error = self._margin(profile, overall)
        low = values.size and values.mean() < values.min() + 0.35 * np.ptp(values)
        return bool(low and error < 0.25 and margin < 0)

    def _is_fixed(self, profile: Profile) -> bool:
        """Whether it is the same in every row, or for each value of a column such as the place."""
        if len(profile.column) > 2 and len(set(profile.sample)) == 1:
            return len(profile.sample) > 2
        if not _is_computed(profile) and self._with_tone(profile) > 0.5:
            return False  # the other column, such as a picture of its stars, was made from it
        return any(_follows(profile, key, self._texts) for key in self._keys)

    @cached_property
    def _keys(self) -> list[Profile]:
        def may_name_a_thing(p: Profile) -> bool:
            if p.name in self.text or p.is_worded or p.words & (names.RATING | names.PERSON):
                return False
            return bool(
                p.words & names.ID or p.holds_links or (p.holds_words and not p.holds_opinions)
            )

        return [p for p in self.profiles if may_name_a_thing(p)][:30]


def _looks_rated(profile: Profile) -> bool:
    words, values = profile.words, profile.ratings
    if not values.size or _COUNTING.search(profile.label) or "NPS_GROUP" in profile.name:
        return False
    if not profile.is_question:
        if words & (names.NOT_RATING | _OF_A_CROWD) or (words & _OF_A_MODEL and values.max() <= 1):
            return False
        if "stars" in words and words & {"hotel", "business"}:  # the hotel's class
            return False
    if values.max() <= 1 and (values % 1).any():
        return _holds_percentages(profile)
    given = values[values > 0]
    if words & (names.RATING | {"overall", "satisfaction", "satisfied"}):
        return bool((values <= 100).mean() >= 0.8)
    if profile.is_worded:
        # Yes or no, and positive or negative, answer some other question.
        return values.max() > 1 and not profile.share(lambda c: c.lower() in ("yes", "positive"))
    if not given.size or (profile.counts_rows and not words & names.ASPECT):
        return False
    on_steps = (given * 2 % 1 == 0).mean() >= 0.9 and values.min() >= -1
    if words & names.ASPECT:
        return bool(on_steps and np.quantile(given, 0.95, method="lower") <= 10)
    if profile.has_units or profile.share(_states_its_scale) > 0.8:
        return True
    if not words:
        in_tens = (given % 10 == 0).all() and given.max() <= 100
        return bool(given.max() > 1 and (given.max() <= 10 or in_tens))
    return bool(on_steps and 2 < given.max() <= 10 and given.size > 0.6 * values.size)


def _holds_percentages(profile: Profile) -> bool:
    """Whether fractions are ratings that a spreadsheet shows as 80%, and not a model's scores."""
    percent = (profile.ratings * 100).round(6)
    if percent.min() < 0 or (percent % 1).any():
        return False
    named = profile.words & (_OF_A_RATING - {"rate"} | names.ASPECT | names.OVERALL)
    return bool(named) or profile.is_question or (percent.max() == 100 and not (percent % 5).any())


def _states_its_scale(cell: str) -> bool:
    return bool(re.search(r"[★⭐]|star|(/|of) ?(5|10)\b", cell))


def _is_named(profile: Profile) -> bool:
    """Whether more than its numbers say that it is a rating."""
    return bool(profile.words & (_OF_A_RATING | names.ASPECT)) or profile.is_worded


def _is_plain(profile: Profile) -> bool:
    """Whether its name only says "rating", as `review_score` and "How was your stay?" do."""
    words = names.words(re.sub(r"\d+ ?(-|–|to) ?\d+|(/|of)[ _]?\d+", " ", profile.label))
    return bool(words) and words <= _PLAIN


def _is_general(profile: Profile) -> bool:
    """Whether its name is plain, or like `product_rating`."""
    about_product = profile.words & names.RATING and profile.words <= _PLAIN | names.PRODUCT
    return bool(about_product) or _is_plain(profile)


def _is_computed(profile: Profile) -> bool:
    """Whether it is a mean or a share, as 4.3 and 95% mostly are."""
    return bool((profile.ratings * 2 % 1).any()) or profile.share(lambda cell: "%" in cell) > 0.5


def _correlation(profile: Profile, guide: Array) -> tuple[float, float]:
    """Return the correlation and its standard error, which is 1 if there is nothing to go by."""
    values = profile.aligned_ratings
    both = (values >= min(values[values >= 0].max(initial=0) - 1, 1)) & ~np.isnan(guide)
    if both.sum() < 5 or not (np.ptp(values[both]) and np.ptp(guide[both])):
        return 0.0, 1.0
    return float(np.corrcoef(values[both], guide[both])[0, 1]), float(both.sum() ** -0.5)


def _mirrors(profile: Profile, overall: Profile) -> bool:
    """Whether it is the same rating, written another way."""
    return _correlation(profile, overall.aligned_ratings)[0] > 0.98


def _follows(profile: Profile, key: Profile, texts: Sequence[str]) -> bool:
    """Whether different reviews that share a key share the value too, and not by chance."""
    rows = dict.fromkeys(zip(key.aligned, profile.aligned, texts, strict=True))
    pairs = [(name, cell) for name, cell, _ in rows if name and cell]
    keys = len(dict(pairs))
    repeats, changes = len(pairs) - keys, len(set(pairs)) - keys
    if repeats <= 0.2 * len(pairs) or changes > 0.02 * repeats:
        return False
    counts = Counter(cell for _, cell in pairs).values()
    chance = sum((count / len(pairs)) ** 2 for count in counts)
    return chance**repeats < (0.1 if _is_computed(profile) else 1e-4)
