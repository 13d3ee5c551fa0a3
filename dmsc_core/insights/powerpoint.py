"""The slides as a PowerPoint file. `templates/slides.pptx` has their layouts, fonts and colours."""

import io
import math
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.lang import MSO_LANGUAGE_ID
from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt
from rich.cells import cell_len

from dmsc_core.insights import slides, wording
from dmsc_core.insights.slide_charts import Chart
from dmsc_core.insights.slides import Slide
from dmsc_core.insights.summary import Summary
from dmsc_core.results.writers import workbook_bytes

TEMPLATE = Path(__file__).with_name("templates") / "slides.pptx"
CHARACTER_WIDTH, LINE_HEIGHT = 0.53, 1.2  # in font sizes
QUOTE_INSET = 28  # points: the box's margin, and room for the caption
AXIS_COLOUR, PALER = "C9CED6", 0.5
BARS_AREA = (
    f'<c:layout {nsdecls("c")}><c:manualLayout><c:layoutTarget val="inner"/>'
    '<c:xMode val="edge"/><c:yMode val="edge"/>'
    '<c:x val="{left}"/><c:y val="0.09"/><c:w val="{width}"/><c:h val="{height}"/>'
    "</c:manualLayout></c:layout>"
)


class _ChartData(CategoryChartData):
    """A chart's data, with a workbook from our own writer: python-pptx's runs "=…" as a formula."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self.categories = list(map(wording.one_line, chart.categories))
        for series in chart.series:
            values = [None if math.isnan(value) else float(value) for value in series.values]
            name = wording.one_line(series.name)
            is_taken = any(name == earlier.name for earlier in self)  # long names are cut alike
            self.add_series(name + " (2)" * is_taken, values)

    @property
    def xlsx_blob(self) -> bytes:
        names = [category.label for category in self.categories]
        table = pd.DataFrame({" ": names} | {series.name: series.values for series in self})
        return workbook_bytes({"Sheet1": table})


def _fitting_size(shape: Any, text: str, size: int, inset: int = 0) -> int:
    """Returns the largest font size, up to `size`, at which the text fits its shape."""
    width, height = shape.width.pt - 2 * inset, shape.height.pt - 2 * inset
    for points in range(size, 1, -1):
        lines = math.ceil(cell_len(text) * CHARACTER_WIDTH * points / width)
        if lines * LINE_HEIGHT * points <= height:
            break
    return points


def _write(shape: Any, text: str, size: int, inset: int = 0) -> None:
    """Writes a paragraph. `size` is the template's, which a long text is set below."""
    frame = shape.text_frame
    frame.text = wording.one_line(text)
    if (fitting := _fitting_size(shape, frame.text, size, inset)) < size:
        frame.paragraphs[0].runs[0].font.size = Pt(fitting)


def _add_caption(shape: Any, text: str) -> None:
    caption = shape.text_frame.add_paragraph()
    caption.text, caption.level = wording.one_line(text), 1


def _write_quote(shape: Any, text: str, source: str) -> None:
    is_right_to_left = wording.is_right_to_left(text)
    _write(shape, f"”{text}“" if is_right_to_left else f"“{text}”", 14, QUOTE_INSET)
    _add_caption(shape, source)
    if is_right_to_left:
        paragraph = shape.text_frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.RIGHT
        paragraph._p.get_or_add_pPr().set("rtl", "1")
        # PowerPoint places a run's punctuation by its language.
        is_hebrew = re.search("[א-ת]", text)
        language = MSO_LANGUAGE_ID.HEBREW if is_hebrew else MSO_LANGUAGE_ID.ARABIC
        paragraph.runs[0].font.language_id = language


def _paint(fill: Any, colour: str) -> None:
    fill.solid()
    fill.fore_color.rgb = RGBColor.from_string(colour.lstrip("#").upper())


def _style_line(drawn: Any, chart: Chart) -> None:
    drawn.plots[0].data_labels.position = XL_LABEL_POSITION.ABOVE
    for line, series in zip(drawn.series, chart.series, strict=True):
        line.smooth, line.marker.style = False, XL_MARKER_STYLE.CIRCLE
        for fill in (line.format.line.fill, line.marker.format.fill, line.marker.format.line.fill):
            _paint(fill, series.colour)


def _style_bars(drawn: Any, chart: Chart) -> None:
    """Puts the first category on top, and leaves the names their room, so that they wrap."""
    plot = drawn.plots[0]
    plot.gap_width, plot.overlap = 55, -5
    plot.data_labels.position = XL_LABEL_POSITION.OUTSIDE_END
    drawn.category_axis.reverse_order = True
    if not any(value < 0 for series in chart.series for value in series.values):
        drawn.value_axis.minimum_scale = 0
    for bars, series in zip(drawn.series, chart.series, strict=True):
        bars.invert_if_negative = False
        _paint(bars.format.fill, series.colour)
        for at in chart.marked:
            bars.format.fill.fore_color.brightness = PALER
            _paint(bars.points[at].format.fill, series.colour)
    left = min(0.05 + 0.011 * max(map(cell_len, chart.categories)), 0.48)
    height = min(0.22 * len(chart.categories) * len(chart.series), 0.9)
    area = drawn._chartSpace.chart.plotArea
    area.remove_all("c:layout")
    area.insert(0, parse_xml(BARS_AREA.format(left=left, width=0.95 - left, height=height)))


def _draw_chart(placeholder: Any, chart: Chart) -> None:
    kind = XL_CHART_TYPE.LINE_MARKERS if chart.line_scale else XL_CHART_TYPE.BAR_CLUSTERED
    drawn = placeholder.insert_chart(kind, _ChartData(chart)).chart
    drawn.font.size, drawn.has_title = Pt(12), False
    drawn.has_legend = len(chart.series) > 1
    if drawn.has_legend:
        drawn.legend.position, drawn.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    drawn.value_axis.visible = drawn.value_axis.has_major_gridlines = False
    names = drawn.category_axis
    names.major_tick_mark, names.tick_label_position = XL_TICK_MARK.NONE, XL_TICK_LABEL_POSITION.LOW
    _paint(names.format.line.fill, AXIS_COLOUR)
    plot = drawn.plots[0]
    plot.vary_by_categories, plot.has_data_labels = False, True
    labels = plot.data_labels
    labels.show_value, labels.number_format, labels.font.size = True, chart.number_format, Pt(11)
    if scale := chart.line_scale:
        drawn.value_axis.minimum_scale, drawn.value_axis.maximum_scale = scale.low, scale.high
    (_style_line if scale else _style_bars)(drawn, chart)


def _draw(deck: Any, slide: Slide, name: str) -> None:
    layout = deck.slide_layouts.get_by_name("Headline" if slide.figures else "Finding")
    drawn = deck.slides.add_slide(layout)
    names = {shape.placeholder_format.idx: shape.name for shape in layout.placeholders}
    shapes = {names[shape.placeholder_format.idx]: shape for shape in drawn.placeholders}
    _write(shapes.pop("Title"), slide.title, 24)
    _write(shapes.pop("Section"), f"{slide.section} · {name}", 11)
    for place, sentences, size in (("Lead", slide.lead, 14), ("Note", slide.notes, 10)):
        if any(sentences):
            _write(shapes.pop(place), " ".join(sentences), size)
    for at, (figure, caption) in enumerate(slide.figures, 1):
        _write(shape := shapes.pop(f"Figure {at}"), figure, 28)
        _add_caption(shape, caption)
    for at, (text, source) in enumerate(slide.quotes, 1):
        _write_quote(shapes.pop(f"Quote {at}"), text, source)
    if slide.chart:
        _write(shapes.pop("Chart heading"), slide.chart.heading, 12)
        _draw_chart(shapes.pop("Chart"), slide.chart)
    for unused in shapes.values():
        unused.element.getparent().remove(unused.element)


def render(summary: Summary) -> bytes:
    """Returns the summary's slides as the bytes of a .pptx file."""
    deck, name = Presentation(str(TEMPLATE)), wording.title(summary)
    about = deck.core_properties
    about.title = name
    about.created = about.modified = datetime.now(UTC)
    for slide in slides.of(summary):
        _draw(deck, slide, " · ".join(filter(None, [name, wording.filters(summary, 80)])))
    deck.save(file := io.BytesIO())
    return file.getvalue()
