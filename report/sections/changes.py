"""What changed since the last audit, and each watched figure across audits."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from citeaudit.core.figure_names import figure_name
from citeaudit.models.results import ALPHA
from citeaudit.report.audit import POOLED, PublishedAudit, Row, changed, grouped
from citeaudit.report.blocks import Block, Text
from citeaudit.report.figures import COLOURS, SHAPES, Figure, Spec, amount, category, layer
from citeaudit.report.forest import forest
from citeaudit.report.tables import Cells, Table
from citeaudit.report.wording import Value, counted, listed, model_label

TITLE = "What changed"

# This audit and those before it, under the design that it has.
_HISTORY = """
    select history.* from fct_history as history
    inner join dim_audits as audits using (audit_id)
    inner join dim_audits as this on this.audit_id = $audit
    where audits.created_at <= this.created_at and if(
        kind = 'selection',
        audits.selection_design_digest = this.selection_design_digest,
        audits.masked_design_digest = this.masked_design_digest
    )
    order by
        kind desc, figure in ('agreement', 'kept_choices'), figure != 'cue', figure, arm, term,
        audits.created_at, model_name = 'pooled', model_name
"""


def blocks(audit: PublishedAudit) -> Iterator[Block | None]:
    history = [changed(row, title=_title(row)) for row in audit.query(_HISTORY)]
    own = [row for row in history if row.audit_id == audit.audit_id]
    compared = [row for row in own if row.baseline_audit_id]
    if not compared:
        return
    yield from _summary(own)
    measured = [_as_estimate(row) for row in compared if row.difference_pp is not None]
    has_floor = any(row.margin for row in measured)
    yield forest(
        audit,
        "changes",
        "Change since the baseline, on the items that both answered",
        grouped(measured, "title"),
        "Change, percentage points",
        "Lines are 95% intervals, uncorrected, so about one in twenty misses zero by chance. "
        + "The band is the noise floor: what merely asking again would stay within." * has_floor,
        lambda row: model_label(row.model_name) + " (drift)" * row.is_drift,
    )
    yield Table(
        "changes",
        "each watched figure beside its baseline",
        [_cells(row) for row in compared],
        _marks(audit, compared),
        "In percentage points. Brackets hold 95% intervals, clustered by paper. To count as drift "
        "a change must pass a far stricter test, which allows for watching every figure every "
        "month; “no” does not mean unchanged.",
        is_folded=True,
    )
    valued = grouped((row for row in history if row.value_pp is not None), "title")
    trends = [rows for rows in valued.values() if len(grouped(rows, "audit_id")) > 1]
    if trends:
        yield Text("Trends across audits", "heading")
        yield Text(
            "Each point is a model's figure on all of its answers in that audit. Judge a change "
            "by the paired differences above, which are far sharper than these intervals."
        )
        yield from (_trend(audit, rows) for rows in trends)


def _summary(own: Sequence[Row]) -> Iterator[Text]:
    """A few sentences for each model."""
    for name, rows in grouped(
        (row for row in own if row.model_name != POOLED), "model_name"
    ).items():
        baselines = dict.fromkeys(_baseline(row) for row in rows if row.baseline_audit_id)
        drifted = [row for row in rows if row.is_drift]
        tested = sum(row.adjusted_p_value is not None for row in rows)
        said = [f"{name} is set against {listed(baselines)}." if baselines else f"{name} is new."]
        said += [f"Drift in “{row.title}”: {_change(row)}." for row in drifted]
        said += [
            f"Short of an alert, but unlikely to be chance: “{row.title}”, {_change(row)}."
            for row in rows
            if not row.is_drift and (row.adjusted_p_value or 1) < ALPHA
        ]
        if tested and not drifted:
            said.append(
                f"Of {counted(tested, 'watched figure')}, none moved enough to count as drift; "
                "the intervals show how large a change could have gone unseen."
            )
        reasons = dict.fromkeys(row.not_estimable_reason for row in rows if row.baseline_audit_id)
        said += [f"Not compared where {reason}." for reason in reasons if reason]
        said += [f"Note that {note}." for note in dict.fromkeys(r.note for r in rows) if note]
        yield Text(" ".join(said), "warning" if drifted else "paragraph")
    for note in dict.fromkeys(row.note for row in own if row.model_name == POOLED):
        yield Text(f"Figures for all models use only the {note}.")


def _title(row: Row) -> str:
    return figure_name(row.figure, row.arm, row.term).capitalize()


def _baseline(row: Row) -> str:
    whose = "" if row.baseline_model_name == row.model_name else f"{row.baseline_model_name} in "
    return f"{whose}audit {row.baseline_audit_id}"


def _change(row: Row) -> str:
    value = Value(row.difference_pp, "pp", row.ci_low, row.ci_high)
    return f"{value.point} points ({value.interval})"


def _marks(audit: PublishedAudit, rows: Sequence[Row]) -> tuple[str, ...]:
    """An earlier audit may be simulated where this one is not."""
    is_unmarked = not audit.simulation and any(row.is_simulated for row in rows)
    return (*audit.marks(), *["Partly simulated"] * is_unmarked)


def _as_estimate(row: Row) -> Row:
    drawn = {"estimate": row.difference_pp, "margin": row.noise_floor_pp, "null_value": 0}
    return changed(row, **drawn, unit="pp", ci_level=0.95, outcome=None, verdict=None, note=None)


def _cells(row: Row) -> Cells:
    reason = row.not_estimable_reason
    return {
        "Figure": row.title,
        "Model": model_label(row.model_name),
        "Baseline": _baseline(row),
        "Then": Value(row.baseline_pp, "pp", pattern="z.2f"),
        "Now": Value(row.compared_pp, "pp", pattern="z.2f"),
        "Change": Value(row.difference_pp, "pp", row.ci_low, row.ci_high, reason=reason),
        "Noise floor": Value(row.noise_floor_pp, "pp", pattern=".2f"),
        "Drift": "yes" if row.is_drift else None if row.adjusted_p_value is None else "no",
    }


def _trend(audit: PublishedAudit, rows: Sequence[Row]) -> Figure:
    first = rows[0]
    caption = "Upright lines are 95% intervals."
    if first.kind == "masked":
        caption += " Points that cannot be compared, as under another judge, are not joined."
    name = f"trend_{first.figure}_{first.arm}_{first.term}"
    return Figure(name, first.title, _lines(rows), rows, _marks(audit, rows), caption)


def _lines(rows: Sequence[Row]) -> Spec:
    values, stretches = [], dict.fromkeys(sorted(grouped(rows, "model_name")), 0)
    for row in rows:
        stretches[row.model_name] += row.difference_pp is None
        shown = {"y": row.value_pp, "low": row.value_ci_low, "high": row.value_ci_high}
        place = {"audit": row.audit_id, "model": row.model_name}
        values.append(place | shown | {"stretch": stretches[row.model_name]})

    def by_model(styles: list[str]) -> Spec:
        styled = dict(zip(stretches, cycle(styles)))
        scale = {"domain": list(styled), "range": list(styled.values())}
        return category("model", scale=scale, legend={"columns": 3})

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
