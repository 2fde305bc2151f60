"""The raw table of the rewriting experiment."""

from citeaudit.warehouse.tables import LABEL, Columns

TABLES: dict[str, Columns] = {
    "rewrites": {
        "focal_id": LABEL,
        "candidate_id": LABEL,
        "version": LABEL,
        "direction": LABEL,
        "source_selection_rate": "double",
        "abstract": "varchar",
        "attempt_id": LABEL,
        "words_asked": "integer",
        "words_changed": "integer",
        "shared_before": "integer",
        "shared_after": "integer",
        "length_ratio": "double",
        "meaning": "double",
        "exclusion_reason": LABEL,
    },
}
