"""Texts of unlike lengths as padded batches."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from dmsc_core.schema import Array

ENCODER_PIECES = 700  # larger batches fall out of the cache, and are slower


def ranges(starts: Array, lengths: Array) -> Array:
    """Return `arange(start, start + length)` for every pair, end to end."""
    offsets = np.cumsum(lengths) - lengths
    return np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())


def pad(values: Array, starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Return slices of a flat array as zero-padded rows, and the mask of their real positions."""
    mask = np.arange(lengths.max()) < lengths[:, None]
    rows = np.zeros(mask.shape + values.shape[1:], dtype=values.dtype)
    rows[mask] = values[ranges(starts, lengths)]
    return rows, mask


def run_starts(numbers: Array) -> Array:
    """Return where each run of equal numbers starts. None of them may be negative."""
    return np.flatnonzero(np.diff(numbers, prepend=-1))


def run_max(values: Array, group: Array) -> tuple[Array, Array]:
    """Return each column's greatest value, and its first row, for each run of rows in one group."""
    first = run_starts(group)
    best = np.maximum.reduceat(values, first)
    reached = values == np.repeat(best, np.diff(first, append=len(group)), axis=0)
    rows = np.where(reached, np.arange(len(values), dtype=np.int32)[:, None], len(values) - 1)
    return best, np.minimum.reduceat(rows, first)


def by_length(lengths: Array, *, budget: int, most: int, fill: float = 0) -> list[Array]:
    """Group positions by length, with at most `most` rows and `budget` padded tokens a group.

    No row is shorter than the share `fill` of its group's longest.
    """
    order = np.argsort(-lengths, kind="stable")
    groups, done = [], 0
    while done < len(order):
        size = int(np.clip(budget // max(lengths[order[done]], 1), 1, most))
        rows = order[done : done + size]
        groups.append(rows[lengths[rows] >= fill * lengths[rows[0]]])
        done += len(groups[-1])
    return groups


def same_length(lengths: Array) -> list[Array]:
    """Return an encoder's batches. They have no padding, whose noise int8 would magnify."""
    alike = (np.flatnonzero(lengths == length) for length in np.unique(lengths))
    return [
        rows[group]
        for rows in alike
        for group in by_length(lengths[rows], budget=ENCODER_PIECES, most=128)
    ]


def piece_ids(tokenizer: Tokenizer, forms: Sequence[str]) -> list[list[int]]:
    return [found.ids for found in tokenizer.encode_batch_fast(forms, add_special_tokens=False)]
