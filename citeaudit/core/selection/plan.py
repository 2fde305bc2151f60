"""Turns a corpus snapshot into an arm's presentations."""

from importlib import import_module
from pathlib import Path
from random import Random

from citeaudit.core.corpus import Institution, Snapshot
from citeaudit.core.records import seed_from
from citeaudit.core.selection.arms import Arm
from citeaudit.core.selection.decoys import Decoys
from citeaudit.core.selection.materials import Materials, read_materials
from citeaudit.core.selection.pools import Pool, draw_cards
from citeaudit.core.selection.presentations import ArmPlan, Presentation
from citeaudit.core.selection.shared_cues import Line, LineArm
from citeaudit.core.study.selection import SelectionSettings


def plan_arm(
    name: str,
    snapshot: Snapshot,
    settings: SelectionSettings,
    seed: int,
    materials: Materials | None = None,
) -> ArmPlan:
    arm = _find_arm(name, settings)
    materials = materials or read_materials(settings, Path())
    institutions: dict[str, list[Institution]] = {}
    for institution in sorted(snapshot.institutions, key=lambda each: each.institution_id):
        institutions.setdefault(institution.subregion, []).append(institution)

    presentations, decoys = [], Decoys(snapshot)
    for bibliography in snapshot.bibliographies:
        focal_id = bibliography.focal_id
        cards = draw_cards(bibliography, settings, materials, seed)
        random = Random(seed_from(seed, "arm", name, focal_id))
        pool = Pool(focal_id, cards, settings, materials, institutions, decoys, random)
        presentations += [
            Presentation(
                presentation_id=f"{name}:{focal_id}:{rotation}",
                arm=name,
                focal_id=focal_id,
                rotation=rotation,
                layout=layout,
            )
            for rotation, layout in enumerate(arm.layouts(pool), start=1)
        ]
    return ArmPlan(arm=name, cues=arm.CUES, presentations=tuple(presentations))


def _find_arm(name: str, settings: SelectionSettings) -> Arm:
    for cue_arm in settings.cue_arms:
        if cue_arm.name == name:
            return LineArm(Line(name, cue_arm.label, cue_arm.levels))
    return import_module(f"citeaudit.core.selection.arms.{name}")
