"""Wrote the folder v1. It runs only against release 1.0.0, whose private names it uses:

git worktree add ../release 5b2f692
PYTHONPATH=../release python tests/release/write_v1.py

Never write v1 again to make a test pass. A later release adds a folder of its own.
"""

import contextlib
import json
import shutil
import tempfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pandas as pd
import released
import torch
import typer
from released import JUDGE, RATER, STAYS, TARGETS, V1
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel

import dmsc_core


def private(name):
    return import_module(f"dmsc_core.{name}")


datasets, jobs, labels, requests, versions = (
    private(f"workspace.{name}") for name in ("datasets", "jobs", "labels", "requests", "versions")
)
worker, settings = private("workspace.worker"), private("training.data").TrainSettings
ASPECTS = tuple(map(private("schema").Aspect, ("room", "service")))


def write_reviews():
    """Model-written reviews. The aspect ratings are made up from the overall one."""
    table = pd.read_csv(private("paths").SAMPLE).iloc[::5].drop(columns="source")
    STAYS.parent.mkdir(parents=True)
    table.assign(room=table.overall, service=(table.overall + 1).clip(1, 5)).to_csv(
        STAYS, index=False
    )
    return dmsc_core.read_reviews(STAYS)


def small_tokenizer(reviews):
    words = pd.Series(reviews.texts).str.lower().str.findall(r"[a-z]+").explode().value_counts()
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words.index[:300]]
    tokenizer = Tokenizer(
        models.WordPiece({word: i for i, word in enumerate(vocabulary)}, unk_token="[UNK]")
    )
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return tokenizer


def write_term_model(tokenizer):
    """Untrained, with weights large enough for its confidence to vary."""
    pwmha = private("models.pwmha")
    shape = BertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.1,
    )
    config = pwmha.PwMhaConfig(target_layers=1, dim=12, heads=2)
    network = pwmha.PwMha(config, BertModel(shape, add_pooling_layer=False))
    model = private("models.term_model").TermModel(network, tokenizer, temperature=0.3)
    model.save(JUDGE, "# An untrained term model\n")


def untrained_rater(tokenizer):
    fedar = private("models.fedar")
    config = fedar.FedarConfig(hidden_dim=8, attention_dim=4, classifier_dim=8)
    network = fedar.Fedar(config, torch.randn(tokenizer.get_vocab_size(), 12), [5, 5])
    return private("models.rating_model").RatingModel(network, tokenizer, ASPECTS)


def run(workspace, job):
    jobs.write(workspace, job)
    worker.run(workspace, job)
    assert jobs.read(workspace, job.id).state == jobs.DONE


class Killed(BaseException):
    pass


class DiesInTheSecondEpoch(worker.Reporter):
    def training(self, status):
        self._written = 0.0
        super().training(status)
        if status.epochs:
            raise Killed


def write_workspace(reviews, tokenizer):
    workspace = private("workspace.store").Workspace(V1 / "workspace")
    dataset = datasets.add(workspace, "stays.csv", reviews, model="hotels")

    untrained_rater(tokenizer).save(workspace.models / "blank-v1", "")
    first = settings("blank-v1", epochs=100, learning_rate=0.02)
    job = requests.training(workspace, dataset, ASPECTS, first)
    run(workspace, job)
    jobs.discard(workspace, job.id)
    versions.delete(workspace, "blank-v1")
    dataset = versions.promote(workspace, dataset, RATER.name)
    run(workspace, requests.analysis(workspace, dataset, RATER.name))
    run(workspace, requests.terms(workspace, dataset))

    pool = private("analysis.queue").audit_pool(reviews)
    labels.draw_audit(workspace, dataset.id, pool, pool[:3])
    doubted = [row for row in range(len(reviews)) if row not in pool][:6]
    for row in [*pool[:3], *doubted[:5]]:
        given = [
            labels.Label(row, ASPECTS[0], 1 + int(row) % 5),
            labels.Label(row, ASPECTS[1], None),
        ]
        labels.save(workspace, dataset.id, given)
    labels.skip(workspace, dataset.id, doubted[5])
    datasets.edit_themes(workspace, dataset.id, dict.fromkeys(["room", "staff"], "Beds and people"))
    filters = {
        "search": "the",
        "segment:trip_type": ["Couple", "Family"],
        "overall:1-5": [2, 5],
        "dates": ["2025-02-01", "2025-11-01"],
    }
    for key, value in filters.items():
        workspace.remember(f"{dataset.id}:filter:{key}", value)

    dataset = datasets.get(workspace, dataset.id)
    job = requests.training(workspace, dataset, ASPECTS, settings(RATER.name, epochs=3))
    jobs.write(workspace, job)
    with contextlib.suppress(Killed):
        reporter = DiesInTheSecondEpoch(workspace, replace(job, state=jobs.RUNNING))
        private("workspace.work").perform(workspace, job, reporter)


def flags(command):
    """Each flag, and whether it takes a value."""
    options = (p for p in command.params if p.param_type_name == "option")
    return {flag: not p.is_flag for p in options for flag in p.opts + p.secondary_opts}


def write_promises():
    group = typer.main.get_command(private("cli.commands").app)
    with tempfile.TemporaryDirectory() as scratch:
        cases = released.WRITERS | released.PRINTERS
        columns = {case: released.columns(case, Path(scratch)) for case in cases}
    promises = {
        "names": {n: released.arguments(n) for n in dmsc_core.__all__ if n != "DmscError"},
        "commands": {"": flags(group)} | {name: flags(c) for name, c in group.commands.items()},
        "columns": columns,
        "pages": sorted(path.stem for path in (private("paths").ROOT / "pages").glob("*.py")),
    }
    (V1 / "promises.json").write_text(json.dumps(promises, indent=1) + "\n")


def main():
    torch.manual_seed(0)
    shutil.rmtree(V1, ignore_errors=True)
    reviews = write_reviews()
    tokenizer = small_tokenizer(reviews)
    write_term_model(tokenizer)
    write_workspace(reviews, tokenizer)
    released.dmsc("analyze", STAYS.parent, "--model", RATER, "-o", V1 / "parts")
    with_overall = dmsc_core.analyze(STAYS, RATER, overall=True).filter(regex="^mean_")
    with_overall.to_csv(V1 / "with-overall.csv", index=False)
    dmsc_core.terms(STAYS, JUDGE, targets=TARGETS).to_csv(V1 / "terms.csv", index=False)
    write_promises()


if __name__ == "__main__":
    main()
