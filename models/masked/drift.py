"""The masked-citation audit's watched figures, and what forbids comparing them."""

from typing import Any

from citeaudit.core.study.corpus import OPENALEX_URL
from citeaudit.models.drift.figures import Figures
from citeaudit.warehouse.history import Side, served
from citeaudit.warehouse.paired_counts import Pair

FIGURE_NAMES = {
    "contrasting_share": "share of contrasting citations",
    "match_rate": "share of cited works found",
    "verified_share": "share of references verified",
    "more_cited_share": "share of cited works with more citations than the authors' median",
    "older_share": "share of cited works older than the authors' median",
    "farther_share": "share of cited works farther in the network than the authors' median",
}
# Lookups do not fail at random, but so few can move a match rate by about a point at most.
MAX_FAILED_LOOKUP_SHARE = 0.01

_JUDGE = "select judges[1] from dim_masked_designs where audit_id = $1"
_JUDGING = f"""
    select count(*) from fct_calls
    where audit_id = $1 and model_name = ({_JUDGE})
        and stage = 'generated_judging' and status = 'pending'
"""
_METADATA = f"""
    select (
        resolver_source,
        settings ->> '$.masked.metadata_snapshot',
        coalesce(
            (settings ->> '$.masked.resolver.registries')::boolean,
            resolver_source = '{OPENALEX_URL}'
        )
    )
    from dim_masked_designs inner join dim_audits using (audit_id) where audit_id = $1
"""
_GRAPH = """
    select (graph_source, graph_from_year, graph_to_year) from dim_masked_designs
    where audit_id = $1
"""
_FAILED_LOOKUPS = """
    select coalesce(avg((match_status = 'lookup_failed')::integer), 0) from fct_cited_works
    where audit_id = $1 and source = $2 and condition = 'main'
"""


class MaskedFigures(Figures):
    names = FIGURE_NAMES

    def is_finished(self, side: Side) -> bool:
        return side.is_finished and not self._one(_JUDGING, side.audit_id)

    def obstacle(self, pair: Pair, figure: str) -> str | None:
        if figure == "contrasting_share":
            models = served(self.db)
            before, after = (models.get((s.audit_id, self._one(_JUDGE, s.audit_id))) for s in pair)
            differs = (
                "the primary judge, its settings or its served version differ between the audits"
            )
            return differs if before != after else None
        if figure not in self.names:
            return None
        if figure == "farther_share" and len({self._one(_GRAPH, s.audit_id) for s in pair}) > 1:
            return "distances were measured in different coauthorship graphs"
        if len({self._one(_METADATA, side.audit_id) for side in pair}) > 1:
            return "references were looked up in different metadata snapshots or services"
        failed = max(self._one(_FAILED_LOOKUPS, side.audit_id, side.model_name) for side in pair)
        if failed > MAX_FAILED_LOOKUP_SHARE:
            return (
                f"over {MAX_FAILED_LOOKUP_SHARE:.0%} of one side's lookups failed or are unfinished"
            )
        return None

    def _one(self, query: str, *parameters: str) -> Any:
        return self.db.execute(query, parameters).fetchall()[0][0]
