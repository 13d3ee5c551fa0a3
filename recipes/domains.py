"""Train beer or doctors, with mentions from cue words: python -m recipes.domains DATA NAME OUT"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np

from dmsc_core.intake import read_reviews
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.fixed_training import train_fixed
from dmsc_core.ratings.mention_targets import cued_sentences
from dmsc_core.ratings.rated_texts import DEV, TRAIN, UNUSED, from_files
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.text import tokenize
from dmsc_core.training.settings import TrainSettings
from recipes.common import card_in
from recipes.cue_words import find_cues

# Model-written. These aspects' names alone say little of the words that reviewers use for them.
CUES = {
    "beer": {
        "look": """pours poured pour head color colour appearance lacing lace hazy cloudy golden
            amber foam""",
        "smell": "aroma nose smell",
        "feel": """mouthfeel mouth body bodied carbonation carbonated palate texture watery thin
            smooth creamy""",
        "taste": "taste flavor flavour aftertaste finish bitterness",
    },
    "doctors": {
        "staff": "staff receptionist secretary nurse assistant team desk reception",
        "punctuality": "wait waited waiting late punctual prompt promptly timely behind",
        "helpfulness": """helpful help helped listens listened listen caring cares compassionate
            rude explains explained answers answered manner""",
        "knowledge": """knowledgeable knowledgable knowledge knows skilled skill expert expertise
            competent incompetent diagnosed misdiagnosed diagnosis experienced thorough""",
    },
}
EPOCHS = {"beer": 3, "doctors": 2}


def main(data: Path, name: str, out: Path) -> None:
    card, start = card_in(out), FixedModel.load(read_manifest("hotels"))
    files = (read_reviews(data / name / f"{part}.parquet") for part in ("train", "dev", "test"))
    rated = from_files(next(files), next(files), next(files))
    seen = rated.part(TRAIN, DEV, UNUSED)
    tokens, given = tokenize(seen.texts), {a: words.split() for a, words in CUES[name].items()}
    learnable = np.where((seen.split == TRAIN)[:, None], seen.ratings, np.nan)
    cues = find_cues(tokens, seen.aspects, learnable, start.vectors, given)
    targets = cued_sentences(tokens, list(cues.values()))
    model = train_fixed(rated, TrainSettings(epochs=EPOCHS[name]), targets=targets).model
    model.save(out, card)
    print(cues, model.metrics.held_out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
