"""Whatever is done to a dataset, in whatever order, it equals a plain model of its reviews.

The model is a dictionary of what each guest last said. The exports differ in their order of dates,
their scale and their column names.
"""

import random
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from makers import tiny_model

from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions, Table, to_reviews
from dmsc_core.labelling.label_import import plan_import
from dmsc_core.ratings.rated_texts import TEST, TRAIN
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import Aspect, Scale
from dmsc_core.workspace import (
    additions,
    audits,
    datasets,
    labels,
    recycle_bin,
    training_data,
    versions,
)
from dmsc_core.workspace.store import Workspace

ROOM = Aspect("room")
GUESTS = 60
DAY_FIRST, MONTH_FIRST, ISO = "%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d"


def day_of(guest):
    """Two guests share each day."""
    return date(2025, 1, 6) + timedelta(days=guest // 2)


class Analyst:
    """Knows each review by its guest's number, in a column that says nothing to the workspace."""

    def __init__(self, workspace, seed, known_by):
        self.workspace, self.rng, self.known_by = workspace, random.Random(seed), known_by
        self.said = [
            (
                f"Stay {n} was as we had hoped, and the room with its view was the best part of it."
                if n % 5
                else "It was very good",
                self.rng.randint(1, 5),
            )
            for n in range(GUESTS)
        ]
        self.first = self.export(range(20), DAY_FIRST, 5)
        self.id = self.upload().id
        self.states = [dict(enumerate(self.said[:20]))]  # by guest, after each addition
        self.sent, self.given, self.model, self.trained_on = [], {}, "hotels", set()

    def export(self, guests, order, top):
        table = pd.DataFrame({"number": guests})
        table["review"] = [self.said[n][0] for n in guests]
        table["rating"] = [self.said[n][1] * top // 5 for n in guests]
        table["date"] = [day_of(n).strftime(order) for n in guests]
        if self.known_by == "id":
            table["id"] = [f"k{n * 37 + 500}" for n in guests]
        elif self.known_by == "row number":
            table["id"] = table.index + 1
        elif self.known_by == "author":
            table["author"] = [f"Guest {n}" for n in guests]
        return table.astype("str")

    def upload(self):
        reviews = to_reviews(self.first, ReadOptions(text=("review",), aspects=(), segments=()))
        return datasets.add(self.workspace, "stays", reviews, model="hotels")

    def look(self):
        self.dataset = datasets.get(self.workspace, self.id)
        self.reviews = datasets.load_reviews(self.workspace, self.dataset)
        self.guests = self.reviews.table.number.astype(int).tolist()
        self.labels = labels.load(self.workspace, self.dataset, [ROOM])

    def send(self, table, order, top):
        """Add an export, and answer truthfully if asked."""
        table = Table(table, "more", "csv")
        try:
            return additions.add(self.workspace, self.id, table)
        except InputError as error:
            assert "Nothing of more was added" in str(error)
            assert datasets.get(self.workspace, self.id) == self.dataset
        truth = ReadOptions(day_first=order != MONTH_FIRST, scales={"rating": Scale(1, top)})
        return additions.add(self.workspace, self.id, table, truth)

    def add(self, guests=None):
        guests = guests or self.rng.sample(range(GUESTS), self.rng.randint(10, 25))
        order, top = self.rng.choice([DAY_FIRST, MONTH_FIRST, ISO]), self.rng.choice([5, 10, 100])
        table = self.export([*guests, guests[1]] if guests[1] % 5 else guests, order, top)
        if self.known_by == "row number":  # rows with different ids are different reviews
            table = table[: len(guests)]
        if self.rng.random() < 0.3:
            table = table.rename(columns={"review": "Comment"})
        state = self.states[-1] | {n: self.said[n] for n in guests}
        merge = self.send(table, order, top)
        assert merge.changes == (state != self.states[-1])
        self.states += [state] * merge.changes
        self.sent.append((table, order, top, len(self.states), state))

    def add_again(self):
        """An export that is still in the dataset changes nothing, whatever was edited since."""
        kept = [
            one for *one, depth, state in self.sent if self.states[depth - 1 : depth] == [state]
        ]
        assert not self.send(*self.rng.choice([(self.first, DAY_FIRST, 5), *kept])).changes

    def edit(self):
        """A guest adds to a review, and may change its stars. The next export has it."""
        guest = self.rng.choice([n for n in range(GUESTS) if n % 5 or self.known_by == "id"])
        text = f"{self.said[guest][0]} Later: {self.rng.random()}."
        self.said[guest] = text, self.rng.randint(1, 5)
        self.add([guest, *self.rng.sample([n for n in range(GUESTS) if n != guest], 15)])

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
        data = training_data.load(self.workspace, self.dataset, self.reviews, [ROOM], start)
        taught = data.part(TRAIN)
        present = self.states[-1]
        own = {(present[n][0], rating) for n, rating in self.given.items() if n in present}
        assert set(zip(taught.texts, taught.ratings[:, 0], strict=True)) <= own
        self.trained_on |= set(taught.texts)
        assert not self.trained_on & set(data.part(TEST).texts)
        name = versions.next_name(self.workspace, "stays")
        tiny_model().save(self.workspace.models / name, "")
        versions.promote(self.workspace, self.dataset, name)
        self.model = name

    def delete_and_restore(self):
        recycle_bin.delete_dataset(self.workspace, self.id)
        assert not datasets.every(self.workspace)
        self.reopen()
        if self.rng.random() < 0.5:
            recycle_bin.restore_dataset(self.workspace, self.id)
        else:
            self.upload()

    def reopen(self):
        self.workspace = Workspace(self.workspace.folder)

    def check(self):
        self.look()
        assert len(self.guests) == len(set(self.guests))
        model, stars = self.states[-1], self.reviews.overall.values
        assert self.reviews.count == len(model)
        assert stars.mean() == pytest.approx(np.mean([rating for _, rating in model.values()]))
        assert list(zip(self.reviews.texts, stars, strict=True)) == [model[n] for n in self.guests]
        assert self.reviews.dates.astype("datetime64[D]").tolist() == [*map(day_of, self.guests)]
        found = {
            self.guests[row]: self.labels.rating[row, 0] for row in self.labels.done.nonzero()[0]
        }
        assert found == {n: rating for n, rating in self.given.items() if n in self.states[-1]}
        assert self.dataset.model == self.model


STEPS = (
    "add",
    "add",
    "add_again",
    "edit",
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


@pytest.mark.parametrize(("seed", "known_by"), [*enumerate(["id", "row number", "author", "text"])])
def test_the_count_the_mean_and_every_label_equal_the_models(workspace, seed, known_by):
    analyst = Analyst(workspace, seed, known_by)
    analyst.check()
    for step in analyst.rng.sample(STEPS * 3, 3 * len(STEPS)):
        getattr(analyst, step)()
        analyst.check()
    analyst.add(list(range(GUESTS)))
    analyst.check()  # with every review there, every label ever given is too
