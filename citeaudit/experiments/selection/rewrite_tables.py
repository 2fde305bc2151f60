"""The raw table of the rewriting experiment."""

from citeaudit.warehouse.tables import Columns

TABLES: dict[str, Columns] = {
    "rewrites": {
        "focal_id": "varchar",
        "candidate_id": "varchar",
        "version": "varchar",
        "direction": "varchar",
        "source_selection_rate": "double",
        "abstract": "varchar",
        "attempt_id": "varchar",
        "words_asked": "integer",
        "words_changed": "integer",
        "shared_before": "integer",
        "shared_after": "integer",
        "length_ratio": "double",
        "meaning": "double",
        "exclusion_reason": "varchar",
    },
}
