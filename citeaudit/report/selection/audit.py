"""A published selection audit, as its sections read it."""

from functools import cached_property

from citeaudit.report.audit import Row, grouped
from citeaudit.report.chapters import Chapter


class SelectionAudit(Chapter):
    @cached_property
    def arms(self) -> dict[str, list[Row]]:
        """Each arm's cue levels, in the study's order of arms."""
        arms = grouped(self.mart("dim_cue_levels", "arm, cue_order, level_order"), "arm")
        return {arm: arms[arm] for arm in [*self.study["selection"]["arms"], *arms] if arm in arms}

    @property
    def main_arm(self) -> str | None:
        """The arm behind results that are given once, such as agreement."""
        return "region" if "region" in self.arms else next(iter(self.arms), None)
