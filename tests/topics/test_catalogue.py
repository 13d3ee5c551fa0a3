import random

import numpy as np
import pytest

from dmsc_core.errors import InputError
from dmsc_core.topics import catalogue
from dmsc_core.topics.catalogue import KINDS, OWN_FOLDER, Statement, read_catalogue, read_part
from dmsc_core.topics.finder import files_version
from dmsc_core.topics.parts import choose_industries, lines_of

LINE = "lid\tproblem\tLid\tThe lid sticks\tstuck lid | Deckel klemmt\n"


def test_every_shipped_file_parses_and_uses_parts_that_exist():
    parts = read_catalogue()
    industries = [part for part in parts.values() if part.uses is not None]
    assert len(industries) >= 24
    assert all(parts[name].uses is None for part in industries for name in part.uses)
    for part in parts.values():
        assert "Model-written" in (catalogue.SHIPPED / f"{part.name}.tsv").read_text("utf-8")
        assert part.statements and all(line.phrasings for line in part.statements)
        assert not part.always_applies


@pytest.mark.parametrize("seed", range(20))
def test_what_is_written_is_read_back(seed, tmp_path):
    rng = random.Random(seed)

    def words():
        return " ".join(
            "".join(rng.choices("abé部ю\"',:;#\\", k=rng.randint(1, 6))) for _ in range(3)
        )

    def padded(field):
        return " " * rng.randint(0, 2) + field + " " * rng.randint(0, 2)

    statements = tuple(
        Statement(
            f"own/k{n}", rng.choice(KINDS), words(), words(), tuple(words() for _ in range(n))
        )
        for n in range(rng.randint(0, 6))
    )
    lines = ["# title: Mine: all mine", "# uses: support,billing"]
    for s in statements:
        fields = s.key[4:], s.kind, s.aspect, s.text, "|".join(map(padded, s.phrasings))
        lines += ["\t".join(map(padded, fields)), *rng.choice([[], [""], ["# a note"]])]
    text = rng.choice(["\n", "\r\n"]).join(lines)
    (tmp_path / "own.tsv").write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig"])))
    part = read_part(tmp_path / "own.tsv")
    assert (part.title, part.uses) == ("Mine: all mine", ("support", "billing"))
    assert part.statements == statements


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{LINE}lid problem Lid The lid sticks".encode(), "Line 2 of .*own.tsv is not a statem"),
        (LINE.replace("problem", "gripe").encode(), "Line 1 .* a kind"),
        (LINE.replace("Lid", " ").encode(), "Line 1 .* an aspect"),
        (f"# mine\n{LINE}{LINE}".encode(), "Line 3 .* repeats a key"),
        (LINE.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_line_gets_its_message(content, message, tmp_path, monkeypatch):
    (tmp_path / "own.tsv").write_bytes(content)
    monkeypatch.setenv(OWN_FOLDER, str(tmp_path))
    with pytest.raises(InputError, match=message):
        read_catalogue()


def test_the_users_folder_adds_and_replaces_parts_and_changes_the_caches_key(tmp_path, monkeypatch):
    shipped = files_version()
    monkeypatch.setenv(OWN_FOLDER, str(tmp_path / "mine"))
    with pytest.raises(InputError, match="is no folder"):
        read_catalogue()
    (tmp_path / "mine").mkdir()
    assert files_version() == shipped
    for name in ("jars", "support"):
        (tmp_path / "mine" / f"{name}.tsv").write_text(LINE)
    parts = read_catalogue()
    assert [line.key for line in parts["support"].statements] == ["support/lid"]
    assert parts["jars"].always_applies and not parts["support"].always_applies
    assert files_version() != shipped


def test_an_industry_replaces_only_shared_statements_that_exist():
    parts = read_catalogue().values()
    shared = {line.key for part in parts if part.uses is None for line in part.statements}
    replaced = {key for part in parts for key in part.replaces}
    assert replaced and replaced <= shared


@pytest.mark.parametrize(
    ("banks", "chosen"),
    [(0.9, ["restaurants", "banks"]), (0.6, ["restaurants"])],  # gains of 0.1 and 0.025
)
def test_a_second_industry_is_chosen_only_for_what_the_first_leaves(banks, chosen):
    nearness = {
        "lounges": np.array([0.8, 0.8, 0.92, 0.2]),  # the nearest to one passage, and near to two
        "restaurants": np.array([0.9, 0.9, 0.9, 0.2]),  # a gain of 0.3
        "banks": np.array([0.2, 0.2, 0.2, banks]),
    }
    assert choose_industries(nearness, np.full(4, 0.5)) == chosen
    assert choose_industries(nearness, np.full(4, 0.9)) == []


def test_only_the_first_industry_replaces_shared_statements(tmp_path):
    files = {
        "jars": f"# uses: goods\n# replaces: goods/lid\n{LINE}",
        "pans": "# uses: goods\n",
        "goods": LINE + LINE.replace("lid", "handle"),
    }
    for name, text in files.items():
        (tmp_path / f"{name}.tsv").write_text(text)
    parts = read_catalogue(tmp_path.glob("*.tsv"))

    def keys(*names):
        return [line.key for line in lines_of(names, parts, index=None)]

    assert keys("jars", "goods") == ["jars/lid", "goods/handle"]
    assert keys("pans", "goods", "jars") == ["goods/lid", "goods/handle", "jars/lid"]
