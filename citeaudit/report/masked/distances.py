"""How far cited authors sit from the citing ones in the coauthorship network."""

from collections.abc import Iterator

from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.charts import curves
from citeaudit.report.figures import Figure
from citeaudit.report.forest import BAND_NOTE, forest
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.masked.gap_tables import gap_tables
from citeaudit.report.masked.gaps import gap_figure, gap_findings, gaps
from citeaudit.report.tables import BY_MODEL, estimate_table
from citeaudit.report.wording import amount, label, model_label

TITLE = "Coauthor distance"

_HOPS = """
    with works as (
        select source, is_simulated, nearest_distance from fct_cited_works
        where audit_id = $audit and condition = 'main' and nearest_distance is not null
    )
    select source, bool_or(is_simulated) as is_simulated, hops,
        count(*) filter (nearest_distance = hops) as works,
        avg((nearest_distance = hops)::int) as share
    from works, (select unnest(range(max(nearest_distance)::int + 1)) as hops from works)
    group by source, hops order by source != 'human', source, hops
"""


def findings(audit: MaskedAudit) -> Iterator[Finding]:
    def claim(row: Row) -> str:
        return f"cited authors sat {amount(row)} in the network than those whom the paper cited"

    if audit.masked.graph_author_count:
        yield from gap_findings(audit, "Social distance", "distance", claim)


def blocks(audit: MaskedAudit) -> Iterator[Block | None]:
    if not audit.masked.graph_author_count:
        return
    yield Text(
        "One hop joins two people who have written a paper together, and a self-citation is zero "
        "hops. Works with unknown or unconnected authors have no distance, and are left out."
    )
    if audit.masked.graph_warning:
        yield Text(audit.masked.graph_warning, "warning")
    if rows := audit.query(_HOPS):
        points = [(model_label(row.source), row.hops, row.share) for row in rows]
        yield Figure(
            "distances",
            "Distance from citing to cited authors",
            curves(points, "Hops between the nearest first or last authors", "Cited works", None),
            rows,
            audit.marks(rows),
            "Each source's line adds to 100% of its works that have a distance.",
        )
    axis = "Hops further than the authors' references"
    yield gap_figure(audit, "distance", "Mean distance of the works that models cite", axis)
    yield forest(
        audit,
        "close_citing",
        "Citing close to home: models against the authors",
        {
            "At most one hop away": gaps(audit, "in_network"),
            "Self-citation": gaps(audit, "self_citation"),
        },
        "Percentage points",
        BAND_NOTE,
    )
    columns = {
        label(status): audit.estimates("distance_coverage", arm=MAIN, term=status)
        for status in ("reachable", "no_path", "author_unknown")
    }
    yield estimate_table(audit, "coverage", "which works have a distance", BY_MODEL, columns)
    yield from gap_tables(
        audit, "distance", ("distance", "reachable", "in_network", "self_citation")
    )
