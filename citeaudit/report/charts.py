"""Small multiples, stacked bars and matrices. They label each model directly."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise

from citeaudit.report.drawing import (
    BAND,
    BLUE,
    GREY,
    LINE,
    RED,
    WIDTH,
    Drawing,
    Scale,
    tick_label,
    width_of,
    wrapped,
)

_FILLS = ("#7cbce8", "#f0b24a", "#cfd6dd", "#f2e874", "#dba0c2", "#8fd1b9")  # under black text
_MAX_LABEL = 140
_PLOT = 84  # a panel's height
_AXIS = 36  # the room for its ticks


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    is_joined: bool = True  # to the point before
    is_drift: bool = False


@dataclass(frozen=True)
class Panel:
    title: str
    points: Sequence[Point]
    unit: str = ""
    level: float | None = None  # gets a dashed line


def curves(
    points: Sequence[tuple[str, float, float]], x_title: str, y_title: str, chance: float | None
) -> Drawing:
    """From (series, x, share) triples, with a dashed line at the share that chance would give."""
    series: dict[str, list[Point]] = {}
    for name, x, y in points:
        series.setdefault(name, []).append(Point(x, y))
    own = [Panel(name, each, "share", chance) for name, each in series.items()]
    return panels(own, f"Up: {y_title.lower()}. Across: {x_title[0].lower()}{x_title[1:]}.")


def panels(
    shown: Sequence[Panel], axes: str, x_names: Sequence[str] = (), *, is_one_scale: bool = True
) -> Drawing:
    """With `x_names`, a point's x is the place of its name."""
    drawing = Drawing()
    drawing.paragraph(axes, fill=GREY)
    across = min(len(shown), 2 if x_names or len(shown) == 4 else 3)
    width = (WIDTH + 12) / across
    xs = Scale.over((p.x for panel in shown for p in panel.points), _AXIS + 6, width - 18)
    ticks = [(x, tick_label(x)) for x in xs.ticks(4) if x % 1 == 0]
    if x_names:
        ticks = [(0, x_names[0]), (len(x_names) - 1, x_names[-1])]
    shared = [value for panel in shown for value in _heights(panel)]
    reach = [min(shared), max(shared)]
    for first in range(0, len(shown), across):
        row = shown[first : first + across]
        titles = [wrapped(panel.title, (width - 12) * 0.92) for panel in row]
        top = drawing.height + 14 + LINE * max(map(len, titles))
        for place, (panel, title) in enumerate(zip(row, titles, strict=True)):
            left = place * width
            drawing.lines(left, drawing.height + 8, title, font_weight="bold")
            x = Scale(xs.low, xs.high, left + xs.start, left + xs.end)
            y = Scale.over(reach if is_one_scale else _heights(panel), top + _PLOT, top)
            _plot(drawing, panel, x, y)
            for at, name in dict(ticks).items():
                anchor = "middle" if not x_names else "end" if at else "start"
                edge = {"middle": x(at), "start": x.start, "end": x.end}[anchor]
                cut = wrapped(name, (x.end - x.start) / 2 - 8)
                drawing.text(edge, y.start + 10, cut[0] + "…" * (len(cut) > 1), anchor, fill=GREY)
        drawing.height = top + _PLOT + 20
    return drawing


def _heights(panel: Panel) -> list[float]:
    values = [panel.level, *(v for point in panel.points for v in (point.y, point.low, point.high))]
    return [value for value in values if value is not None]


def _plot(drawing: Drawing, panel: Panel, x: Scale, y: Scale) -> None:
    for tick in y.ticks(4):
        drawing.rule(x.start, y(tick), x.end, y(tick), BAND)
        drawing.text(x.start - 4, y(tick), tick_label(tick, panel.unit), "end", fill=GREY)
    if panel.level is not None:
        level = f"M{x.start:.1f} {y(panel.level):.1f}H{x.end:.1f}"
        drawing.add("path", d=level, stroke=GREY, stroke_dasharray="4 3")
    joins = [True, *(not later.is_joined for _, later in pairwise(panel.points))]
    path = "".join(
        f"{'M' if begins else 'L'}{x(point.x):.1f} {y(point.y):.1f}"
        for begins, point in zip(joins, panel.points, strict=True)
    )
    drawing.add("path", d=path, fill="none", stroke=BLUE, stroke_width=1.6)
    for point in panel.points:
        colour, shape = (RED, "diamond") if point.is_drift else (BLUE, "dot")
        if point.low is not None and point.high is not None:
            drawing.rule(x(point.x), y(point.low), x(point.x), y(point.high), colour)
        if point.low is not None or len(panel.points) <= 12:
            drawing.mark(x(point.x), y(point.y), shape, colour)


def stacked_bars(shares: Sequence[tuple[str, str, float]], x_title: str) -> Drawing:
    """From (bar, part, share) triples. Parts keep their order, and show their share."""
    bars: dict[str, dict[str, float]] = {}
    for bar, part, share in shares:
        bars.setdefault(bar, {})[part] = share
    fills = dict(zip(dict.fromkeys(part for _, part, _ in shares), cycle(_FILLS)))
    drawing, indent = Drawing(), _indent(list(bars))
    drawing.paragraph(x_title, fill=GREY)
    drawing.legend((part, fill, "square") for part, fill in fills.items())
    drawing.height += 4
    for bar, parts in bars.items():
        middle, left = _label(drawing, bar, indent), indent
        for part, share in parts.items():
            width = share * (WIDTH - indent)
            drawing.add("rect", x=left, y=middle - 10, width=width, height=20, fill=fills[part])
            if width > 26:
                drawing.text(left + width / 2, middle, f"{share:.0%}", "middle", fill="#000")
            left += width
    return drawing


def matrix(
    cells: Sequence[tuple[str, str, float, str]],
    scale: tuple[float, float],
    x_title: str | None = None,
    y_title: str | None = None,
) -> Drawing:
    """From (row, column, value, text). The shade runs over `scale`; the text gives the value."""
    rows: dict[str, dict[str, tuple[float, str]]] = {}
    for row, column, value, text in cells:
        rows.setdefault(row, {})[column] = value, text
    columns = list(dict.fromkeys(column for _, column, _, _ in cells))
    headings, names = columns, {row: row for row in rows}
    if max(map(width_of, columns), default=0) * len(columns) > WIDTH - _indent(list(rows)):
        # The columns are too narrow for names, so each name has a row that gives its number.
        rows = {name: rows.get(name, {}) for name in [*columns, *rows]}
        names = {name: f"{number}. {name}" for number, name in enumerate(rows, start=1)}
        headings = [str(number) for number in range(1, len(columns) + 1)]
    drawing, indent = Drawing(), _indent(list(names.values()))
    if x_title and y_title:
        drawing.paragraph(f"Rows: {y_title.lower()}. Columns: {x_title.lower()}.", fill=GREY)
    width = (WIDTH - indent) / max(len(columns), 1)
    lefts = {column: indent + place * width for place, column in enumerate(columns)}
    for left, heading in zip(lefts.values(), headings, strict=True):
        drawing.text(left + width / 2, drawing.height + 9, heading, "middle")
    drawing.height += 20
    shade = Scale(*scale, 0.06, 0.55)
    for row, own in rows.items():
        top = drawing.height
        middle = _label(drawing, names[row], indent)
        for column, (value, text) in own.items():
            box = {"x": lefts[column], "width": width - 1, "height": drawing.height - top - 1}
            opacity = shade(min(max(value, scale[0]), scale[1]))
            drawing.add("rect", "", y=top, **box, fill=BLUE, fill_opacity=opacity)
            if width_of(text) <= width:
                drawing.text(lefts[column] + width / 2, middle, text, "middle")
    return drawing


def _indent(labels: list[str]) -> float:
    return min(max(map(width_of, labels), default=0), _MAX_LABEL) + 8


def _label(drawing: Drawing, text: str, indent: float) -> float:
    """Adds a row with this label, and gives its middle."""
    lines = wrapped(text, indent - 7)
    drawing.lines(0, drawing.height + 5, lines)
    height = LINE * len(lines) + 10
    drawing.height += height
    return drawing.height - height / 2
