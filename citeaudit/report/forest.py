"""Forest plots: estimates and their intervals, in labelled groups."""

from collections.abc import Callable, Mapping, Sequence

from citeaudit.report.audit import POOLED, PublishedAudit, Row, grouped
from citeaudit.report.blocks import DIFFERENCES
from citeaudit.report.drawing import (
    AMBER,
    BAND,
    BLUE,
    GREY,
    INK,
    LINE,
    RED,
    RULE,
    WIDTH,
    Drawing,
    Scale,
    tick_label,
    width_of,
    wrapped,
)
from citeaudit.report.figures import Figure, Gallery
from citeaudit.report.wording import Value, is_exploratory, model_label, sentences

BAND_NOTE = (
    "Lines are 95% intervals, and the grey band is the margin inside which a difference counts as "
    "negligible."
)
_MAX_LABEL = 165
_MAX_HEIGHT = 800  # what a printed page holds
_WIDE_RATIO = 5
_VERDICTS = {  # legend entry, colour, shape
    "different": ("Difference found", RED, "diamond"),
    "different_but_small": ("Small difference", RED, "up"),
    "possible": ("Possible difference", AMBER, "down"),
    "equivalent": ("Within the margin", BLUE, "square"),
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
) -> Figure | Gallery | None:
    """Each row brings its own null value and margin. With no estimate, there is no figure."""
    data = [row for rows in groups.values() for row in rows]
    if all(row.estimate is None for row in data):
        return None
    chart = _drawn(groups, axis, describe)
    if chart.height <= _MAX_HEIGHT:
        notes = _notes(data, describe)
        return Figure(name, title, chart, data, audit.marks(data), f"{caption} {notes}")
    figures = []
    for number, (heading, rows) in enumerate(groups.items(), start=1):
        if any(row.estimate is not None for row in rows):
            chart, notes = _drawn({heading: rows}, axis, describe), _notes(rows, describe)
            figures.append(Figure(f"{name}_{number}", title, chart, rows, audit.marks(rows), notes))
    return Gallery(figures, caption)


def _notes(data: Sequence[Row], describe: Callable[[Row], str]) -> str:
    noted = grouped((row for row in data if row.note and row.estimate is not None), "note")
    notes = sentences(
        f"For {describe(rows[0])}: {note}" if len(rows) == 1 < len(data) else note
        for note, rows in noted.items()
    )
    reasons = dict.fromkeys(row.not_estimable_reason for row in data if row.estimate is None)
    return notes + (f" Some rows have no estimate ({'; '.join(reasons)})." if reasons else "")


def scale_of(rows: Sequence[Row], start: float, end: float) -> Scale:
    """It holds each interval, null value and margin. Half and double lie equally far from one."""
    known = [row for row in rows if row.estimate is not None]
    ends = [v for r in known for v in (r.estimate, r.ci_low, r.ci_high, r.null_value)]
    ends += [side * row.margin for row in known if row.margin for side in (-1, 1)]
    values = [end for end in ends if end is not None]
    is_ratio = bool(known) and known[0].unit == "ratio" and min(values) > 0
    return Scale.over(
        values, start, end, is_log=is_ratio and max(values) > _WIDE_RATIO * min(values)
    )


def style_of(row: Row) -> tuple[str, str, str]:
    if not row.verdict or row.withheld_reason:
        return _VERDICTS[None]
    is_possible = row.verdict in DIFFERENCES and is_exploratory(row)
    return _VERDICTS["possible" if is_possible else row.verdict]


def draw_frame(drawing: Drawing, row: Row, x: Scale, top: float, bottom: float) -> None:
    """A row's margin and null value."""
    if row.margin:
        width = x(row.margin) - x(-row.margin)
        drawing.add("rect", x=x(-row.margin), y=top, width=width, height=bottom - top, fill=BAND)
    if row.null_value is not None:
        drawing.rule(x(row.null_value), top, x(row.null_value), bottom, GREY)


def draw_axis(drawing: Drawing, x: Scale, unit: str) -> None:
    y = drawing.height
    drawing.rule(x.start, y, x.end, y, RULE)
    for tick in x.ticks(max(3, int(x.end - x.start) // 45)):
        drawing.rule(x(tick), y, x(tick), y + 4, RULE)
        drawing.text(x(tick), y + 12, tick_label(tick, unit), "middle", fill=GREY)
    drawing.height += 22


def _drawn(
    groups: Mapping[str, Sequence[Row]], axis: str, describe: Callable[[Row], str]
) -> Drawing:
    data = [row for rows in groups.values() for row in rows]
    known = [row for row in data if row.estimate is not None]
    indent = min(max(width_of(describe(row)) for row in data) * 1.08, _MAX_LABEL) + 12
    x = scale_of(known, indent, WIDTH - 12 - max(width_of(Value.of(row).point) for row in known))
    used = {style_of(row) for row in known}
    is_judged = used != {_VERDICTS[None]}
    drawing = Drawing()
    for heading, rows in groups.items():
        if heading and rows:
            drawing.height += 8 * bool(drawing.height)
            drawing.paragraph(heading, font_weight="bold")
            drawing.height += 2
        for row in rows:
            lines, top = wrapped(describe(row), indent - 12), drawing.height
            drawing.height += LINE * len(lines) + 5
            middle = (top + drawing.height) / 2
            slant = "italic" if describe(row) == model_label(POOLED) else "normal"
            drawing.lines(0, top + 2, lines, font_style=slant)
            if row.estimate is None:
                drawing.text(WIDTH, middle, "no estimate", "end", fill=GREY)
                continue
            _, colour, shape = style_of(row) if is_judged else ("", BLUE, "circle")
            draw_frame(drawing, row, x, top, drawing.height)
            if row.ci_low is not None:
                drawing.rule(x(row.ci_low), middle, x(row.ci_high), middle, colour, 1.6)
            drawing.mark(x(row.estimate), middle, shape, colour)
            drawing.text(WIDTH, middle, Value.of(row).point, "end")
    drawing.height += 3
    draw_axis(drawing, x, Value.of(known[0]).unit)
    drawing.text(WIDTH, drawing.height + 6, axis, "end", fill=GREY)
    drawing.height += LINE
    if is_judged:
        drawing.legend(style for style in _VERDICTS.values() if style in used)
    return drawing
