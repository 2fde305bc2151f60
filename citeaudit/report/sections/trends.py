"""Each watched figure across audits."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from citeaudit.report.audit import Row, grouped
from citeaudit.report.blocks import Block, Text
from citeaudit.report.chapters import Report
from citeaudit.report.figures import COLOURS, SHAPES, Figure, Spec, amount, category, layer
from citeaudit.report.history import history, marks

TITLE = "Trends across audits"


def blocks(audit: Report) -> Iterator[Block]:
    valued = [row for row in history(audit) if row.value_pp is not None]
    trends = [rs for rs in grouped(valued, "title").values() if len(grouped(rs, "audit_id")) > 1]
    if trends:
        yield Text(
            "Each point is a model's figure on all of its answers in that audit. Judge a change "
            "by the paired differences under “What changed”, which are far sharper."
        )
    models = sorted(grouped(valued, "model_name"))
    for rows in trends:
        first, caption = rows[0], "Upright lines are 95% intervals."
        if any(row.baseline_audit_id and row.difference_pp is None for row in rows):
            caption += " Points that cannot be compared, as under another judge, are not joined."
        name = f"trend_{first.figure}_{first.arm}_{first.term}"
        yield Figure(name, first.title, _lines(rows, models), rows, marks(audit, rows), caption)


def _lines(rows: Sequence[Row], models: list[str]) -> Spec:
    """A model's place in `models` gives it one colour and shape in every figure."""
    values, stretches = [], dict.fromkeys(sorted(grouped(rows, "model_name")), 0)
    for row in rows:
        stretches[row.model_name] += row.difference_pp is None
        shown = {"y": row.value_pp, "low": row.value_ci_low, "high": row.value_ci_high}
        place = {"audit": row.audit_id, "model": row.model_name}
        values.append(place | shown | {"stretch": stretches[row.model_name]})

    def by_model(styles: list[str]) -> Spec:
        styled = dict(zip(models, cycle(styles)))
        scale = {"domain": list(stretches), "range": [styled[name] for name in stretches]}
        return category("model", scale=scale, legend={"columns": 3, "symbolOpacity": 1})

    audits = list(grouped(rows, "audit_id"))
    x_axis = {"title": None, "labelAngle": -35 if len(audits) > 4 else 0, "labelOverlap": True}
    y = amount("y", axis={"title": "Percentage points", "tickCount": 5}, scale={"zero": False})
    each = {
        "x": category("audit", sort=audits, axis=x_axis, scale={"paddingInner": 0.7}),
        "xOffset": category("model"),
        "color": by_model(COLOURS),
    }
    ends = {"y": y | {"field": "low"}, "y2": {"field": "high"}}
    layers = [
        layer("rule", values, {"opacity": 0.5}, **each, **ends),
        layer("line", values, {"strokeWidth": 1.3}, **each, y=y, detail=category("stretch")),
        layer("point", values, {"filled": True, "opacity": 1}, **each, y=y, shape=by_model(SHAPES)),
    ]
    return {"height": 150, "layer": layers}
