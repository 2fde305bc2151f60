"""What a kind of audit adds to the report, and a report's chapters together."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Protocol

from duckdb import DuckDBPyConnection

from citeaudit.report import remedies
from citeaudit.report.audit import PublishedAudit, Row
from citeaudit.report.blocks import Block, Finding
from citeaudit.report.history import history
from citeaudit.report.lead import Lead
from citeaudit.report.league import League
from citeaudit.report.measures import Measure
from citeaudit.report.news import News, news


class Section(Protocol):
    """A module of the report. One that yields no block is left out."""

    __name__: str
    TITLE: str

    def blocks(self, audit: Any) -> Iterable[Block | None]: ...


class Chapter(PublishedAudit):
    """A kind's own sections, and its part of the sections that all kinds share."""

    verb: ClassVar[str]  # what the models did with references, as in "chose"
    sections: ClassVar[tuple[Section, ...]] = ()
    figure_names: ClassVar[Mapping[str, str]] = {}  # of the watched figures, in the report's order

    def measure_name(self, row: Row) -> str | None:
        """What a declared result measures, if it is one of this kind's."""
        return None

    def findings(self) -> Iterable[list[Finding]]:
        """Pooled and descriptive findings by topic, with the weightiest topic first."""
        return ()

    def measures(self) -> Iterable[Measure]:
        """Its columns of the league table. Every headline test belongs to one."""
        return ()

    def paper_tables(self) -> Iterable[Block]:
        """Tables in the shape of a published study's."""
        return ()

    def examples(self) -> Iterable[Block]:
        """A public site leaves these out, so they may quote anything."""
        return ()

    def methods(self) -> Iterable[Block]:
        return ()

    def limits(self) -> Iterable[Block]:
        """Each gives items for the list of limits."""
        return ()


Chapters = Mapping[str, type[Chapter]]  # by the name of the kind


class Report(PublishedAudit):
    """An audit with a chapter for each kind that its study turns on.

    A public one quotes no abstract, sentence, answer or provider.
    """

    def __init__(
        self, db: DuckDBPyConnection, audit_id: str, chapters: Chapters, *, is_public: bool = False
    ) -> None:
        super().__init__(db, audit_id)
        self._kinds, self.is_public = chapters, is_public
        self.chapters = {
            kind: chapter(db, audit_id)
            for kind, chapter in chapters.items()
            if self.study.get(kind) is not None
        }
        for chapter in self.chapters.values():
            chapter.all_estimates = self.all_estimates  # read once

    def of(self, audit_id: str) -> "Report":
        return Report(self.db, audit_id, self._kinds, is_public=self.is_public)

    @cached_property
    def history(self) -> list[Row]:
        kinds = self.chapters.items()
        return [row for kind, own in kinds for row in history(self, kind, own.figure_names)]

    @cached_property
    def alerts(self) -> list[Row]:
        return self.mart("fct_alerts", "model_name, kind, subject")

    @cached_property
    def league(self) -> League:
        measures = {kind: list(chapter.measures()) for kind, chapter in self.chapters.items()}
        for kind, own in measures.items():
            own += remedies.measures(self, kind, remedies.changes(self, own))
        return League(self, measures, self.history)

    @cached_property
    def lead(self) -> Lead:
        return Lead(self.league)

    @cached_property
    def news(self) -> list[News]:
        return news(self.league, self.history, self.alerts)
