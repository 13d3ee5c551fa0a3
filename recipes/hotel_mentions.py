"""The hotel recipe's last step alone: python -m recipes.hotel_mentions DATA MODEL OUT"""

from __future__ import annotations

import sys
from pathlib import Path

from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.runtime.checkpoint import read_manifest
from recipes.common import card_in
from recipes.hotels import with_mentions


def main(data: Path, model: str, out: Path) -> None:
    manifest = read_manifest(model)
    with_mentions(FixedModel.load(manifest), data).save(out, card_in(manifest.folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
