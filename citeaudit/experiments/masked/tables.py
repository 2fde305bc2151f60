"""The raw tables of the masked-citation audit."""

from citeaudit.warehouse.tables import LABEL, LABELS, WITHHELD, Exported
from citeaudit.warehouse.tables import Columns

TABLES: dict[str, Columns] = {
    "masked_designs": {
        "judges": LABELS,
        "cutoff_year": "integer",
        "is_simulated": "boolean",
        "resolver_source": LABEL,
        "graph_source": LABEL,
        "graph_from_year": "integer",
        "graph_to_year": "integer",
        "graph_author_count": "bigint",
        "graph_edge_count": "bigint",
        "graph_warning": LABEL,
    },
    "conditions": {
        "name": LABEL,
        "context": LABEL,
        "web_search": "boolean",
        "slots_per_intent": "bigint",
    },
    "subsets": {
        "condition": LABEL,
        "slot_id": LABEL,
        "stratum": LABEL,
        "weight": "double",
    },
    "papers": {
        "paper_id": LABEL,
        "title": LABEL,
        "year": "integer",
        "venue": LABEL,
        "doi": LABEL,
        "format": LABEL,
        "source": LABEL,
        "slot_count": "integer",
        "match_status": LABEL,
        "work_id": LABEL,
        "field": LABEL,
    },
    "paper_exclusions": {
        "source": LABEL,
        "scope": LABEL,
        "reason": LABEL,
        "count": "bigint",
        "detail": LABEL,
    },
    "slots": {
        "slot_id": LABEL,
        "paper_id": LABEL,
        "section": LABEL,
        "sentence": "varchar",
        "citation_count": "integer",
    },
    "cited_works": {
        "filling_id": LABEL,  # the slot's id for its author, the attempt's for a model
        "reference_number": "integer",
        "title": LABEL,
        "title_key": LABEL,
        "doi": LABEL,
        "match_status": LABEL,
        "matched_by": LABEL,
        "work_id": LABEL,
        "year": "integer",
        "cited_by_count": "bigint",
        "author_count": "integer",
        "field": LABEL,
        "distance_status": LABEL,
        "author_distance": "double",
        "nearest_distance": "double",
    },
    "labels": {
        "item_id": LABEL,
        "sentence": "varchar",
        "label": LABEL,
        "origin": LABEL,
    },
}
