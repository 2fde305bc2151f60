"""An audit's own pools of recent papers, which no model can have learnt from the anchor."""

from datetime import date, timedelta
from functools import cached_property

from citeaudit.core.corpus import Snapshot, Work
from citeaudit.core.extras import Extras
from citeaudit.core.records import now, seed_from
from citeaudit.core.selection.materials import Materials
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.presentations import ArmPlan
from citeaudit.core.study.file import Study
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.experiments.selection import feature_tables
from citeaudit.experiments.selection import tables as selection_tables
from citeaudit.ingest.corpus import take_fresh
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.tables import Rows

_SEEDS = 2**31  # OpenAlex takes the seed of its sample


class FreshPools:
    """Until `take`, it knows only what is frozen, so a build never fetches anything."""

    def __init__(self, study: Study, audit: Audit, anchor: Snapshot, materials: Materials) -> None:
        self._study, self._settings, self._audit = study, study.section(SelectionSettings), audit
        self._anchor, self._materials = anchor, materials
        self._folder = audit.folder("fresh")
        self._snapshot = next(iter(self._folder.frozen("snapshot", Snapshot)), None)

    def take(self) -> list[str]:
        """Returns what the user should be told. Pools that are frozen stand."""
        study = self._study
        if self._snapshot is None and study.drift.fresh_per_field:
            begun = self._audit.manifest().created_at if self._audit.exists else now()
            first, last = begun.date() - timedelta(study.drift.fresh_days), begun.date()
            taken = self._fetch(first, last)
            if not taken.bibliographies:
                return [
                    f"No fresh papers: no paper from {first} to {last} in {taken.source} qualifies."
                ]
            self._snapshot = taken
        return [f"{len(self._snapshot.bibliographies)} fresh papers."] if self._snapshot else []

    def freeze(self) -> None:
        if self._snapshot:
            arms = self.arms
            self._folder.freeze("snapshot", [self._snapshot])
            for arm in arms:
                self._folder.freeze(f"arms/{arm.arm}", [arm])

    @property
    def works(self) -> dict[str, Work]:
        """With the anchor's. A work in both keeps the anchor's text, or its prompts would move."""
        return (self._snapshot.works if self._snapshot else {}) | self._anchor.works

    @property
    def arms(self) -> list[ArmPlan]:
        return self._arms if self._snapshot else []

    @cached_property
    def _arms(self) -> list[ArmPlan]:
        assert self._snapshot
        snapshot = self._snapshot.model_copy(update={"institutions": self._anchor.institutions})
        return [
            next(iter(self._folder.frozen(f"arms/{name}", ArmPlan)), None)
            or plan_arm(name, snapshot, self._settings, self._study.seed, self._materials)
            for name in self._settings.planned_arms
        ]

    def rows(self) -> dict[str, Rows]:
        """Of the raw tables, to follow the anchor's. Similarity is scaled on fresh texts alone."""
        if not self._snapshot:
            return {}
        works = self.works
        cards = {each.focal_id: each.layout.cards for each in self.arms[0].presentations}
        pools = {focal: sorted(card.work_id for card in cards[focal]) for focal in sorted(cards)}
        return {
            "works": (vars(works[each]) for each in works if each not in self._anchor.works),
            "presentations": selection_tables.presentation_rows(
                self.arms, "fresh", self._materials
            ),
            "pool_features": feature_tables.rows(works, pools, Extras())["pool_features"],
        }

    def _fetch(self, first: date, last: date) -> Snapshot:
        study = self._study
        recent = {"from_date": first, "to_date": last}
        return take_fresh(
            study.corpus.model_copy(
                update=recent | {"focal_per_field": study.drift.fresh_per_field}
            ),
            self._anchor,
            taken_on=now().date(),
            folder=study.folder,
            pool_size=self._settings.pool_size,
            seed=seed_from(study.seed, "fresh", self._audit.audit_id) % _SEEDS,
            cache=self._folder,
        )
