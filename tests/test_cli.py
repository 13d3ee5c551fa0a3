import json
import socket
import subprocess
import sys

import pandas as pd
import pytest
from makers import HOSTILE, cafes, short_reviews

import dmsc_core
from dmsc_core.intake import read_reviews
from dmsc_core.paths import SAMPLE
from dmsc_core.pipeline import passes
from dmsc_core.pipeline.run import Run

TEXTS = ["Lovely room, but the staff were rude.", "", "Great location. The bed was dirty."]


@pytest.fixture(autouse=True)
def stays(dmsc):
    table = {"id": ["007", "8", "9"], "review": TEXTS, "stars": [3, 4, 2], "room": [5, 4, 1]}
    pd.DataFrame(table).to_csv("in.csv", index=False)


@pytest.mark.parametrize(
    ("arguments", "shown"), [(["--help"], "analyze"), (["inspect", SAMPLE], "en 200")]
)
def test_help_and_inspect_run_without_torch(arguments, shown):
    code = "import sys, dmsc_core.cli as c\ntry: c.main()\nfinally: print('torch' in sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True
    )
    assert shown in printed.stdout
    assert printed.stdout.endswith("False\n")


def test_inspect(dmsc):
    found = json.loads(dmsc("inspect", "in.csv", "--json").out)
    assert (found["rows"], found["text"], found["overall"], found["date"]) == (
        3,
        ["review"],
        "stars",
        None,
    )
    assert found["columns"] == ["id", "review", "stars", "room"]
    assert "empty" in found["warnings"][0]
    assert "overall: stars" in dmsc("inspect", "in.csv").out


def test_analyze_keeps_the_input_and_adds_the_promised_columns(dmsc):
    assert dmsc("analyze", "in.csv", "-o", "out.csv").out == ""
    table = pd.read_csv("out.csv", dtype={"id": str})
    assert list(table.columns[:12]) == [
        "id", "review", "stars", "room", "review_id", "status", "language", "uncertainty",
        "pred_value", "mean_value", "conf_value", "mentioned_value",
    ]  # fmt: skip
    assert table.shape == (3, 8 + 6 * 7)
    assert (table.id[0], table.status.tolist()) == ("007", ["ok", "empty", "ok"])
    assert table.pred_room.isna().tolist() == [False, True, False]
    assert (
        table.mean_room.dropna().tolist() == dmsc_core.analyze("in.csv").mean_room.dropna().tolist()
    )
    dmsc("analyze", "in.csv", "-o", "informed.parquet", "--overall", "stars")
    assert pd.read_parquet("informed.parquet").mean_room[0] != table.mean_room[0]


def test_json_lines_has_evidence_as_offsets_into_the_text(dmsc, tmp_path):
    dmsc("analyze", "in.csv", "-o", "out.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    words = rows[0]["evidence"]["service"]
    top = max(words, key=lambda word: word["weight"])
    assert TEXTS[0][top["start"] : top["end"]] in ("rude", "staff")
    assert sum(word["weight"] for word in words) == pytest.approx(1, abs=0.01)
    assert rows[1]["evidence"]["service"] == []


def test_columns_named_like_ours_both_survive(dmsc):
    pd.DataFrame({"review": TEXTS[:1], "status": ["gold"], "pred_room": ["x"]}).to_csv(
        "in.csv", index=False
    )
    assert "status_dmsc, pred_room_dmsc" in dmsc("analyze", "in.csv", "-o", "out.csv").err
    row = pd.read_csv("out.csv").iloc[0]
    assert (row.status, row.pred_room, row.status_dmsc) == ("gold", "x", "ok")


def test_keywords(dmsc):
    assert (
        "predicted ratings" in dmsc("keywords", SAMPLE, "-o", "k.csv", "--stop-word", "staff").err
    )
    table = pd.read_csv("k.csv")
    assert list(table.columns) == ["aspect", "kind", "rating", "word", "score", "count", "side"]
    assert (table[["rating", "side"]].count(axis=1) == (table.kind == "opinion")).all()
    assert set(table.side.dropna()) == {"praise", "complaint"}
    assert table.groupby(
        ["aspect", "kind", "rating", "side"], dropna=False
    ).score.is_monotonic_decreasing.all()
    assert "staff" not in set(table.word)


def test_queue(dmsc, tmp_path):
    short_reviews(200).to_csv("in.csv", index=False)
    dmsc("queue", "in.csv", "-o", "q.xlsx")
    table = pd.read_excel("q.xlsx", engine="openpyxl")
    assert (
        table.review_id.tolist()
        == dmsc_core.analyze("in.csv").nlargest(20, "uncertainty").review_id.tolist()
    )
    assert table.label_room.isna().all()
    dmsc("queue", "in.csv", "-o", "tasks.json", "--format", "label-studio", "--top", 3)
    assert len(json.loads((tmp_path / "tasks.json").read_text())) == 3
    assert "<Choices" in (tmp_path / "tasks.xml").read_text()


def test_terms_found_listed_and_given(dmsc):
    dmsc("terms", "in.csv", "-o", "t.csv")
    table = pd.read_csv("t.csv")
    assert list(table.columns) == ["row", "start", "end", "term", "polarity", "confidence"]
    assert table.query("term == 'bed'")[["row", "polarity"]].to_numpy().tolist() == [
        [2, "negative"]
    ]
    assert dmsc_core.terms(TEXTS, targets=["Staff"]).term.tolist() == ["staff"]
    pd.DataFrame({"text": TEXTS[:1] * 2, "start": [0, 21], "end": [11, 26]}).to_csv(
        "in.csv", index=False
    )
    dmsc("terms", "in.csv", "-o", "t.csv")
    assert pd.read_csv("t.csv").term.tolist() == ["Lovely room", "staff"]


def test_a_file_in_chunks_gives_what_a_whole_one_does(hotels, tmp_path, monkeypatch):
    short_reviews(30).to_csv(path := tmp_path / "in.csv", index=False)
    whole, queued = dmsc_core.analyze(path, hotels), dmsc_core.queue(path, hotels, top=5)
    monkeypatch.setattr(passes, "CHUNK_ROWS", 7)
    run = Run(read_reviews(path), None, print)
    parts = list(run.results(hotels, overall=False, evidence=False))
    assert len(parts) == 5
    pd.testing.assert_frame_equal(pd.concat(parts, ignore_index=True), whole, atol=1e-3)
    found = run.queue(hotels, top=5, overall=False).table()
    assert found.review_id.tolist() == queued.review_id.tolist()


def test_evaluate_shows_the_baselines(dmsc):
    found = json.loads(dmsc("evaluate", "in.csv", "--model", "hotels", "--json").out)
    assert (found["reviews"], found["baselines"]["copy_overall"]["mse"]) == (2, 2.5)
    assert set(found["error_among_least_certain"]) == {
        "LEAD",
        "Max-Margin",
        "PL-Variance",
        "MC dropout",
        "Random",
    }
    printed = dmsc("evaluate", "in.csv")
    assert "majority" in printed.out
    assert "Note: The text is empty" in printed.err


def test_train_then_use_the_model(dmsc):
    cafes(30).to_csv("cafes.csv", index=False)
    assert (
        "tfidf"
        in dmsc("train", "cafes.csv", "-o", "model", "--aspect", "coffee", "--epochs", 1).out
    )
    dmsc("analyze", "cafes.csv", "-o", "out.csv", "--model", "model")
    assert list(pd.read_csv("out.csv").filter(like="pred_")) == ["pred_coffee"]


def test_reviews_of_something_else_get_a_warning_and_a_report_on_suggested_aspects(dmsc, tmp_path):
    texts = [f"Phone {n}: the battery is awful but the camera is sharp." for n in range(12)]
    pd.DataFrame({"review": texts}).to_csv("phones.csv", index=False)
    note = dmsc("analyze", "phones.csv", "-o", "out.csv").err
    assert "--about" in note
    assert "--model general" in note
    dmsc("report", "phones.csv", "-o", "r.html", "--topics", "none")
    problems = (tmp_path / "r.html").read_text().partition("The biggest problems")[2]
    assert "Battery" in problems.partition("What people praise")[0]


def test_the_report_is_complete_self_contained_and_keeps_text_as_text():
    table = pd.read_csv(SAMPLE)
    table["review"] = table.review.str.replace(". ", f" {HOSTILE[1]}. ")
    page = dmsc_core.report(table, "hotels", title="<script>x</script>", topics="none")
    for heading in ("What changed", "What to fix first", "Scorecard", "How far to trust"):
        assert f"<h2>{heading}" in page
    assert "&lt;" in page.partition("<blockquote")[2]
    assert not any(part in page for part in ("<script", "<img", "http://", "https://", ">nan"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "missing.csv", "-o", "out.csv"], "missing.csv"),
        (["analyze", "in.csv", "-o", "out.txt"], "End its name in one of .csv"),
        (["analyze", "in.csv", "-o", "in.csv"], "overwrite the input"),
        (["analyze", "in.csv", "-o", "out.csv", "--text", "body"], "body"),
        (["analyze", "in.csv", "-o", "out.csv", "--model", "cars"], "No model found at 'cars'"),
        (["analyze", "in.csv", "-o", "out.csv", "--scale", "stars=5"], "COL=LOW-HIGH"),
        (["keywords", "in.csv", "-o", "out.csv", "--gamma", "-1"], "--gamma"),
        (["queue", "in.csv", "-o", "out.csv", "--format", "pdf"], "label-studio"),
        (["terms", "in.csv", "-o", "out.csv", "--model", "hotels"], "needs a term model"),
        (["evaluate", SAMPLE], "no true ratings"),
        (["report", "in.csv", "-o", "out.csv"], ".html for the report, or in .pptx"),
        (["train", "in.csv", "-o", "."], "holds other files"),
        (["--host", "0.0.0.0"], "DMSC_PASSWORD"),
        (["--host", "0.0.0.0", "app"], "DMSC_PASSWORD"),
    ],
)
def test_a_mistake_exits_2_with_one_message(dmsc, arguments, message, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it went on to bind"))
    error = dmsc(*arguments, code=2).err.splitlines()[-1]
    assert error.startswith("Error: ")
    assert message in error
    assert not (tmp_path / "out.csv").exists()


def test_a_port_in_use_is_named(dmsc):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in dmsc("app", "--port", port, code=2).err
