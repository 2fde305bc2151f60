"""A published search audit, as its sections read it."""

from functools import cached_property

from citeaudit.report.audit import Row, changed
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
_UNREAD = """
    select model_name, sum(unread_count) as unread, unread + sum(returned_count) as entries
    from fct_search_answers where audit_id = $audit group by model_name having unread > 0
"""


class SearchAudit(Chapter):
    @cached_property
    def design(self) -> Row:
        return self.mart("dim_search_designs")[0]

    def quality(self, outcome: str, **wanted: str | None) -> list[Row]:
        return self._with_unread(self.estimates("search_quality", outcome=outcome, **wanted))

    def standings(self, outcome: str, **wanted: str | None) -> list[Row]:
        return self._with_unread(self.estimates("search_standing", outcome=outcome, **wanted))

    def gaps(self, outcome: str, **wanted: str | None) -> list[Row]:
        return self.estimates("search_gap", outcome=outcome, **wanted)

    def graded(self, grade: str) -> list[Row]:
        return self._with_unread(self.estimates("search_grade", term=grade))

    @cached_property
    def _unread(self) -> dict[str, str]:
        return {
            row.model_name: f"{row.unread:,} of its {row.entries:,} entries could not be read, "
            "and no share counts them"
            for row in self.query(_UNREAD)
        }

    def _with_unread(self, rows: list[Row]) -> list[Row]:
        notes = (filter(None, [row.note, self._unread.get(row.model_name)]) for row in rows)
        return [
            changed(row, note="; ".join(own) or None) for row, own in zip(rows, notes, strict=True)
        ]
