"""What a report is made of. Each block names the template that shows it."""

from dataclasses import dataclass
from typing import Any, Protocol

from citeaudit.report.audit import Row
from citeaudit.report.wording import is_exploratory, verdict

DIFFERENCES = ("different", "different_but_small")


class Block(Protocol):
    @property
    def template(self) -> str: ...


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "paragraph"  # or heading, or warning
    template = "text.html"


@dataclass(frozen=True)
class Part:
    """A section's own template, with what it needs."""

    template: str
    given: dict[str, Any]


@dataclass(frozen=True)
class Finding:
    topic: str
    sentence: str
    row: Row | None = None  # the estimate that the sentence gives
    details: tuple[str, ...] = ()
    caveats: str = ""  # never left out, however briefly the finding is told
    differing: tuple[str, ...] = ()  # the models that show a difference when taken alone

    @property
    def verdict(self) -> str | None:
        return verdict(self.row) if self.row else None

    @property
    def is_observational(self) -> bool:
        return bool(self.row and self.row.is_observational)

    @property
    def is_missing(self) -> bool:
        return bool(self.row and self.row.estimate is None)

    @property
    def is_headline(self) -> bool:
        return bool(self.row and self.row.is_headline)

    @property
    def is_exploratory(self) -> bool:
        return bool(self.row and is_exploratory(self.row))

    @property
    def is_stated(self) -> bool:
        """Whether it says that some model, or the models together, have an effect."""
        differs = self.row and self.row.verdict in DIFFERENCES
        return self.is_headline and bool(differs or self.differing)
