"""A figure: a Vega-Lite chart drawn as SVG, with its data."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import vl_convert
from markupsafe import Markup

from citeaudit.report.audit import Row
from citeaudit.report.tables import as_csv

Spec = dict[str, Any]

INK, GREY, RULE, BAND = "#1b1f24", "#59636e", "#d1d9e0", "#e6eaee"
# Okabe and Ito's colours, which stay apart under colour blindness. Shapes repeat what they say.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down"]
WIDTH = 430  # narrow enough to be read on a phone

_STYLE = {
    "font": "Arial, Liberation Sans, sans-serif",
    "aria": False,  # the caption and the tables speak for the figure
    "view": {"stroke": None},
    "text": {"fontSize": 12, "color": INK},
    "title": {"anchor": "start", "fontSize": 13, "subtitleFontSize": 12, "offset": 10},
    "axis": {
        "labelFontSize": 12,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "labelLimit": 170,
        "gridColor": BAND,
        "domainColor": RULE,
        "tickColor": RULE,
    },
    "legend": {"orient": "bottom", "title": None, "labelFontSize": 12, "labelLimit": 200},
}


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    chart: Spec
    data: Sequence[Row]
    marks: tuple[str, ...]
    caption: str
    template = "figure.html"

    @property
    def svg(self) -> Markup:
        """The title and marks are drawn in, so that they stay with a saved figure."""
        title = {
            "text": textwrap.wrap(self.title, 62),
            "subtitle": textwrap.wrap(" · ".join(self.marks), 66),
            "subtitleColor": "#8a4600",
            "subtitleFontWeight": "bold",
        }
        frame = {"width": WIDTH, "autosize": {"type": "fit-x"}, "title": title, "config": _STYLE}
        return Markup(vl_convert.vegalite_to_svg(frame | self.chart, allowed_base_urls=[]))

    @property
    def csv(self) -> str:
        return as_csv([vars(row) | {"marks": "; ".join(self.marks)} for row in self.data])


def layer(mark: str, values: Sequence[Spec], style: Spec | None = None, **encoding: Spec) -> Spec:
    return {
        "data": {"values": values},
        "mark": {"type": mark, **(style or {})},
        "encoding": encoding,
    }


def amount(field: str, **options: Any) -> Spec:
    return {"field": field, "type": "quantitative", **options}


def category(field: str, **options: Any) -> Spec:
    return {"field": field, "type": "nominal", **options}
