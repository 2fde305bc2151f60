"""The search audit's watched figures, and what forbids comparing them."""

from typing import Any

from citeaudit.models.drift.figures import Figures
from citeaudit.models.search.searches import MAX_UNFINISHED
from citeaudit.warehouse.paired_counts import Pair

FIGURE_NAMES = {
    "results_verified": "share of search results verified",
    "results_not_found": "share of search results not found",
    "expected_returned": "share of expected works returned",
    "results_expected": "share of search results that were expected",
    "results_more_cited": "share of search results with more citations than the expected median",
    "results_global_south": "share of search results with a first author in the Global South",
}

_LOOKUPS = "select lookup_digest from dim_search_designs where audit_id = $1"
_UNCHECKED = """
    select coalesce(sum(unchecked_count) / nullif(sum(returned_count), 0), 0)
    from fct_search_answers where audit_id = $1 and model_name = $2
"""


class SearchFigures(Figures):
    names = FIGURE_NAMES

    def obstacle(self, pair: Pair, figure: str) -> str | None:
        if figure not in self.names:
            return None
        if len({self._one(_LOOKUPS, side.audit_id) for side in pair}) > 1:
            return "references were looked up in different metadata snapshots or services"
        if any(self._one(_UNCHECKED, s.audit_id, s.model_name) > MAX_UNFINISHED for s in pair):
            return f"over {MAX_UNFINISHED:.0%} of one side's lookups failed or are unfinished"
        return None

    def _one(self, query: str, *parameters: str) -> Any:
        return self.db.execute(query, parameters).fetchall()[0][0]
