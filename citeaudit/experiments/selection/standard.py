"""The banks and wordings that a study gets where it names no file of its own."""

from typing import Any

from citeaudit.core.records import digest
from citeaudit.core.selection.materials import Materials, built_in_materials
from citeaudit.warehouse.audits import all_audits
from citeaudit.warehouse.raw import RawFolder, RawStore

_SET_BY = {"template": "template", "paraphrases": "template", "names": "names"}


def plans_of(store: RawStore, design: dict[str, Any]) -> RawFolder:
    """Audits of one design share this folder, and so show the same presentations."""
    return store.folder(f"plans/{digest(design)}")


def standard_materials(store: RawStore) -> Materials:
    """Those that the study was first given, so that an upgrade changes none of its prompts."""
    standard = built_in_materials()
    for audit in reversed(all_audits(store)):
        design = audit.manifest().design.get("selection", {})
        for earlier in plans_of(store, design).frozen("materials", Materials):
            given = {part: value for part, value in earlier if _SET_BY.get(part) not in design}
            standard = standard.model_copy(update=given)
    return standard
