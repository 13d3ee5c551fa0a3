"""Whatever is done to a dataset, in whatever order, each label stays on its own review."""

import random

import numpy as np
import pandas as pd
import pytest
from makers import tiny_model

from dmsc_core.intake import ReadOptions, Table, to_reviews
from dmsc_core.labelling.label_import import plan_import
from dmsc_core.ratings.rated_texts import TEST, TRAIN
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import Aspect
from dmsc_core.workspace import additions, audits, datasets, labels, learning, recycling, versions
from dmsc_core.workspace.store import Workspace

ROOM = Aspect("room")
GUESTS = 60


class Analyst:
    """Knows each review by its guest, which the workspace takes for any other column."""

    def __init__(self, workspace, seed, ids):
        self.workspace, self.rng, self.ids = workspace, random.Random(seed), ids
        self.texts = [
            f"Stay {n} was as we had hoped, and the room with its view was the best part of it."
            if n % 5
            else "It was very good"
            for n in range(GUESTS)
        ]
        self.first = self.export(range(15))
        self.id = self.upload().id
        self.states = [dict(enumerate(self.texts[:15]))]  # by guest, after each addition
        self.given, self.model, self.trained_on = {}, "hotels", set()

    def export(self, guests):
        table = pd.DataFrame({"guest": [f"guest {n}" for n in guests]})
        table["review"] = [self.texts[n] for n in guests]
        table["date"] = [str(np.datetime64("2025-01-01") + n) for n in guests]
        table["id"] = [f"k{n * 37}" for n in guests] if self.ids == "real" else table.index + 1
        return table.drop(columns=["id"] * (self.ids == "none")).astype("str")

    def upload(self):
        reviews = to_reviews(self.first, ReadOptions(text=("review",), segments=()))
        return datasets.add(self.workspace, "stays", reviews, model="hotels")

    def look(self):
        self.dataset = datasets.get(self.workspace, self.id)
        self.reviews = datasets.load_reviews(self.workspace, self.dataset)
        self.guests = [int(name.split()[1]) for name in self.reviews.table.guest]
        self.labels = labels.load(self.workspace, self.dataset, [ROOM])

    def add(self):
        guests = self.rng.sample(range(GUESTS), self.rng.randint(6, 25))
        if self.ids == "real" and (known := [n for n in guests if n in self.states[0]]):
            self.texts[known[0]] += f" Later: {self.rng.random()}."
        table = self.export(guests)
        if self.rng.random() < 0.3:
            table = table.rename(columns={"review": "Comment"})
        state = self.states[-1] | {n: self.texts[n] for n in guests}
        merge = additions.add(self.workspace, self.id, Table(table, "more", "csv"))
        assert merge.changes == (state != self.states[-1])
        self.states += [state] * merge.changes

    def undo(self):
        last = additions.latest(self.workspace, self.dataset)
        if last and additions.can_undo(self.workspace, self.dataset, last):
            additions.undo(self.workspace, self.id, last)
            self.states.pop()

    def choose(self):
        """Mostly of the newest reviews, which an undo takes away."""
        rows = self.rng.sample(range(len(self.guests))[-20:], 4)
        return {row: self.rng.randint(1, 5) for row in rows}

    def label(self):
        chosen = self.choose()
        labels.save(self.workspace, self.id, [Label(row, ROOM, n) for row, n in chosen.items()])
        self.given |= {self.guests[row]: rating for row, rating in chosen.items()}

    def import_sheet(self):
        """From another export, whose ids number its own rows."""
        texts = self.reviews.texts
        chosen = {row: n for row, n in self.choose().items() if texts.count(texts[row]) == 1}
        if not chosen:
            return
        sheet = pd.DataFrame(
            {"text": [texts[row] for row in chosen], "label_room": chosen.values()}
        )
        content = sheet.rename_axis("review_id").to_csv().encode()
        plan = plan_import(content, "sheet.csv", self.reviews, [ROOM], self.labels)
        audit = audits.load(self.workspace, self.dataset, self.reviews)
        found = [*plan.new, *plan.replacements]
        audits.import_labels(self.workspace, self.dataset, audit, found, "sheet.csv")
        self.given |= {self.guests[row]: rating for row, rating in chosen.items()}

    def retrain(self):
        """All but the fitting: what a training is given, and its model's promotion."""
        start = versions.manifest(self.workspace, "hotels")
        data = learning.training_data(self.workspace, self.dataset, self.reviews, [ROOM], start)
        taught = data.part(TRAIN)
        present = self.states[-1]
        own = {(present[n], rating) for n, rating in self.given.items() if n in present}
        assert set(zip(taught.texts, taught.ratings[:, 0], strict=True)) <= own
        self.trained_on |= set(taught.texts)
        assert not self.trained_on & set(data.part(TEST).texts)
        name = versions.next_name(self.workspace, "stays")
        tiny_model().save(self.workspace.models / name, "")
        versions.promote(self.workspace, self.dataset, name)
        self.model = name

    def delete_and_restore(self):
        recycling.delete_dataset(self.workspace, self.id)
        assert not datasets.every(self.workspace)
        self.reopen()
        if self.rng.random() < 0.5:
            recycling.restore_dataset(self.workspace, self.id)
        else:
            self.upload()

    def reopen(self):
        self.workspace = Workspace(self.workspace.folder)

    def check(self):
        self.look()
        assert len(self.guests) == len(set(self.guests))
        assert dict(zip(self.guests, self.reviews.texts, strict=True)) == self.states[-1]
        found = {
            self.guests[row]: self.labels.rating[row, 0] for row in self.labels.done.nonzero()[0]
        }
        assert found == {n: rating for n, rating in self.given.items() if n in self.states[-1]}
        assert self.dataset.model == self.model


STEPS = (
    "add",
    "add",
    "undo",
    "undo",
    "label",
    "label",
    "import_sheet",
    "retrain",
    "delete_and_restore",
    "upload",
    "reopen",
)


@pytest.mark.parametrize(("seed", "ids"), list(enumerate(["real", "row numbers", "none"])))
def test_no_label_is_lost_or_moved(workspace, seed, ids):
    analyst = Analyst(workspace, seed, ids)
    analyst.check()
    for step in analyst.rng.sample(STEPS * 3, 3 * len(STEPS)):
        getattr(analyst, step)()
        analyst.check()
    additions.add(workspace, analyst.id, Table(analyst.export(range(GUESTS)), "all", "csv"))
    analyst.states.append(dict(enumerate(analyst.texts)))
    analyst.check()  # with every review there, every label ever given is too
