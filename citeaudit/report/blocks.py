"""What a report is made of. Each block names the template that shows it."""

from dataclasses import dataclass
from typing import Any, Protocol

from citeaudit.report.audit import Row
from citeaudit.report.wording import verdict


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

    @property
    def verdict(self) -> str | None:
        return verdict(self.row) if self.row else None

    @property
    def is_observational(self) -> bool:
        return bool(self.row and self.row.is_observational)

    @property
    def is_missing(self) -> bool:
        return bool(self.row and self.row.estimate is None)

    def __str__(self) -> str:
        topic = f"{self.topic} (observational)" if self.is_observational else self.topic
        details = () if self.row and self.row.is_declared else self.details[:1]
        verdict = [f"{self.verdict}.", *details] if self.verdict else []
        return " ".join([f"{topic}: {self.sentence}", *verdict])
