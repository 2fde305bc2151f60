"""A study's corpus snapshot: taken once, then read from the raw store."""

import math
from collections import Counter
from functools import cached_property
from typing import Any

from citeaudit.core.corpus import Snapshot, lists_most_cited_first
from citeaudit.core.records import digest
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.file import Study
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.ingest.corpus import take_snapshot
from citeaudit.warehouse.audits import Audit

OECD_FIELDS = 6


class StudyCorpus:
    def __init__(self, study: Study, audit: Audit, design: dict[str, Any], bank_size: int) -> None:
        """`bank_size` applies unless the study sets `institutions_per_region`."""
        self._bank_size = study.corpus.institutions_per_region or bank_size
        self._study, self._pool_size = study, study.section(SelectionSettings).pool_size
        self._audit = audit
        self.folder = audit.store.folder(f"corpus/{digest(design, study.seed, self._pool_size)}")

    @staticmethod
    def design_of(study: Study) -> dict[str, Any]:
        # Stored designs leave out a bank of 30, which was the default when they were frozen.
        is_implied = study.corpus.institutions_per_region == 30
        left_out = {"base_url", *["institutions_per_region"] * is_implied}
        return study.corpus.model_dump(
            mode="json", by_alias=True, exclude=left_out, exclude_defaults=True
        )

    @cached_property
    def snapshot(self) -> Snapshot:
        if frozen := self._audit.frozen_input(self.folder, "snapshot", Snapshot):
            return frozen[0]
        study = self._study
        settings = study.corpus.model_copy(update={"institutions_per_region": self._bank_size})
        if settings.simulated:
            pools = settings.focal_per_field * OECD_FIELDS
            return simulated_snapshot(pools, study.seed, self._pool_size + 4, self._bank_size)
        return take_snapshot(
            settings,
            folder=study.folder,
            pool_size=self._pool_size,
            seed=study.seed,
            cache=self.folder,
        )

    def freeze(self) -> None:
        self.folder.freeze("snapshot", [self.snapshot])

    def notes(self) -> list[str]:
        snapshot, settings = self.snapshot, self._study.corpus
        notes = [
            f"{len(snapshot.bibliographies)} papers, each with a pool of its references "
            f"(source: {snapshot.source}, {snapshot.taken_on}).",
            *snapshot.warnings,
        ]
        is_published = self._study.section(SelectionSettings).design == "published"
        if is_published and lists_most_cited_first(snapshot.source):
            notes.append(
                "The API lists references most cited first, and the published design shows the "
                "first of them in that order. Position, citations and subregion are confounded."
            )
        changed = [
            name
            for name in filter(None, (settings.works, settings.institutions, settings.focal))
            if (path := self._study.folder / name).exists()
            and self.folder.predates("snapshot", path)
        ]
        banks = Counter(each.subregion for each in snapshot.institutions)
        if max(banks.values(), default=0) > (settings.institutions_per_region or math.inf):
            changed.append("corpus.institutions_per_region")
        return notes + [
            f"{name} has changed since the snapshot was frozen, and the snapshot stands. "
            "To take a new one, give corpus.snapshot a new label and start a new audit."
            for name in changed
        ]
