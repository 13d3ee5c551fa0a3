"""Wrote the folder v2. It runs only against release 2.0.0, whose private names it uses:

git worktree add ../release 6274a4f
PYTHONPATH=../release python tests/release/write_v2.py

The workspace holds two datasets of model-written reviews. `doorbells.csv` is read by the shipped
`general`, and has everything that a user can give or edit. `cafes.csv` is read by a saved list,
whose network is tiny and untrained. Stored results are left out: they are large, and every later
release computes them again. `expected.json` records what the release showed.

Never write v2 again to make a test pass. A later release adds a folder of its own.
"""

import json
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

import pandas as pd
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

import dmsc_core

V2 = Path(__file__).with_name("v2")
EXPORTS = V2 / "exports"


def private(name):
    return import_module(f"dmsc_core.{name}")


additions, aspect_lists, audits, datasets = (
    private(f"workspace.{name}") for name in ("additions", "aspect_lists", "audits", "datasets")
)
labels, requests, versions = (
    private(f"workspace.{name}") for name in ("labels", "requests", "versions")
)
schema, Named = private("schema"), private("ratings.about").Named
ABOUT = (Named("battery", ("charge",)), Named("video quality"), Named("subscription"))


def write_exports():
    """The second export repeats nine reviews and edits one. The third is added and undone."""
    table = pd.read_csv(private("paths").ROOT / "assets" / "sample_doorbell_reviews.csv")
    table = table.drop(columns="source").head(103)
    table.insert(0, "review_id", [f"gp-{7919 * (row + 3):07}" for row in table.index])
    EXPORTS.mkdir(parents=True)
    table[:80].to_csv(EXPORTS / "doorbells.csv", index=False)
    table.loc[75, "review"] += " Update: the replacement works."
    table[70:100].to_csv(EXPORTS / "second.csv", index=False)
    table[100:].to_csv(EXPORTS / "undone.csv", index=False)
    cafes = [
        f"The coffee was {coffee}. The seating is {seating}."
        for coffee in ("awful", "weak", "good", "lovely")
        for seating in ("cramped", "roomy", "not very clean")
    ]
    pd.DataFrame({"review": cafes}).to_csv(EXPORTS / "cafes.csv", index=False)


def run(workspace, job):
    private("workspace.worker").finish(workspace, job, lambda *_: None)


def upload(workspace, name, model, about):
    reviews = dmsc_core.read_reviews(EXPORTS / name)
    dataset = datasets.add(workspace, name, reviews, model=model)
    return aspect_lists.save(workspace, dataset.id, about)


def add(workspace, dataset, name):
    additions.add(workspace, dataset.id, private("intake").read_table(EXPORTS / name))
    return datasets.get(workspace, dataset.id)


def answer(workspace, dataset, name, row, yes):
    text = datasets.load_reviews(workspace, dataset).texts[row]
    sentence = text[: text.index(".") + 1]
    aspect_lists.answer(workspace, dataset.id, name, row, (0, len(sentence)), sentence, yes)


def label(workspace, dataset, row):
    ratings = (row % 3 - 1, None, 1 - row % 2)
    given = [
        labels.Label(row, schema.Aspect(named.name, schema.SENTIMENT), rating)
        for named, rating in zip(ABOUT, ratings, strict=True)
    ]
    labels.save(workspace, dataset.id, given)
    return {x.aspect.name: x.rating for x in given}


def save_list(workspace):
    """`Save as a model`, as the Aspects page does it, but from a tiny network."""
    words = "the was is coffee seating awful weak good lovely cramped roomy not very clean chairs ."
    vocabulary = ["<s>", "<pad>", "</s>", "<unk>", *words.split()]
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(vocabulary)}, "<unk>"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    bert, general = private("runtime.bert"), private("ratings.general_network")
    shape, config = bert.BertShape(len(vocabulary), 16, 1, 2), general.GeneralConfig(8, 6)
    encoder = bert.Bert(shape)
    torch.nn.init.normal_(encoder.embedding.weight)
    settings = private("ratings.general_model").Settings(config, shape)
    state = general.General(config, encoder).state_dict()

    about = (Named("coffee"), Named("seating", ("chairs",)))
    dataset = upload(workspace, "cafes.csv", "general", about)
    answer(workspace, dataset, "coffee", 0, True)
    answer(workspace, dataset, "seating", 9, False)
    about = aspect_lists.load(workspace, dataset)
    with tempfile.TemporaryDirectory() as scratch:
        tiny = Path(scratch, "tiny")
        private("runtime.weights").save_model(tiny, state, tokenizer, settings, "")
        model = private("models").load_general_model(tiny).about(about)
        card = private("naming.lists").card(about, dataset.name, "tiny")
        name = versions.add_list(workspace, model, "cafes", card)
    versions.promote(workspace, dataset, name)
    results = dmsc_core.analyze(EXPORTS / "cafes.csv", workspace.models / name)
    results.filter(regex="^(mean|mentioned)_").to_csv(V2 / "cafes-rated.csv", index=False)


def edit_topics(workspace, dataset):
    """Makes one edit of each kind, and returns the passages of the topics that were edited."""
    topic_store, edits = private("workspace.topic_store"), private("topics.topic_edits")
    store, reviews = (
        topic_store.TopicStore.of(workspace, dataset.id),
        datasets.load_reviews(workspace, dataset),
    )
    store.want()
    run(workspace, requests.encoding(workspace, dataset))
    general = versions.manifest(workspace, "general")
    place = private("workspace.stored").encoding_folder(workspace, dataset, general)
    encoded = private("workspace.encoded").Encoded(place, reviews)
    topics = store.update(encoded, in_use=True)
    big, second, third, fourth, fifth = map(topics.by_id.get, topics.listed("negative").topic[:5])
    store.edit("Split", lambda old: edits.split(old, big, topic_store.corpus(encoded)))
    store.edit("Merged", lambda old: edits.merge(old, third, [fourth], "Two made one"))
    store.edit("Hid", lambda old: edits.set_hidden(old, fifth, True))
    store.edit("Renamed", lambda old: edits.merge(old, second, [], "Our own name"))
    edited = store.update(encoded, in_use=True)
    (half,) = edited.by_id.keys() - topics.by_id.keys()
    ids = {"renamed": second.id, "merged": third.id, "hidden": fifth.id}
    return {
        edit: {
            "name": edited.by_id[topic].name,
            "passages": sorted(
                [q.row, reviews.texts[q.row][q.start : q.end]]
                for q in edited.quotes(topic).itertuples()
            ),
        }
        for edit, topic in (ids | {"split": big.id, "split off": half}).items()
    }


def write_doorbells(workspace):
    dataset = upload(workspace, "doorbells.csv", "general", ABOUT)
    reviews = datasets.load_reviews(workspace, dataset)
    audit = audits.load(workspace, dataset, reviews)
    pool = private("labelling.queue").audit_pool(reviews).tolist()
    audits.draw(workspace, dataset.id, audit, pool[:2])
    others = [row for row in range(70) if row not in pool]
    given = {row: label(workspace, dataset, row) for row in (*pool[:2], *others[:3], 75)}
    labels.skip(workspace, dataset.id, others[3])
    for row, yes in (1, True), (3, True), (0, False):
        answer(workspace, dataset, "battery", row, yes)
    dataset = add(workspace, dataset, "second.csv")
    given[90] = label(workspace, dataset, 90)
    dataset = add(workspace, dataset, "undone.csv")
    parked = {101: label(workspace, dataset, 101)}
    additions.undo(workspace, dataset.id, additions.latest(workspace, dataset))
    dataset = datasets.get(workspace, dataset.id)
    datasets.edit_themes(workspace, dataset.id, dict.fromkeys(["battery", "app"], "Power and app"))
    workspace.remember("dataset", dataset.id)
    workspace.remember(f"{dataset.id}:stop words", "doorbell")
    return {
        "dataset": dataset.id,
        "labels": given,
        "parked labels": parked,
        "audit": pool[:2],
        "topics": edit_topics(workspace, dataset),
    }


def main():
    torch.manual_seed(0)
    shutil.rmtree(V2, ignore_errors=True)
    write_exports()
    workspace = private("workspace.store").Workspace(V2 / "workspace")
    save_list(workspace)
    expected = write_doorbells(workspace)
    (V2 / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    for results in workspace.datasets.glob("*/encoding-*"):
        shutil.rmtree(results)


if __name__ == "__main__":
    main()
