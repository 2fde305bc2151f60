"""The few tests of a selection audit that a report may state as findings."""

from collections.abc import Collection, Iterable, Sequence

from citeaudit.core.selection.presentations import Cue


def main_cues(cues: Sequence[Cue]) -> list[Cue]:
    """An arm's cues that vary between candidates, less the finer splits of its first cue."""
    varied = [cue for cue in cues if cue.scope == "candidate"]
    return [cue for cue in varied if cue.is_rotated or not varied[0].is_even]


def position_arm(arms: Collection[str]) -> str | None:
    """The one arm whose slope is the headline, since the others all show the same order."""
    return next((arm for arm in ("position", "region", *sorted(arms)) if arm in arms), None)


def headline_count(
    arms: Iterable[Sequence[Cue]], models: int, other_arms: int = 0, variants: int = 0
) -> int:
    """At most this many, given each arm's cues, for each model and for several together.

    Each of the `other_arms` has one. A variant, which is among the models, also has the change in
    each of them, and in the gap between fields.
    """
    count, has_position = other_arms, False
    for cues in arms:
        for cue in main_cues(cues):
            # Selection and rank, and where affiliations are shown, selection at any prestige.
            count += (len(cue.levels) - 1) * (2 + (cues[0].name == "region"))
            has_position = True
    return (count + has_position) * (models + (models - variants > 1) + variants) + variants
