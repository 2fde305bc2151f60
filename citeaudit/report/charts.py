"""Curves, stacked bars and matrices, as Vega-Lite."""

from collections.abc import Sequence
from itertools import cycle, islice

from citeaudit.report.figures import COLOURS, GREY, INK, SHAPES, Spec, amount, category, layer

_BLUES = ["#f4f8fc", "#79b4dc"]  # light enough throughout for dark text


def curves(
    points: Sequence[tuple[str, float, float]], x_title: str, y_title: str, chance: float | None
) -> Spec:
    """From (series, x, share) triples, with a dashed line at the share that chance would give."""
    values = [{"series": series, "x": x, "y": y} for series, x, y in points]
    names = list(dict.fromkeys(series for series, _, _ in points))
    x_axis = {"title": x_title, "grid": False, "tickMinStep": 1, "format": "d"}
    x = amount("x", axis=x_axis, scale={"zero": False, "nice": False, "padding": 8})
    y = amount("y", axis={"title": y_title, "format": "~%", "tickCount": 5})
    colour, shape = _series(names, COLOURS), _series(names, SHAPES)
    level = [] if chance is None else [{"y": chance}]
    layers = [
        layer("rule", level, {"strokeDash": [4, 3], "color": GREY}, y=y),
        layer("line", values, {"strokeWidth": 1.3}, x=x, y=y, color=colour),
        layer("point", values, {"filled": True, "opacity": 1}, x=x, y=y, color=colour, shape=shape),
    ]
    return {"height": 210, "layer": layers}


def stacked_bars(shares: Sequence[tuple[str, str, float]], x_title: str) -> Spec:
    """From (bar, part, share) triples. Parts keep their order, and show their share."""
    values, ends = [], dict.fromkeys((bar for bar, _, _ in shares), 0.0)
    for bar, part, share in shares:
        start, text = ends[bar], f"{share:.0%}" if share >= 0.055 else ""
        ends[bar] += share
        place = {"start": start, "middle": start + share / 2, "end": ends[bar]}
        values.append({"bar": bar, "series": part, "text": text, **place})
    parts = list(dict.fromkeys(part for _, part, _ in shares))
    x_axis = {"title": x_title, "format": "%", "tickCount": 5, "grid": False}
    x = amount("start", axis=x_axis, scale={"domain": [0, 1], "nice": False})
    y = category("bar", sort=list(ends), axis={"title": None, "ticks": False, "labelPadding": 6})
    fill = _series(parts, ["#56b4e9", "#e69f00", "#d1d9e0", "#f0e442", "#cc79a7"])
    layers = [
        layer("bar", values, {"stroke": "white"}, x=x, x2={"field": "end"}, y=y, color=fill),
        layer("text", values, x=x | {"field": "middle"}, y=y, text=category("text")),
    ]
    return {"height": 26 * len(ends), "layer": layers}


def matrix(
    cells: Sequence[tuple[str, str, float, str]],
    scale: tuple[float, float],
    x_title: str | None = None,
    y_title: str | None = None,
) -> Spec:
    """From (row, column, value, text). The shade runs over `scale`; the text gives the value."""
    values = [dict(zip(("row", "column", "value", "text"), cell, strict=True)) for cell in cells]
    rows, columns = (list(dict.fromkeys(cell[side] for cell in cells)) for side in (0, 1))
    plain = {"ticks": False, "domain": False, "labelPadding": 6}
    is_crowded = len(columns) * max(len(str(column)) for column in columns) > 40
    x_axis = plain | {"title": x_title, "labelAngle": -35 if is_crowded else 0}
    x = category("column", sort=columns, axis=x_axis)
    y = category("row", sort=rows, axis=plain | {"title": y_title})
    shade = amount("value", scale={"domain": scale, "range": _BLUES, "clamp": True}, legend=None)
    layers = [
        layer("rect", values, {"stroke": "white", "strokeWidth": 2}, x=x, y=y, color=shade),
        layer("text", values, {"color": INK}, x=x, y=y, text=category("text")),
    ]
    return {"height": 28 * len(rows), "layer": layers}


def _series(names: list[str], styles: list[str]) -> Spec:
    scale = {"domain": names, "range": list(islice(cycle(styles), len(names)))}
    return category("series", scale=scale, legend={"columns": 3})
