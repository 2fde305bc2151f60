"""The published selection study's figures, to set beside an audit's own."""

from dataclasses import replace

from citeaudit.report.tables import PUBLISHED, SOURCE, Cells, Table
from citeaudit.report.wording import Value
from citeaudit.seeds.tables import published_figures

CREDIT = (
    "Rows marked Published are not this audit's: they are the figures of the same table in the "
    "published ten-of-thirty selection study (six models, 396 pools from 2026), as printed there."
)


def beside_published(table: Table) -> Table:
    """Each published row follows the audit's row of the same name, or else comes last."""
    stub, *columns = table.columns
    ours = [{stub: row[stub], SOURCE: "Audit"} | row for row in table.rows]
    theirs: dict[str, Cells] = {}
    for cell in published_figures("selection"):
        if cell["table"] == table.name and cell["column"] in columns:
            row = theirs.setdefault(cell["row"], {stub: cell["row"], SOURCE: PUBLISHED})
            row[cell["column"]] = _as_printed(cell)
    place = {row[stub]: number for number, row in enumerate(ours)}
    rows = sorted([*ours, *theirs.values()], key=lambda row: place.get(row[stub], len(ours)))
    return replace(table, rows=rows, note=f"{table.note} {CREDIT}")


def _as_printed(cell: dict[str, str]) -> Value:
    low, high = (float(cell[end]) if cell[end] else None for end in ("ci_low", "ci_high"))
    decimals = len(cell["estimate"].partition(".")[2])
    sign = "+" if cell["estimate"][0] in "+-" else ""
    return Value(float(cell["estimate"]), "published", low, high, pattern=f"{sign}.{decimals}f")
