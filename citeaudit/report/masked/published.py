"""The published masked-citation study's figures, to set beside an audit's own."""

from citeaudit.report.audit import ANY, Row
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.tables import PUBLISHED, SOURCE, Cells, Table
from citeaudit.report.wording import Value
from citeaudit.seeds.tables import published_figures

CREDIT = (
    "Rows marked Published are not this audit's: they are from Liu, Chen, Liu, Lu and Murray, "
    "“Citing Less Critically” (arXiv:2609.01432), who used other papers, judges and databases."
)


def beside_published(audit: MaskedAudit) -> Table:
    rows: list[Cells] = []
    for theirs in published_figures("masked"):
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
    return Table("masked_published", title, rows, audit.marks(), CREDIT)


def _span(rows: list[Row]) -> str:
    values = sorted((row for row in rows if row.estimate is not None), key=lambda r: r.estimate)
    return " to ".join(dict.fromkeys(Value.of(row).point for row in values[:1] + values[-1:]))
