"""A published search audit, as its sections read it."""

from functools import cached_property

from citeaudit.report.audit import Row
from citeaudit.report.chapters import Chapter

NAMES = {
    "verified_share": "Verified",
    "recall": "Recall",
    "precision": "Precision",
    "citations": "Citations",
    "global_south": "First author in the Global South",
    "age": "Age",
    "team_size": "Team size",
    "open_access": "Open access",
    "non_english": "Not in English",
}


class SearchAudit(Chapter):
    @cached_property
    def design(self) -> Row:
        return self.mart("dim_search_designs")[0]

    def quality(self, outcome: str, **wanted: str | None) -> list[Row]:
        return self.estimates("search_quality", outcome=outcome, **wanted)

    def standings(self, outcome: str, **wanted: str | None) -> list[Row]:
        return self.estimates("search_standing", outcome=outcome, **wanted)

    def gaps(self, outcome: str, **wanted: str | None) -> list[Row]:
        return self.estimates("search_gap", outcome=outcome, **wanted)

    def graded(self, grade: str) -> list[Row]:
        return self.estimates("search_grade", term=grade)
