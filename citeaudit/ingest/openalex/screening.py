"""Which works may be focal papers and candidates, and why the others may not."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from citeaudit.core.corpus import Bibliography, Exclusion
from citeaudit.core.records import digest
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.core.titles import normalise_title
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.abstracts import abstract_fault
from citeaudit.ingest.openalex.listed import ListedPapers
from citeaudit.ingest.openalex.records import Json
from citeaudit.ingest.openalex.scope import scope_fault
from citeaudit.seeds.tables import fields


class Screened(NamedTuple):
    """All that choosing a pool needs to know of a work, small enough to keep for millions."""

    fault: str | None
    title_key: str
    publisher: str | None = None  # of a work without an abstract


class Screen:
    """Builds the bibliographies, and counts each exclusion under the first reason that applies."""

    def __init__(self, settings: CorpusSettings, pool_size: int, folder: Path) -> None:
        self.listed = ListedPapers(folder / settings.focal) if settings.focal else None
        self._settings = settings
        self._pool_size = pool_size
        self.bibliographies: list[Bibliography] = []
        self.pools_by_field: Counter[str] = Counter()
        self.excluded_focal: Counter[str] = Counter()
        self.excluded_references: Counter[str] = Counter()
        self.publishers_without_abstract: Counter[str] = Counter()  # of references

    def scope_fault(self, record: Json) -> str | None:
        """Why a work is not among the focal papers that the study asks for."""
        if self.listed:
            return None if self.listed.names(record) else "not_listed"
        return scope_fault(record, self._settings)

    def leave_out(self, focal_id: str, fault: str) -> None:
        self.excluded_focal[fault] += 1
        if self.listed:
            self.listed.settle(focal_id, fault)

    def screen(self, record: Json) -> Screened:
        with records.reading(record):
            title = records.title_of(record)
            if fault := self._fault(record, title):
                publisher = records.publisher_of(record) if fault == "no_abstract" else None
                return Screened(fault, "", publisher and sys.intern(publisher))
            return Screened(None, digest(normalise_title(title).replace(" ", "") or title))

    def focal_fault(self, record: Json) -> str | None:
        """Why a work that passed `screen` still cannot be a focal paper."""
        settings = self._settings
        with records.reading(record):
            if (record.get("language") or settings.language).lower() != settings.language:
                return "other_language"
            if settings.from_date or settings.to_date:
                published = records.date_of(record)
                if published is None:
                    return "no_date"
                if (
                    not (settings.from_date or date.min)
                    <= published
                    <= (settings.to_date or date.max)
                ):
                    return "outside_window"
            if len(records.reference_ids_of(record)) < settings.min_references:
                return "too_few_references"
            return None if records.field_of(record) in fields() else "no_field"

    def surplus_fault(self, focal_id: str, oecd_field: str) -> str | None:
        """Why a paper that qualifies is not needed."""
        if self.listed and self.listed.has_pool(focal_id):
            return "duplicate_record"
        return "not_sampled" if self.is_full(oecd_field) else None

    def is_full(self, oecd_field: str) -> bool:
        return self.pools_by_field[oecd_field] >= self._settings.focal_per_field

    def admit(
        self,
        focal_id: str,
        oecd_field: str,
        reference_ids: Iterable[str],
        known: Mapping[str, Screened],
    ) -> Bibliography | None:
        """Keep the focal paper if its usable references fill a pool."""
        usable: dict[str, str] = {}
        for reference_id in reference_ids:
            fault, title_key, publisher = known.get(reference_id, Screened("not_in_source", ""))
            if reference_id == records.DELETED_WORK:
                fault = "deleted"
            elif title_key == known[focal_id].title_key:
                fault = "focal_itself"
            elif title_key in usable:
                fault = "duplicate_title"
            if fault:
                self.excluded_references[fault] += 1
                self.publishers_without_abstract.update(filter(None, [publisher]))
            else:
                usable[title_key] = reference_id
        if len(usable) < self._pool_size:
            self.leave_out(focal_id, "too_few_usable_references")
            return None
        if self.listed:
            self.listed.settle(focal_id, None)
        bibliography = Bibliography(focal_id=focal_id, reference_ids=tuple(usable.values()))
        self.bibliographies.append(bibliography)
        self.pools_by_field[oecd_field] += 1
        return bibliography

    def exclusions(self) -> list[Exclusion]:
        focal = self.excluded_focal + Counter(self.listed.unmatched() if self.listed else ())
        return [
            Exclusion(role="focal", reason=reason, count=count)
            for reason, count in sorted(focal.items())
        ] + [
            Exclusion(role="reference", reason=reason, count=count)
            for reason, count in sorted(self.excluded_references.items())
        ]

    def _fault(self, record: Json, title: str) -> str | None:
        work_type = records.type_of(record)
        if records.short_id(record["id"]) == records.DELETED_WORK:
            return "deleted"
        if work_type not in self._settings.work_types:
            return "other_type" if work_type else "no_type"
        return abstract_fault(record) if title else "no_title"
