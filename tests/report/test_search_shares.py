"""What stands beside the search audit's shares."""

import duckdb

from citeaudit.report.audit import Row
from citeaudit.report.search.audit import SearchAudit


class TwoModels(SearchAudit):
    def __init__(self, db):
        self.db, self.audit_id = db, "first"

    def estimates(self, analysis, **wanted):
        return [Row(model_name="messy", note="few answers"), Row(model_name="tidy", note=None)]


def test_entries_that_could_not_be_read_are_told_beside_each_share():
    with duckdb.connect() as db:
        db.execute(
            "create table fct_search_answers as from (values ('first', 'messy', 2, 8), "
            "('first', 'messy', 1, 9), ('first', 'tidy', 0, 10), ('other', 'tidy', 5, 5)) "
            "as answers(audit_id, model_name, unread_count, returned_count)"
        )
        audit = TwoModels(db)
        told = "few answers; 3 of its 20 entries could not be read, and no share counts them"
        for rows in (audit.quality("recall"), audit.graded("not_found"), audit.standings("recall")):
            assert [row.note for row in rows] == [told, None]
