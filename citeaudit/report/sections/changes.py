"""What changed since the last audit."""

from collections.abc import Iterator, Sequence

from citeaudit.models.results import ALPHA
from citeaudit.report.audit import POOLED, Row, grouped
from citeaudit.report.blocks import Block, Part, Text
from citeaudit.report.chapters import Report
from citeaudit.report.forest import forest
from citeaudit.report.history import as_estimate, marks
from citeaudit.report.tables import Cells, Table
from citeaudit.report.wording import Value, amount, between, listed, model_label

TITLE = "What changed"


def blocks(audit: Report) -> Iterator[Block | None]:
    if audit.news:
        yield Part("news.html", {})
    own = [row for row in audit.history if row.audit_id == audit.audit_id]
    compared = [row for row in own if row.baseline_audit_id]
    if not compared:
        return
    yield from _summary(own)
    measured = [as_estimate(row) for row in compared if row.difference_pp is not None]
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
        marks(audit, compared),
        "In percentage points. Brackets hold 95% intervals, clustered by paper. To count as drift "
        "a change must pass a far stricter test, which allows for watching every figure every "
        "month; “no” does not mean unchanged.",
        is_folded=True,
    )


def _summary(own: Sequence[Row]) -> Iterator[Text]:
    """A few sentences for each model, and one for all those of which there is nothing to say."""
    steady: dict[str, list[str]] = {}
    for name, rows in grouped(
        (row for row in own if row.model_name != POOLED), "model_name"
    ).items():
        baselines = dict.fromkeys(_baseline(row) for row in rows if row.baseline_audit_id)
        drifted = [row for row in rows if row.is_drift]
        tested = any(row.adjusted_p_value is not None for row in rows)
        said = [f"{name} is set against {listed(baselines)}." if baselines else f"{name} is new."]
        said += [f"Drift in “{row.title}”: {_change(row)}." for row in drifted]
        said += [
            f"Short of an alert, but unlikely to be chance: “{row.title}”, {_change(row)}."
            for row in rows
            if not row.is_drift and (row.adjusted_p_value or 1) < ALPHA
        ]
        reasons = dict.fromkeys(row.not_estimable_reason for row in rows if row.baseline_audit_id)
        said += [f"Not compared where {reason}." for reason in reasons if reason]
        said += [f"Note that {note}." for note in dict.fromkeys(r.note for r in rows) if note]
        if tested and not drifted:
            steady.setdefault(listed(baselines), []).append(name)
        is_successor = any(row.baseline_model_name not in (name, None) for row in rows)
        if len(said) > 1 or is_successor or not tested:
            yield Text(" ".join(said), "warning" if drifted else "paragraph")
    for baseline, names in steady.items():
        yield Text(
            f"Against {baseline}, no watched figure of {listed(names)} moved enough to count as "
            "drift. The intervals show how large a change could have gone unseen."
        )
    for note in dict.fromkeys(row.note for row in own if row.model_name == POOLED):
        yield Text(f"Figures for all models use only the {note}.")


def _baseline(row: Row) -> str:
    whose = "" if row.baseline_model_name == row.model_name else f"{row.baseline_model_name} in "
    return f"{whose}audit {row.baseline_audit_id}"


def _change(row: Row) -> str:
    return f"{amount(as_estimate(row))} ({between(as_estimate(row))})"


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
