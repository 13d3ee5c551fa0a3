"""Named aspects on the command line and in the API."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import dmsc_core
from dmsc_core.errors import InputError, ModelError
from dmsc_core.intake import ReadOptions, read_reviews
from dmsc_core.pipeline.partitions import Batch, Task
from dmsc_core.ratings.about import parse_list
from dmsc_core.results.tables import results_table
from dmsc_core.results.verdicts import Labels
from dmsc_core.results.writers import write_table

TEXTS = [
    "The battery is terrible. The screen is beautiful.",
    "",
    "They took a huge commission, which is awful.",
    "Excellent battery, it lasts for days.",
]
ABOUT = ["screen", "fees=charges, commission", "battery"]
FLAGS = [f"--about={line}" for line in ABOUT]
ODD = ['<b>"size" & $fit</b>', "цена", "text", "+1 / a\\b, c", "x", "x_dmsc"]


@pytest.fixture(autouse=True)
def phones(dmsc):
    table = pd.DataFrame({"review": TEXTS, "stars": [3, 4, 1, 5], "pred_x": "mine"})
    table.to_csv("in.csv", index=False)


def test_each_aspect_has_its_columns_in_the_order_named(dmsc, general, tmp_path):
    (tmp_path / "list.txt").write_text(
        "\ufeffscreen\r\n\r\nfees = charges, commission\r\n", "utf-8"
    )
    flags = ["--about-file", "list.txt", "--about", "battery", "--overall", "stars"]
    assert "is no input" in dmsc("analyze", "in.csv", "-o", "out.csv", *flags).err
    table = pd.read_csv("out.csv")
    assert list(table.columns[7:]) == [
        f"{figure}_{name}"
        for name in ("screen", "fees", "battery")
        for figure in ("pred", "mean", "conf", "mentioned", "complaint", "praise")
    ]
    assert table.pred_battery[[0, 3]].tolist() == [-1, 1]
    assert table.complaint_battery[0] > 0.5 > table.complaint_battery[3]
    assert table.mentioned_fees[2] > 0.5 > table.mentioned_fees[3]
    assert table.iloc[1, 7:].isna().all()
    same = dmsc_core.analyze("in.csv", general, about=ABOUT)
    assert np.allclose(table.praise_screen, same.praise_screen, equal_nan=True)


def test_keywords_and_the_report(dmsc, tmp_path):
    pd.DataFrame({"review": TEXTS * 2}).to_csv("twice.csv")  # a word of one review is left out
    dmsc("keywords", "twice.csv", "-o", "k.csv", *FLAGS)
    words = pd.read_csv("k.csv").query("aspect == 'battery' and rating == -1").word
    assert words.iloc[0] == "terrible"
    pd.DataFrame({"review": TEXTS * 3}).to_csv("thrice.csv")  # so is an aspect of under three
    dmsc("report", "thrice.csv", "-o", "r.html", *FLAGS)
    assert "battery" in (tmp_path / "r.html").read_text("utf-8").lower().partition("scorecard")[2]


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet", "jsonl"])
def test_odd_names_survive_every_format(form, general, tmp_path):
    table = dmsc_core.analyze("in.csv", general, about=ODD, evidence=True)
    assert list(table.evidence[0]) == ODD
    write_table([table.drop(columns="evidence")], path := tmp_path / f"out.{form}")
    back = read_reviews(path)
    assert {f"praise_{name}" for name in ODD} < set(back.table)
    assert (back.table.shape[1], back.table.pred_x[0]) == (7 + 6 * len(ODD), "mine")
    assert (back.columns.text, back.columns.aspects) == (("review",), ())


def test_odd_names_survive_the_tools_exports(dmsc, tmp_path):
    flags = ["queue", "in.csv", "-o", "q.json", "--top", 2, *(f"--about={name}" for name in ODD)]
    dmsc(*flags, "--format", "label-studio")
    controls = [choices.get("name") for choices in ElementTree.parse("q.xml").iter("Choices")]
    result = json.loads((tmp_path / "q.json").read_text())[0]["predictions"][0]["result"]
    assert [answer["from_name"] for answer in result] == controls
    assert len(set(controls)) == len(ODD)
    dmsc(*flags, "--format", "argilla")
    questions = json.loads((tmp_path / "q.settings.json").read_text("utf-8"))["questions"]
    assert [question["title"] for question in questions] == ODD


def test_a_column_of_complaints_is_still_read_as_text():
    table = pd.DataFrame({"complaint_text": [TEXTS[0], TEXTS[2]]})
    assert read_reviews(table).columns.text == ("complaint_text",)


def test_parts_are_made_again_when_the_list_changes(tmp_path):
    def write(*lines):
        task = Task("analyze", "general", about=parse_list(lines)).pinned()
        batch = Batch(tmp_path / "*.csv", ReadOptions(), task, None, lambda *_: None, print)
        return batch.write(tmp_path / "out")

    assert [write("fees"), write("fees"), write("fees=commission")] == [(1, 0), (0, 1), (1, 0)]
    assert pd.read_parquet(tmp_path / "out").mentioned_fees[2] > 0.5


def test_a_saved_list_is_a_model(dmsc, general, tmp_path):
    general.about(parse_list(ABOUT)).save(tmp_path / "list", "")
    dmsc("queue", "in.csv", "-o", "q.csv", "--model", "list")
    labels = list(pd.read_csv("q.csv").filter(like="label_"))
    assert labels == ["label_screen", "label_fees", "label_battery"]


def test_a_label_overrides_complaint_and_praise(sample, analysed):
    labels = Labels.none(len(sample), len(analysed.aspects))
    labels.given[:4, 1], labels.rating[:3, 1] = True, [2, 3, 4]
    table = results_table(sample, analysed, labels)
    assert table.complaint_room[:4].tolist() == [1, 0, 0, 0]
    assert table.praise_room[:4].tolist() == [0, 0, 1, 0]
    assert np.allclose(table.praise_room[4:], analysed.praise[4:, 1], atol=1e-5, equal_nan=True)


@pytest.mark.parametrize("command", ["analyze", "keywords", "queue", "report", "train"])
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--about", " "], "blank"),
        (["--about", "Fit", "--about", "fit"], "differ only in case"),
        (["--about-file", "none.txt"], "none.txt could not be read"),
        (["--about", "fit", "--from-or-model", "hotels"], "aspects are fixed"),
    ],
)
def test_a_bad_list_is_refused_before_the_file_is_read(dmsc, command, flags, message):
    flags = [f.replace("from-or-model", "from" if command == "train" else "model") for f in flags]
    assert message in dmsc(command, "missing.csv", "-o", "out.html", *flags, code=2).err


def test_it_is_refused_without_torch():
    code = "import sys, dmsc_core.cli as c\ntry: c.main()\nfinally: print('torch' in sys.modules)"
    arguments = ["analyze", "missing.csv", "-o", "out.csv", "--model", "hotels", "--about", "fit"]
    printed = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True)
    assert printed.stdout.strip() == b"False"
    assert b"aspects are fixed" in printed.stderr


def test_the_api_refuses_the_same(general, hotels):
    with pytest.raises(InputError, match="No aspect is named"):
        dmsc_core.keywords(TEXTS, about=[])
    with pytest.raises(InputError, match="Name the aspects"):
        dmsc_core.evaluate(TEXTS, general)
    with pytest.raises(ModelError, match="aspects are fixed"):
        dmsc_core.analyze(TEXTS, hotels, about=["fit"])
