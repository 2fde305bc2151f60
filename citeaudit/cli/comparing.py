"""`citeaudit compare`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson
from duckdb import DuckDBPyConnection

from citeaudit.cli.terminal import say, show_table, write_json
from citeaudit.core.errors import BadInputError
from citeaudit.core.spreadsheet import write_csv
from citeaudit.core.study.section import unknown
from citeaudit.experiments.kinds import KINDS
from citeaudit.models.drift.baselines import baseline_of
from citeaudit.models.drift.changes import Change, Figure, corrected
from citeaudit.pipeline.publish import comparing
from citeaudit.warehouse.history import Side
from citeaudit.warehouse.reading import audit_ids, open_warehouse

_HEADERS = ["Model", "Figure", "A", "B", "B less A", "95% interval", "Adjusted p", "Noise floor"]


def show_comparison(warehouse: Path, a: str, b: str, only: str | None, output: str) -> None:
    with open_warehouse(warehouse) as db:
        rows = compare(db, a, b, only and only.lower())
        if output == "table":
            _table(db, rows, a, b)
    if output == "json":
        write_json(orjson.dumps(rows, option=orjson.OPT_APPEND_NEWLINE))
    elif output == "csv":
        write_csv(sys.stdout, [list(rows[0]), *(list(row.values()) for row in rows)])


def compare(db: DuckDBPyConnection, a: str, b: str, only: str | None) -> list[dict[str, Any]]:
    """Each of `a` and `b` is an audit or `audit:model`. A model named once serves for both."""
    kinds = [kind.name for kind in KINDS]
    if only and only not in kinds:
        raise BadInputError(f"--only: {unknown('kind of audit', only, kinds)}")
    (audit_a, _, model_a), (audit_b, _, model_b) = (each.strip().partition(":") for each in (a, b))
    every = comparing.sides(db)
    earlier = _named(db, every, audit_a, model_a or model_b)
    later = _named(db, every, audit_b, model_b or model_a)
    if earlier == later:
        raise BadInputError(f"'{a}' and '{b}' are the same. Name two audits, or AUDIT:MODEL twice.")
    changes: list[Change] = []
    for kind in [only] if only else kinds:
        before, after = ([side for side in each if side.kind == kind] for each in (earlier, later))
        if not (before and after):
            continue
        if difference := comparing.design_difference(before[0], after[0]):
            has_other = not only and all(
                {s.kind for s in each} != {kind} for each in (earlier, later)
            )
            hint = " --only compares one kind of audit by itself." if has_other else ""
            raise BadInputError(f"{audit_a} and {audit_b} cannot be compared: {difference}.{hint}")
        if model_a or model_b:
            changes += comparing.of_model(db, before[0], after[0])
        else:
            changes += _of_audits(db, before, after)
    if not changes:
        raise BadInputError(
            f"'{a}' and '{b}' have no model or family with valid answers in the same kind of "
            "audit. To set one model against another, write AUDIT:MODEL twice."
        )
    return [{"audit_id": audit_b} | comparing.as_row(change) for change in corrected(changes)]


def _named(db: DuckDBPyConnection, every: Sequence[Side], audit_id: str, model: str) -> list[Side]:
    audit_ids(db, audit_id)
    own = [side for side in every if side.audit_id == audit_id]
    names = {side.model_name for side in own}
    if model and model.lower() not in map(str.lower, names):
        raise BadInputError(f"Audit {audit_id}: {unknown('audited model', model, names)}")
    return [side for side in own if model.lower() in ("", side.model_name.lower())]


def _of_audits(db: DuckDBPyConnection, before: list[Side], after: list[Side]) -> Iterator[Change]:
    for side in after:
        if baseline := baseline_of(side, before):
            yield from comparing.of_model(db, baseline, side)
    yield from comparing.of_common_models(db, comparing.common_models(before, after))


def _table(db: DuckDBPyConnection, rows: list[dict[str, Any]], a: str, b: str) -> None:
    marks = " Simulated data." if any(row["is_simulated"] for row in rows) else ""
    say(f"A is {a} and B is {b}. In percentage points, on the items that both answered.{marks}")
    moved = {row["model_name"] for row in rows if row["difference_pp"] or row["std_error"]}
    width = len(_HEADERS) - all(row["noise_floor_pp"] is None for row in rows)
    ordered = sorted(rows, key=lambda row: row["model_name"] not in moved)
    show_table(_HEADERS[:width], (_cells(db, row)[:width] for row in ordered))
    say("Adjusted p allows for the figures in this table; an alert, for all those of its audit.")
    for note in dict.fromkeys(
        f"{row['model_name']}: {row['note']}." for row in rows if row["note"]
    ):
        say(note)


def _cells(db: DuckDBPyConnection, row: dict[str, Any]) -> list[str]:
    def number(column: str, pattern: str = "z.2f") -> str:
        return "" if row[column] is None else format(row[column], pattern)

    return [
        " → ".join(dict.fromkeys([row["baseline_model_name"], row["model_name"]])),
        comparing.figure_name(db, row["kind"], Figure(row["figure"], row["arm"], row["term"])),
        number("baseline_pp"),
        number("compared_pp"),
        number("difference_pp", "+z.2f"),
        row["not_estimable_reason"] or f"{row['ci_low']:+z.2f} to {row['ci_high']:+z.2f}",
        number("adjusted_p_value", ".2g"),
        number("noise_floor_pp", ".2f"),
    ]
