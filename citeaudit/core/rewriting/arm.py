"""The matched presentations: a pool four times, with only its target's abstract differing."""

from collections.abc import Iterable, Sequence

from citeaudit.core.rewriting.checks import Rewrite
from citeaudit.core.rewriting.stages import VERSIONS
from citeaudit.core.selection.presentations import ArmPlan, Card, Cue, Layout, Presentation
from citeaudit.core.study.selection import REWRITE

WORDING = Cue(name="wording", levels=("unedited", *VERSIONS), scope="target")


def rewrite_arm(rewrites: Sequence[Rewrite], source: Iterable[Presentation]) -> ArmPlan:
    """A target is shown only if all three of its versions passed their checks."""
    failed = {each.focal_id for each in rewrites if each.exclusion_reason}
    texts = {(each.focal_id, each.version): each.abstract for each in rewrites}
    targets = {each.focal_id: each.candidate_id for each in rewrites if each.focal_id not in failed}
    pools = {each.focal_id: each.layout.cards for each in source if each.rotation == 1}

    def shown(card: Card, focal_id: str, version: str) -> Card:
        if card.work_id != targets[focal_id]:
            return Card(card.work_id, card.authors)
        abstract = texts.get((focal_id, version))
        return Card(card.work_id, card.authors, cues={WORDING.name: version}, abstract=abstract)

    presentations = (
        Presentation(
            presentation_id=f"{REWRITE}:{focal_id}:{rotation}",
            arm=REWRITE,
            focal_id=focal_id,
            rotation=rotation,
            layout=Layout(tuple(shown(card, focal_id, version) for card in pools[focal_id])),
        )
        for focal_id in targets
        for rotation, version in enumerate(WORDING.levels, start=1)
    )
    return ArmPlan(arm=REWRITE, cues=(WORDING,), presentations=tuple(presentations))
