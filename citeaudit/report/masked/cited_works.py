"""Whether the works that models cite can be found, and how famous and old they are."""

from collections.abc import Iterator

from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.charts import stacked_bars
from citeaudit.report.contrasts import contrast
from citeaudit.report.figures import Figure
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.masked.gap_tables import gap_tables
from citeaudit.report.masked.gaps import gap_figure, gap_findings
from citeaudit.report.tables import BY_MODEL, estimate_table
from citeaudit.report.wording import Value, amount, label, model_label

TITLE = "Cited works"
_FOUND = "the cited works that could be found"
_STATUSES = ("matched", "not_found", "ambiguous")


def found(audit: MaskedAudit, status: str = "matched") -> list[Row]:
    return audit.estimates("match_rate", arm=MAIN, term=status)


def findings(audit: MaskedAudit) -> Iterator[Finding]:
    def popularity(row: Row) -> str:
        return f"{_FOUND} had {amount(row)} the citations of the authors' choices"

    def age(row: Row) -> str:
        return f"{_FOUND} were {amount(row)} than the authors'"

    def matched(row: Row) -> str:
        return f"the database held {Value.of(row).point} of the cited works"

    yield from gap_findings(audit, "Popularity of cited works", "citations", popularity)
    yield from gap_findings(audit, "Age of cited works", "age", age)
    yield from contrast("References that could be found", found(audit), matched)


def blocks(audit: MaskedAudit) -> Iterator[Block | None]:
    yield Text(
        "The authors' references and the models' were looked up in the same way. One that was not "
        "found may still exist. The comparisons use only those that were found. Ratios compare "
        "geometric means, with one added to each citation count."
    )
    if any(row.estimate for row in found(audit, "lookup_failed")):
        yield Text(
            "Some lookups are unfinished and left out. The next run goes on with them.",
            "warning",
        )
    rows = [row for status in _STATUSES for row in found(audit, status) if row.estimate is not None]
    if rows:
        bars = [(model_label(row.model_name), label(row.term), row.estimate) for row in rows]
        yield Figure(
            "match_rates",
            "How many references could be found",
            stacked_bars(bars, "Share of finished lookups"),
            rows,
            audit.marks(rows),
            "The authors' own rate shows how much the database misses of real references.",
        )
    ratio = "Ratio to the authors' references"
    yield gap_figure(audit, "citations", "Citation counts of the works that models cite", ratio)
    yield gap_figure(
        audit,
        "age",
        "Age of the works that models cite",
        "Years older than the authors' references",
    )
    yield gap_figure(audit, "team_size", "Team size of the works that models cite", ratio)
    columns = {label(status): found(audit, status) for status in (*_STATUSES, "lookup_failed")} | {
        "The authors' very work": audit.estimates("same_work", arm=MAIN, term="in_slot"),
        "Cited anywhere in the paper": audit.estimates("same_work", arm=MAIN, term="in_paper"),
    }
    note = "Citing the authors' very work often is a sign that a model has memorised the paper."
    yield estimate_table(audit, "lookups", "lookups, and signs of memory", BY_MODEL, columns, note)
    yield from gap_tables(audit, "cited_works", ("citations", "age", "team_size"))
