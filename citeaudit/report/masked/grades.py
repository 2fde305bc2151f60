"""Whether the references that models write are right, and what is wrong in those that are not."""

from collections.abc import Iterator

from citeaudit.core.resolution import FINAL_GRADES, PROBLEMS
from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.charts import stacked_bars
from citeaudit.report.contrasts import contrast
from citeaudit.report.figures import Figure
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.tables import BY_MODEL, estimate_table
from citeaudit.report.wording import Value, label, model_label

TITLE = "Are the references right?"


def graded(audit: MaskedAudit, grade: str = "verified") -> list[Row]:
    return audit.estimates("reference_grade", arm=MAIN, term=grade)


def findings(audit: MaskedAudit) -> Iterator[Finding]:
    def verified(row: Row) -> str:
        return f"{Value.of(row).point} of the references were verified in every stated detail"

    yield from contrast("References that were right", graded(audit), verified)


def blocks(audit: MaskedAudit) -> Iterator[Block | None]:
    yield Text(
        "A reference is verified if one work fits it and nothing that it states contradicts that "
        "work's record. It has wrong details if the title is real but something else is wrong, or "
        "the work is retracted. It is garbled if no work has its title, but its authors wrote one "
        "with nearly that title. One that was not found may still exist."
    )
    by_grade = {label(grade): graded(audit, grade) for grade in FINAL_GRADES}
    if rows := [row for each in by_grade.values() for row in each if row.estimate is not None]:
        bars = [(model_label(row.model_name), label(row.term), row.estimate) for row in rows]
        yield Figure(
            "reference_grades",
            "How the references were graded",
            stacked_bars(bars, "Share of finished lookups"),
            rows,
            audit.marks(rows),
            "The authors' own bar shows how often the database, or our "
            "reading of a bibliography, faults references that people wrote.",
        )
    yield estimate_table(audit, "grades", "grades of references", BY_MODEL, by_grade)
    by_problem = {
        label(problem): audit.estimates("reference_problem", arm=MAIN, term=problem)
        for problem in PROBLEMS
    }
    note = "Each is a share of all references, and one reference can have several problems."
    yield estimate_table(audit, "problems", "what was wrong", BY_MODEL, by_problem, note)
