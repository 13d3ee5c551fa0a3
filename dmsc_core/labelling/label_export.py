"""The labelling queue as a spreadsheet, as Label Studio tasks and as Argilla records."""

import io
import json
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.files import whole_file
from dmsc_core.labelling import sheets
from dmsc_core.labelling.controls import control_names
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.style import rating_name
from dmsc_core.results.tables import NOT_MENTIONED, beside, rounded
from dmsc_core.results.verdicts import decide
from dmsc_core.results.writers import TABLE_FORMATS, format_of, table_bytes, write_table
from dmsc_core.schema import Aspect, Reviews
from dmsc_core.text.masking import mask

LABEL_STUDIO, ARGILLA = "label-studio", "argilla"
AGENT = "dmsc-workbench"


def queue_format(path: Path, asked: str | None) -> str:
    """Return the format asked for, or else the one that the file's name implies."""
    if asked is None:
        return format_of(path)
    known = (*TABLE_FORMATS, LABEL_STUDIO, ARGILLA)
    form = asked.lower().replace("_", "-").replace("labelstudio", LABEL_STUDIO)
    if form not in known:
        raise InputError(f"--format expects one of {', '.join(known)}, not '{asked}'.")
    return form


def _choices(aspect: Aspect) -> list[str]:
    return [*(rating_name(r, aspect.scale) for r in aspect.scale.values), NOT_MENTIONED]


def label_studio_config(aspects: Sequence[Aspect]) -> str:
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Text", name="review", value="$text")
    ElementTree.SubElement(view, "Header", value=sheets.SILENCE, size="6")
    for aspect, name in zip(aspects, control_names(aspects), strict=True):
        # Label Studio reads "$word" in a value as a field of the task.
        ElementTree.SubElement(view, "Header", value=aspect.name.replace("$", "＄"))
        control = ElementTree.SubElement(
            view, "Choices", name=name, toName="review", choice="single", showInline="true"
        )
        for choice in _choices(aspect):
            ElementTree.SubElement(control, "Choice", value=choice)
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def argilla_settings(aspects: Sequence[Aspect]) -> str:
    """Return the file that `argilla.Settings.from_json` reads."""
    questions = [
        {
            "name": name,
            "title": aspect.name,
            "required": number == 0,  # Argilla wants at least one required question
            "settings": {
                "type": "label_selection",
                "options": [{"value": choice, "text": choice} for choice in _choices(aspect)],
            },
        }
        for number, (aspect, name) in enumerate(zip(aspects, control_names(aspects), strict=True))
    ]
    text = {"type": "text", "use_markdown": False}
    settings = {
        "guidelines": f"Rate each aspect as the writer would. {sheets.SILENCE} Sort by Place.",
        "fields": [{"name": "text", "title": "Review", "required": True, "settings": text}],
        "questions": questions,
        # Argilla serves records in an order of its own, and sorts only by declared metadata.
        "metadata": [{"name": "place", "title": "Place", "settings": {"type": "integer"}}],
        "allow_extra_metadata": True,
    }
    return json.dumps(settings, indent=1, ensure_ascii=False) + "\n"


def _json_list(items: Iterable[str]) -> str:
    """Join dumped items into a JSON list. As objects, a long queue would take a gigabyte."""
    return "[\n" + ",\n".join(items) + "\n]\n"


@dataclass(frozen=True, eq=False)
class LabellingQueue:
    """The reviews to label, in order, for passing on to labellers.

    Attributes:
        analysis: The source of suggestions, which all rows but those in `audit` carry.
        columns: The input columns that a sheet has besides the text. By default, they are
            `sheets.context_columns`.
        all_columns: Keep every input column, and do not mask personal details in the text.
    """

    reviews: Reviews
    rows: Sequence[int]
    aspects: tuple[Aspect, ...]
    analysis: Analysis | None
    audit: Collection[int] = ()
    columns: Collection[str] | None = None
    all_columns: bool = False

    def _id(self, row: int) -> str:
        review_id = self.reviews.ids[row]
        return review_id if self.all_columns else sheets.shared_id(review_id)

    def _text(self, row: int) -> str:
        return self.reviews.texts[row] if self.all_columns else mask(self.reviews.texts[row])

    def _for_sheet(self) -> Reviews:
        picked = self.reviews.take(np.array(self.rows, dtype=int))
        if self.all_columns:
            return picked
        also = sheets.context_columns(picked) if self.columns is None else self.columns
        return sheets.for_labellers(picked, also)

    def _suggestions(self) -> Iterator[tuple[int, dict[str, tuple[str, float]]]]:
        """Yield each row, with a choice and its probability by control name."""
        said = None if self.analysis is None else decide(self.analysis)
        names = control_names(self.aspects)
        for row in self.rows:
            suggested = {}
            for k, aspect in enumerate(self.aspects):
                if said is None or row in self.audit:
                    break
                sure = (
                    said.confidence[row, k] if said.mentioned[row, k] else 1 - said.chance[row, k]
                )
                suggested[names[k]] = sheets.answer(said.stated[row, k], aspect.scale), float(sure)
            yield row, suggested

    def label_studio_tasks(self) -> str:
        tasks = []
        for place, (row, suggested) in enumerate(self._suggestions()):
            result = [
                {"from_name": n, "to_name": "review", "type": "choices", "value": {"choices": [c]}}
                for n, (c, _) in suggested.items()
            ]
            # Label Studio serves the lowest score first, so confidence is given as a percentile.
            score = round((place + 1) / len(self.rows), 6)
            data = {"text": self._text(row), "review_id": self._id(row)}
            prediction = {"model_version": AGENT, "score": score, "result": result}
            tasks.append(json.dumps({"data": data, "predictions": [prediction]}))
        return _json_list(tasks)

    def argilla_records(self) -> str:
        records = (
            {
                "id": self._id(row),
                "fields": {"text": self._text(row)},
                "metadata": {"review_id": self._id(row), "place": place + 1},
                "suggestions": {
                    name: {"value": choice, "score": round(chance, 4), "agent": AGENT}
                    for name, (choice, chance) in suggested.items()
                },
            }
            for place, (row, suggested) in enumerate(self._suggestions())
        )
        return _json_list(map(json.dumps, records))

    def tool_files(self, tool: str) -> tuple[str, tuple[str, str]]:
        """Return what a tool imports, and the name's ending and the text of its settings file."""
        if tool == LABEL_STUDIO:
            return self.label_studio_tasks(), (".xml", label_studio_config(self.aspects))
        return self.argilla_records(), (".settings.json", argilla_settings(self.aspects))

    def table(self) -> pd.DataFrame:
        """Return the sheet, with a blank `label_<aspect>` column for each aspect.

        Audit rows show no prediction: it would sway the labels that the model is tested on.
        """
        rows, analysis = np.array(self.rows, dtype=int), self.analysis
        ours: dict[str, Any] = {}
        if analysis is not None:
            hidden, names = (
                np.isin(rows, list(self.audit)),
                np.array([a.name for a in self.aspects]),
            )
            doubted = names[np.nan_to_num(analysis.doubt[rows]).argmax(1)]
            ours["uncertainty"] = rounded(analysis.uncertainty[rows])
            ours["least_certain_aspect"] = pd.array(np.where(hidden, "", doubted), dtype="str")
            for name, ratings in zip(names, analysis.ratings[rows].T, strict=True):
                ours[f"pred_{name}"] = pd.array(np.where(hidden, np.nan, ratings), dtype="Int64")
        suggestions = [suggested for _, suggested in self._suggestions()]
        for aspect, control in zip(self.aspects, control_names(self.aspects), strict=True):
            if analysis is not None:
                choices = [own[control][0] if own else "" for own in suggestions]
                ours[f"suggested_{aspect.name}"] = pd.array(choices, dtype="str")
            ours[f"label_{aspect.name}"] = pd.array([""] * len(rows), dtype="str")
        return beside(self._for_sheet(), ours | {sheets.RULE_COLUMN: sheets.rule(self.aspects)})

    def write(self, path: Path, form: str) -> Path | None:
        """Write the queue, and return the path of a tool's settings file if there is one."""
        if form not in (LABEL_STUDIO, ARGILLA):
            write_table([self.table()], path, form)
            return None
        items, (ending, settings) = self.tool_files(form)
        beside = path.with_name(path.stem + ending)
        with whole_file(beside) as second, whole_file(path) as first:
            first.write_text(items, encoding="utf-8")
            second.write_text(settings, encoding="utf-8")
        return beside

    def download(self, form: str) -> bytes:
        """Return a spreadsheet, or a ZIP of a tool's two files."""
        if form not in (LABEL_STUDIO, ARGILLA):
            return table_bytes(self.table(), form)
        items, (ending, settings) = self.tool_files(form)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("queue.json", items)
            archive.writestr(f"queue{ending}", settings)
        return buffer.getvalue()
