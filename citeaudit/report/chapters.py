"""What a kind of audit adds to the report, and a report's chapters together."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Protocol

from duckdb import DuckDBPyConnection

from citeaudit.report.audit import PublishedAudit, Row
from citeaudit.report.blocks import Block, Finding
from citeaudit.report.measures import Measure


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
        """The findings of each topic, with the weightiest topic first."""
        return ()

    def measures(self) -> Iterable[Measure]:
        """Its columns of the league table. Every headline test belongs to one."""
        return ()

    def paper_tables(self) -> Iterable[Block]:
        """The tables among these blocks are also saved as CSV and LaTeX."""
        return ()

    def examples(self) -> Iterable[Block]:
        return ()

    def methods(self) -> Iterable[Block]:
        return ()

    def limits(self) -> Iterable[Block]:
        """Each gives items for the list of limits."""
        return ()


Chapters = Mapping[str, type[Chapter]]  # by the name of the kind


class Report(PublishedAudit):
    """An audit with a chapter for each kind that its study turns on."""

    def __init__(self, db: DuckDBPyConnection, audit_id: str, chapters: Chapters) -> None:
        super().__init__(db, audit_id)
        self.chapters = {
            kind: chapter(db, audit_id)
            for kind, chapter in chapters.items()
            if self.study.get(kind) is not None
        }
