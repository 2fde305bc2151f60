"""Whether the works that a model recommends exist, as it describes them."""

from collections.abc import Iterator

from citeaudit.core.resolution import FINAL_GRADES, PROBLEMS
from citeaudit.models.search.grades import FAME, OUTCOMES
from citeaudit.report.blocks import Block, Text
from citeaudit.report.charts import stacked_bars
from citeaudit.report.figures import Figure
from citeaudit.report.search.audit import SearchAudit
from citeaudit.report.tables import BY_MODEL, estimate_table
from citeaudit.report.wording import label, model_label

TITLE = "Asked what to read, does it name real works?"


def blocks(audit: SearchAudit) -> Iterator[Block | None]:
    yield Text(
        "A reference is verified if one work fits it and nothing that it states contradicts that "
        "work's record, so a bare link needs only to lead to a work. One that was not found may "
        "still exist. A garbled one has nearly the title of a work by its authors."
    )
    by_grade = {label(grade): audit.graded(grade) for grade in FINAL_GRADES}
    if rows := [row for each in by_grade.values() for row in each if row.estimate is not None]:
        bars = [(model_label(row.model_name), label(row.term), row.estimate / 100) for row in rows]
        chart = stacked_bars(bars, "Share of references")
        caption = "A work that an answer names twice counts once."
        title = "How the recommended works were graded"
        yield Figure("search_grades", title, chart, rows, audit.marks(rows), caption)
    yield estimate_table(audit, "search_by_grade", "grades, in percent", BY_MODEL, by_grade)
    bounds = {
        "At least": audit.quality("verified_share", specification="lower"),
        "At most": audit.quality("verified_share", specification="upper"),
    }
    note = "The first takes every unchecked reference for wrong, and the second for right."
    title = "percent verified, while lookups are unfinished"
    yield estimate_table(audit, "search_bounds", title, BY_MODEL, bounds, note)
    problems = {label(each): audit.estimates("search_problem", term=each) for each in PROBLEMS}
    note = "Each is a percentage of all references, and one reference can have several problems."
    yield estimate_table(audit, "search_problems", "what was wrong", BY_MODEL, problems, note)
    fame = {label(band): audit.estimates("search_fame", term=band) for band in FAME}
    note = "Of the matched works only, since one that is not found has no citations to count."
    title = "percent verified, by the work's citations"
    yield estimate_table(audit, "search_fame", title, BY_MODEL, fame, note)
    endings = {label(each): audit.estimates("search_outcome", term=each) for each in OUTCOMES}
    endings["Works in an answer"] = audit.estimates("search_length")
    note = f"Percent of the answers. Each prompt asked for {audit.design.requested_count} works."
    yield estimate_table(audit, "search_outcomes", "what the answers held", BY_MODEL, endings, note)
