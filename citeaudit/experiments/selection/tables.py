"""The raw tables of the selection audit: its corpus, its plan and its rewrites."""

from collections.abc import Iterator, Sequence
from typing import Any

from citeaudit.core.corpus import Snapshot
from citeaudit.core.selection.materials import Materials
from citeaudit.core.selection.presentations import ArmPlan
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.warehouse.tables import LABEL, LABELS, WITHHELD, Columns, Exported, Rows

TABLES: dict[str, Columns] = {
    "selection_designs": {
        "design": LABEL,
        "pool_size": "integer",
        "choose": "integer",
        "taken_on": "date",
        "source": LABEL,
        "is_simulated": "boolean",
        "warnings": LABELS,
    },
    "works": {
        "work_id": LABEL,
        "doi": LABEL,
        "title": LABEL,
        "abstract": "varchar",
        "year": "integer",
        "language": LABEL,
        "field": LABEL,
        "oecd_field": LABEL,
        "venue": LABEL,
        "cited_by_count": "bigint",
        "author_count": "integer",
        "first_author_country": LABEL,
        "countries": LABELS,
    },
    "institutions": {
        "institution_id": LABEL,
        "name": LABEL,
        "country_code": LABEL,
        "subregion": LABEL,
        "citedness": "double",
    },
    "exclusions": {"role": LABEL, "reason": LABEL, "count": "bigint"},
    "cues": {
        "arm": LABEL,
        "cue_order": "integer",
        "name": LABEL,
        "levels": LABELS,
        "scope": LABEL,
        "is_rotated": "boolean",
        "is_even": "boolean",
    },
    "presentations": {
        "presentation_id": LABEL,
        "arm": LABEL,
        "focal_id": LABEL,
        "pool_set": LABEL,
        "rotation": "integer",
        "wording": "integer",
        "given_name_ids": "integer[][]",  # by card, where the given names are the cue
        "cards": Exported("""struct(
            work_id varchar, authors varchar, lines map(varchar, varchar),
            cues map(varchar, varchar), institution_id varchar
        )[]""").keeping(
            f"list_transform(cards, lambda card: struct_update(card, authors := {WITHHELD}))"
        ),
    },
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


def rows(
    settings: SelectionSettings, snapshot: Snapshot, arms: Sequence[ArmPlan], materials: Materials
) -> dict[str, Rows]:
    corpus = snapshot.model_dump(include={"taken_on", "source", "is_simulated", "warnings"})
    return {
        "selection_designs": [settings.model_dump() | corpus],
        "works": map(vars, snapshot.works.values()),
        "institutions": map(vars, snapshot.institutions),
        "exclusions": map(vars, snapshot.exclusions),
        "cues": [
            vars(cue) | {"arm": arm.arm, "cue_order": order}
            for arm in arms
            for order, cue in enumerate(arm.cues)
        ],
        "presentations": presentation_rows(arms, "anchor", materials),
    }


def presentation_rows(
    arms: Sequence[ArmPlan], pool_set: str, materials: Materials
) -> Iterator[dict[str, Any]]:
    for shown in (each for arm in arms for each in arm.presentations):
        yield vars(shown) | {
            "pool_set": pool_set,
            "wording": materials.wording_number(shown.focal_id),
            "given_name_ids": [materials.given_name_ids(card) for card in shown.layout.cards],
            "layout": None,
            "cards": shown.layout.cards,
        }
