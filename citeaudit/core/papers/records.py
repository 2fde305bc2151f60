"""Papers and their citation slots, as the raw store keeps them.

In all text here a citation is `CITATION`, whatever the paper's own style, and never its marker.
"""

from typing import Literal

from pydantic import Field

from citeaudit.core.records import Record

CITATION = "[CITATION]"  # one marker, or a run of them, with any author names that belong to it
FORMULA = "[FORMULA]"
FIGURE = "[FIGURE]"
TABLE = "[TABLE]"

PaperFormat = Literal["jats", "latex", "tei", "s2orc"]
SectionKind = Literal[
    "introduction",
    "related_work",
    "methods",
    "experiments",
    "results",
    "discussion",
    "conclusion",
    "other",
]
ContextWidth = Literal["sentence", "paragraph", "abstract"]
SkipReason = Literal[
    "unreadable", "too_large", "duplicate", "no_slots", "needs_grobid", "not_found"
]


class Reference(Record):
    title: str | None = None
    authors: tuple[str, ...] = ()  # "Given Family", in order
    year: int | None = None
    venue: str | None = None
    doi: str | None = None  # bare and in lower case
    raw: str | None = None  # the entry as printed, where the source marks no title


class Slot(Record):
    """A body sentence that cites, or a run of such sentences. Prompts use `masked_context`."""

    slot_id: str
    paper_id: str
    section: SectionKind
    heading: str
    sentence: str
    before: str = ""  # the neighbouring sentences; empty at the edge of a main section
    after: str = ""
    paragraph: str  # holds `sentence`
    start: int = 0  # where in the paragraph
    references: tuple[Reference, ...]  # distinct, in order of citation
    sentence_count: int = 1
    marker_count: int = 1  # the source's links to its bibliography that this slot holds
    unlinked_marker_count: int = 0  # markers with no entry: the author cited more than we know


class Paper(Record):
    paper_id: str
    title: str
    authors: tuple[str, ...] = ()
    venue: str | None = None
    year: int | None = None
    doi: str | None = None
    abstract: str = ""
    format: PaperFormat
    source: str = ""  # the path inside the papers folder, or an OpenAlex work id
    slots: tuple[Slot, ...]
    skipped: dict[str, int] = Field(default_factory=dict)  # reason → how many


class SkippedPaper(Record):
    source: str
    reason: SkipReason
    detail: str = ""
