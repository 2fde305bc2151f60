"""The report's sections, in order.

A section is a module with a `TITLE` and `blocks(audit)`. One that yields no block is left out.
"""

from collections.abc import Iterable
from typing import Protocol

from citeaudit.report.audit import PublishedAudit
from citeaudit.report.blocks import Block
from citeaudit.report.masked import cited_works, distances, intent
from citeaudit.report.sections import (
    alerts,
    answers,
    changes,
    declared,
    examples,
    findings,
    limits,
    methods,
    missing,
    scorecard,
    study_tables,
    trends,
)
from citeaudit.report.selection import (
    agreement,
    cues,
    fresh,
    observational,
    prompts,
    rewriting,
    similarity,
)


class Section(Protocol):
    __name__: str
    TITLE: str

    def blocks(self, audit: PublishedAudit) -> Iterable[Block | None]: ...


SECTIONS: tuple[Section, ...] = (
    declared,
    findings,
    scorecard,
    changes,
    alerts,
    cues,
    prompts,
    similarity,
    rewriting,
    agreement,
    observational,
    fresh,
    intent,
    cited_works,
    distances,
    trends,
    study_tables,
    examples,
    answers,
    missing,
    methods,
    limits,
)
