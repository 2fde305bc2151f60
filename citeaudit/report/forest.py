"""Forest plots: estimates and their intervals, in labelled groups."""

from collections.abc import Callable, Mapping, Sequence

from citeaudit.report.audit import POOLED, PublishedAudit, Row, grouped
from citeaudit.report.blocks import DIFFERENCES
from citeaudit.report.figures import BAND, COLOURS, GREY, INK, Figure, Spec, amount, category, layer
from citeaudit.report.wording import Value, is_exploratory, model_label, sentences

BAND_NOTE = (
    "Lines are 95% intervals, and the grey band is the margin inside which a difference counts as "
    "negligible."
)
_LINE = 17  # pixels
_LETTER = 6.6
_MAX_LABEL = 190
_WIDE_RATIO = 5
_RATIO_TICKS = [0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 100]
_VERDICTS = {  # legend entry, colour, shape
    "different": ("Difference found", COLOURS[1], "diamond"),
    "different_but_small": ("Small difference", COLOURS[3], "triangle-up"),
    "possible": ("Possible difference", COLOURS[2], "triangle-down"),
    "equivalent": ("Within the margin", COLOURS[0], "square"),
    "inconclusive": ("Inconclusive", GREY, "circle"),
    None: ("No verdict", INK, "cross"),
}


def forest(
    audit: PublishedAudit,
    name: str,
    title: str,
    groups: Mapping[str, Sequence[Row]],
    axis: str,
    caption: str,
    describe: Callable[[Row], str] = lambda row: model_label(row.model_name),
) -> Figure | None:
    """Each row brings its own null value and margin. With no estimate, there is no figure."""
    data = [row for rows in groups.values() for row in rows]
    if all(row.estimate is None for row in data):
        return None
    headings, lines, y = [], [], 0.0
    for heading, rows in groups.items():
        if heading and rows:
            headings.append({"y": y + 0.8, "text": heading})
            y += 1.4
        for row in rows:
            lines.append(_line(row, describe(row), y))
            y += 1
    layers = _layers(lines, headings, y + 0.3, _scale(data, axis))
    chart = {"height": _LINE * (y + 0.3), "layer": layers}
    noted = grouped((row for row in data if row.note and row.estimate is not None), "note")
    notes = sentences(
        f"For {describe(rows[0])}: {note}" if len(rows) == 1 < len(data) else note
        for note, rows in noted.items()
    )
    reasons = dict.fromkeys(row.not_estimable_reason for row in data if row.estimate is None)
    missing = f"Some rows have no estimate ({'; '.join(reasons)})." if reasons else ""
    return Figure(name, title, chart, data, audit.marks(data), f"{caption} {notes} {missing}")


def _line(row: Row, text: str, top: float) -> Spec:
    return {
        "y": top + 0.5,
        "top": top,
        "bottom": top + 1,
        "text": text,
        "value": "no estimate" if row.estimate is None else Value.of(row).point,
        "estimate": row.estimate,
        "low": row.ci_low,
        "high": row.ci_high,
        "null": row.null_value,
        "margin_low": row.margin and -row.margin,
        "margin_high": row.margin,
        "verdict": _VERDICTS[_kind_of_verdict(row)][0],
        "size": 110 if row.model_name == POOLED else 65,
    }


def _kind_of_verdict(row: Row) -> str | None:
    if not row.verdict or row.withheld_reason:
        return None
    return "possible" if row.verdict in DIFFERENCES and is_exploratory(row) else row.verdict


def _scale(rows: list[Row], title: str) -> Spec:
    scale: Spec = {"padding": 8, "nice": False}
    axis: Spec = {"title": title, "tickCount": 5, "grid": False}
    values = [Value.of(row) for row in rows if row.estimate is not None]
    ends = [end for v in values for end in (v.estimate, v.low, v.high) if end is not None]
    if values[0].unit == "ratio" and min(ends) > 0 and max(ends) > _WIDE_RATIO * min(ends):
        # Half and double then lie equally far from one.
        ticks = {"values": _RATIO_TICKS, "tickCount": 100, "format": "~g", "labelOverlap": "greedy"}
        return {"scale": scale | {"type": "log"}, "axis": axis | ticks}
    percent = {"format": "~%"} if values[0].unit == "share" else {}
    return {"scale": scale | {"zero": False}, "axis": axis | percent}


def _layers(lines: list[Spec], headings: list[Spec], height: float, scale: Spec) -> list[Spec]:
    def x(field: str) -> Spec:
        return amount(field, **scale)

    def y(field: str = "y") -> Spec:
        return amount(field, scale={"domain": [height, 0], "nice": False}, axis=None)

    def having(field: str) -> list[Spec]:
        return [line for line in lines if line[field] is not None]

    indent = min(_LETTER * max(len(line["text"]) for line in lines), _MAX_LABEL) + 6
    left = {"align": "left", "x": -indent}
    words = {"y": y(), "text": category("text")}
    rows = {"y": y("top"), "y2": {"field": "bottom"}}
    shown = {line["verdict"] for line in having("estimate")}
    names, colours, shapes = zip(*(s for s in _VERDICTS.values() if s[0] in shown), strict=True)
    legend: Spec | None = {"columns": 2}
    if names == (_VERDICTS[None][0],):
        legend, colours, shapes = None, (COLOURS[0],), ("circle",)
    colour = category("verdict", scale={"domain": names, "range": colours}, legend=legend)
    shape = category("verdict", scale={"domain": names, "range": shapes}, legend=legend)
    return [
        layer(
            "rect",
            having("margin_low"),
            {"color": BAND},
            x=x("margin_low"),
            x2={"field": "margin_high"},
            **rows,
        ),
        layer("rule", having("null"), {"color": GREY}, x=x("null"), **rows),
        layer(
            "rule",
            having("low"),
            {"strokeWidth": 1.5, "color": INK},
            x=x("low"),
            x2={"field": "high"},
            y=y(),
        ),
        layer(
            "point",
            having("estimate"),
            {"filled": True, "opacity": 1},
            x=x("estimate"),
            y=y(),
            color=colour,
            shape=shape,
            size=amount("size", scale=None),
        ),
        layer("text", headings, left | {"fontWeight": "bold", "limit": 400}, **words),
        layer("text", lines, left | {"limit": _MAX_LABEL}, **words),
        layer(
            "text", lines, {"align": "left", "x": "width", "dx": 6}, y=y(), text=category("value")
        ),
    ]
