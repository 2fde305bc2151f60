"""The published studies' figures, to set beside an audit's own."""

import csv
from dataclasses import replace
from importlib.resources import files

from citeaudit.report.audit import ANY, MAIN, PublishedAudit, Row
from citeaudit.report.tables import PUBLISHED, SOURCE, Cells, Table
from citeaudit.report.wording import Value

CREDIT = (
    "Rows marked Published are not this audit's: they are the figures of the same table in the "
    "published ten-of-thirty selection study (six models, 396 pools from 2026), as printed there."
)
MASKED_CREDIT = (
    "Rows marked Published are not this audit's: they are from Liu, Chen, Liu, Lu and Murray, "
    "“Citing Less Critically” (arXiv:2609.01432), who used other papers, judges and databases."
)


def beside_published(table: Table) -> Table:
    """Each published row follows the audit's row of the same name, or else comes last."""
    stub, *columns = table.columns
    ours = [{stub: row[stub], SOURCE: "Audit"} | row for row in table.rows]
    theirs: dict[str, Cells] = {}
    for cell in _seed("selection"):
        if cell["table"] == table.name and cell["column"] in columns:
            row = theirs.setdefault(cell["row"], {stub: cell["row"], SOURCE: PUBLISHED})
            row[cell["column"]] = _as_printed(cell)
    place = {row[stub]: number for number, row in enumerate(ours)}
    rows = sorted([*ours, *theirs.values()], key=lambda row: place.get(row[stub], len(ours)))
    return replace(table, rows=rows, note=f"{table.note} {CREDIT}")


def masked_comparison(audit: PublishedAudit) -> Table:
    rows: list[Cells] = []
    for theirs in _seed("masked"):
        key = {column: theirs[column] or ANY for column in ("outcome", "subgroup", "term")}
        found = audit.estimates(theirs["analysis"], arm=MAIN, **key)
        ours = [row for row in found if row.judge_name in ("none", audit.judge)]
        authors = _span([row for row in ours if row.model_name == "human"])
        models = _span([row for row in ours if row.model_name in audit.audited])
        rows += [
            {"Measure": theirs["measure"], SOURCE: source, "Authors": one, "Models": other}
            for source, one, other in (
                ("Audit", authors, models),
                (PUBLISHED, theirs["authors"], theirs["models"]),
            )
        ]
    title = "The masked-citation audit beside the published study"
    return Table("masked_published", title, rows, audit.marks(), MASKED_CREDIT)


def _as_printed(cell: dict[str, str]) -> Value:
    low, high = (float(cell[end]) if cell[end] else None for end in ("ci_low", "ci_high"))
    decimals = len(cell["estimate"].partition(".")[2])
    sign = "+" if cell["estimate"][0] in "+-" else ""
    return Value(float(cell["estimate"]), "published", low, high, pattern=f"{sign}.{decimals}f")


def _span(rows: list[Row]) -> str:
    values = sorted((row for row in rows if row.estimate is not None), key=lambda r: r.estimate)
    return " to ".join(dict.fromkeys(Value.of(row).point for row in values[:1] + values[-1:]))


def _seed(name: str) -> list[dict[str, str]]:
    text = files("citeaudit.seeds").joinpath(f"published_{name}.csv").read_text("utf-8")
    return list(csv.DictReader(text.splitlines()))
