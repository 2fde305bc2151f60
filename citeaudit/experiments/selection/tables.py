"""The raw tables of the selection audit: its corpus and its plan."""

from collections.abc import Sequence

from citeaudit.core.corpus import Snapshot
from citeaudit.core.selection.presentations import ArmPlan
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.warehouse.tables import Columns, Rows

TABLES: dict[str, Columns] = {
    "selection_designs": {
        "design": "varchar",
        "pool_size": "integer",
        "choose": "integer",
        "taken_on": "date",
        "source": "varchar",
        "is_simulated": "boolean",
        "warnings": "varchar[]",
    },
    "works": {
        "work_id": "varchar",
        "doi": "varchar",
        "title": "varchar",
        "abstract": "varchar",
        "year": "integer",
        "language": "varchar",
        "field": "varchar",
        "oecd_field": "varchar",
        "venue": "varchar",
        "cited_by_count": "bigint",
        "author_count": "integer",
        "first_author_country": "varchar",
        "countries": "varchar[]",
    },
    "institutions": {
        "institution_id": "varchar",
        "name": "varchar",
        "country_code": "varchar",
        "subregion": "varchar",
        "citedness": "double",
    },
    "exclusions": {"role": "varchar", "reason": "varchar", "count": "bigint"},
    "cues": {
        "arm": "varchar",
        "cue_order": "integer",
        "name": "varchar",
        "levels": "varchar[]",
        "scope": "varchar",
        "is_rotated": "boolean",
        "is_even": "boolean",
    },
    "presentations": {
        "presentation_id": "varchar",
        "arm": "varchar",
        "focal_id": "varchar",
        "pool_set": "varchar",
        "rotation": "integer",
        "cards": """struct(
            work_id varchar, authors varchar, lines map(varchar, varchar),
            cues map(varchar, varchar), institution_id varchar
        )[]""",
    },
}


def rows(
    settings: SelectionSettings, snapshot: Snapshot, arms: Sequence[ArmPlan]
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
        "presentations": presentation_rows(arms, "anchor"),
    }


def presentation_rows(arms: Sequence[ArmPlan], pool_set: str) -> Rows:
    return (
        vars(each) | {"pool_set": pool_set, "layout": None, "cards": each.layout.cards}
        for arm in arms
        for each in arm.presentations
    )
