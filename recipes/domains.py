"""Train beer or doctors as `dmsc train` does: python -m recipes.domains DATA NAME OUT"""

from __future__ import annotations

import sys
from pathlib import Path

import dmsc_core
from dmsc_core.runtime.checkpoint import CARD
from recipes.common import card_in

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
    card = card_in(out)
    metrics = dmsc_core.train(
        data / name / "train.parquet",
        out,
        start="hotels",
        dev=data / name / "dev.parquet",
        test=data / name / "test.parquet",
        epochs=EPOCHS[name],
        cues={aspect: words.split() for aspect, words in CUES[name].items()},
    )
    if card:
        (out / CARD).write_text(card, encoding="utf-8")
    print({key: value for key, value in metrics["held_out"].items() if key != "aspects"})


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
