"""What each stage stores for a few reviews, as recorded in stage_outputs.json.

To record it again: python -m tests.pipeline.stage_outputs

The encoders run in float32 here, since their int8 rounding differs between processors.
"""

import json
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from safetensors.numpy import load_file

import dmsc_core
from dmsc_core.models import ModelLoader, load_general_model, load_term_model, shipped_models
from dmsc_core.paths import CHECKPOINTS
from dmsc_core.pipeline import cache, stages
from dmsc_core.ratings.about import parse_list
from dmsc_core.reader import prompts
from dmsc_core.runtime.bert import Bert
from dmsc_core.runtime.checkpoint import shared_version
from dmsc_core.workspace import datasets, pipelines
from dmsc_core.workspace.store import Workspace
from dmsc_core.workspace.topic_store import TopicStore

RECORD = Path(__file__).with_suffix(".json")
MOST_VALUES = 60  # of an array, evenly spaced
ABOUT = ["delivery", "battery=charge"]
REVIEWS = {
    "The delivery was two weeks late, but the screen is lovely.": "3 stars",
    "My parcel was delivered very late!! Pros: nothing. Cons: the box wasn't sealed": "1 star",
    "Late delivery again 😡 write to me at sam@example.com": "2 stars",
    "The battery dies after an hour. Terrible battery, empty by noon.": "1 star",
    "Dr. Lee’s driver couldn't have been friendlier…\nSent from my iPhone": "5 stars",
    "La batería dura muy poco y el envío llegó tarde.": "2 stars",
    "": "4 stars",
    "Great handle, and a big lid.": "",
}


def described(values):
    values = np.asarray(values)
    flat = values.ravel()[:: max(values.size // MOST_VALUES, 1)]
    if values.dtype.kind == "f":
        kept = np.nan_to_num(flat.astype(float), nan=-99).round(4).tolist()
    else:
        kept = flat.tolist() if values.dtype.kind in "iub" else list(map(str, flat))
    return {"type": str(values.dtype), "shape": list(values.shape), "values": kept}


def columns(name, table):
    return {f"{name}:{column}": described(table[column]) for column in table}


def stored(folder):
    found = {}
    for path in sorted(file for file in folder.rglob("*") if file.is_file()):
        if path.suffix == ".parquet":
            found |= columns(path.name, pd.read_parquet(path))
        elif path.suffix == ".safetensors":
            found |= {f"{path.name}:{n}": described(own) for n, own in load_file(path).items()}
        else:
            found[path.name] = described([path.read_text("utf-8")])
    return dict(sorted(found.items()))


def compute(folder):
    """Each stage's tag, the version of the models, and its output."""
    with mock.patch.object(Bert, "to_int8"):
        general = load_general_model(
            CHECKPOINTS / "hotels" / ".." / "general"
        )  # not the shared one
    judge, shipped = load_term_model("terms", trainable=True), shipped_models()
    models = ModelLoader({shipped["general"].folder: general, shipped["terms"].folder: judge})
    dates = [f"{day}/03/2025" for day in range(10, 10 + len(REVIEWS))]
    table = pd.DataFrame({"review": list(REVIEWS), "stars": REVIEWS.values(), "date": dates})
    workspace, reviews = Workspace(folder), dmsc_core.read_reviews(table)
    dataset = datasets.add(workspace, "few", reviews, about=parse_list(ABOUT))
    TopicStore.of(workspace, dataset.id).want()
    digests = cache.digests(reviews.texts)
    for name in ("general", "hotels"):
        dataset = datasets.update(workspace, dataset.id, model=name)
        read = datasets.load_reviews(workspace, dataset).read_in(shipped[name].languages)
        assert pipelines.analysis(workspace, dataset, read, digests).run(None, models).aspects
    assert pipelines.analysis(workspace, dataset, read, digests).domain_warning
    pipelines.terms(workspace, dataset, read, digests).step(models, lambda *_: None)

    cached = datasets.folder(workspace, dataset.id) / "cache"
    outputs = {stage: stored(cached / stage.tag) for stage in stages.ALL}
    outputs[stages.TABLES] = (
        columns("fixed", dmsc_core.analyze(reviews, models.load(shipped["hotels"])))
        | columns("named", dmsc_core.analyze(reviews, general, about=ABOUT))
        | columns("terms", dmsc_core.terms(reviews, judge))
    )
    outputs[stages.VERDICTS] = {"prompts": described([cache.key([prompts.PROPOSE, prompts.JUDGE])])}
    versions = {name: shipped[name].version for name in ("general", "hotels", "terms")}
    used = {stages.READING: [], stages.DOMAIN: ["hotels"], stages.RATINGS: ["hotels"]}
    used |= {stages.TERMS: ["terms"], stages.TABLES: list(versions), stages.VERDICTS: []}
    return {
        stage.name: {
            "tag": stage.tag,
            "models": [shared_version(), *(versions[n] for n in used.get(stage, ["general"]))],
            "output": output,
        }
        for stage, output in outputs.items()
    }


def is_same(now, then):
    """Up to the rounding of floats, which may also move a value in int8 by one."""
    if (now["type"], now["shape"]) != (then["type"], then["shape"]):
        return False
    if then["type"].startswith("float"):
        return np.allclose(now["values"], then["values"], rtol=3e-3, atol=1e-3)
    if then["type"] == "int8" and len(then["shape"]) > 1:
        return np.allclose(now["values"], then["values"], rtol=0, atol=1)
    return now["values"] == then["values"]


def undeclared_changes(now, then):
    """The names of the outputs that differ, though the stage's version and models are the same."""
    if then is None or (now["tag"], now["models"]) != (then["tag"], then["models"]):
        return []
    now, then = now["output"], then["output"]
    both = now.keys() & then.keys()
    return sorted(
        {name for name in both if not is_same(now[name], then[name])} | now.keys() ^ then.keys()
    )


def recorded():
    return json.loads(RECORD.read_text("utf-8"))


def record():
    with tempfile.TemporaryDirectory() as folder:
        now, then = compute(Path(folder)), recorded()
    changes = {name: undeclared_changes(own, then.get(name)) for name, own in now.items()}
    if changed := [f"{name} ({', '.join(own[:4])})" for name, own in changes.items() if own]:
        sys.exit(f"Raise the version in dmsc_core/pipeline/stages.py of: {'; '.join(changed)}")
    lines = (f"{json.dumps(name)}: {json.dumps(own)}" for name, own in now.items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    record()
