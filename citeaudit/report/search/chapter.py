"""The search audit's chapter of the report."""

from collections.abc import Iterator

from citeaudit.models.search.drift import FIGURE_NAMES
from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Finding, Part
from citeaudit.report.contrasts import contrast
from citeaudit.report.measures import Measure
from citeaudit.report.search import grades, measures, quality, sameness, works
from citeaudit.report.search.audit import NAMES, SearchAudit
from citeaudit.report.wording import amount, source_name

_QUESTIONS = """
    select count(*) as questions, count(focal_id) as from_papers, count(expected_count) as scored,
        coalesce(sum(expected_count), 0) as expected, sum(listed_count) as listed
    from dim_search_questions where audit_id = $audit
"""


class SearchChapter(SearchAudit):
    verb = "recommended"
    sections = (grades, quality, works, sameness)
    figure_names = FIGURE_NAMES

    def measure_name(self, row: Row) -> str | None:
        against = {
            "search_gap": "the expected works",
            "search_standing": "the other models",
            "search_difference": row.term,
        }
        if row.analysis not in against or row.outcome not in NAMES:
            return None
        return f"{NAMES[row.outcome]}, against {against[row.analysis]}"

    def findings(self) -> Iterator[list[Finding]]:
        def verified(row: Row) -> str:
            return f"{amount(row)} of the recommended works were verified"

        def found(row: Row) -> str:
            return f"an answer named {amount(row)} of the expected works"

        def famous(row: Row) -> str:
            return f"the works had {amount(row)} the citations of the expected ones"

        yield [
            *contrast("Recommended works that were real", self.quality("verified_share"), verified),
            *contrast("Expected works that were found", self.quality("recall"), found),
        ]
        yield list(contrast("Fame of recommended works", self.gaps("citations"), famous))

    def measures(self) -> Iterator[Measure]:
        return measures.measures(self)

    def methods(self) -> Iterator[Block]:
        given = {
            "design": self.design,
            "counts": self.query(_QUESTIONS)[0],
            "resolver": source_name(self.design.resolver_source),
        }
        yield Part("search/methods.html", given)

    def limits(self) -> Iterator[Block]:
        yield Part("search/limits.html", {"counts": self.query(_QUESTIONS)[0]})
