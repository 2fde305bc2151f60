"""One model's figure on one measure: a cell of the league table."""

from dataclasses import dataclass, replace
from functools import cached_property

from citeaudit.report.audit import POOLED, Row
from citeaudit.report.blocks import DIFFERENCES
from citeaudit.report.evidence import Evidence
from citeaudit.report.measures import Measure
from citeaudit.report.wording import (
    Value,
    is_exploratory,
    sentences,
    slug,
    why_withheld,
)

_BRIEF = {"pp": "+z.1f", "ratio": ".2f", "references": ".1f"}  # by unit, where tables give more
_UNITS = {"pp": "points", "pp_per_position": "points", "ratio": "times"}
_UNITS |= {"years": "years", "hops": "hops", "percent": "%"}


@dataclass(frozen=True, eq=False)
class Score:
    measure: Measure
    row: Row
    is_current: bool = True  # rather than from an earlier audit
    before: Row | None = None  # the same estimate in the audit that this one is set against
    obstacle: str | None = None  # why the two cannot be compared
    is_drift: bool = False

    @property
    def anchor(self) -> str:
        return f"evidence-{self.measure.name}-{slug(self.row.model_name)}"

    @property
    def is_known(self) -> bool:
        return self.row.estimate is not None

    @property
    def is_stated(self) -> bool:
        """Only a headline or a declared test can state a finding."""
        return self.row.verdict in DIFFERENCES and not is_exploratory(self.row)

    @property
    def tone(self) -> str:
        """A finding is `found` if it counts against the model, and else `noted`."""
        if not self.measure.is_test:
            return "level"
        if not self.is_stated:
            return "quiet"
        return "noted" if self.measure.is_welcome(self.row) else "found"

    @property
    def size(self) -> float:
        return self.measure.size(self.row) if self.is_known else 0

    @property
    def sentence(self) -> str:
        name = self.row.model_name
        return self.measure.sentence("The models together" if name == POOLED else name, self.row)

    @property
    def breakdown(self) -> str | None:
        return self.measure.breakdown(self.row) if self.is_stated and self.is_current else None

    @property
    def instead(self) -> str:
        """What stands where there is no estimate."""
        words = self.measure.in_words(self.row)
        return sentences([words]) if words else f"No estimate: {self.row.not_estimable_reason}"

    @cached_property
    def caveats(self) -> list[str]:
        """Sentences that go wherever the figure goes."""
        if not self.is_known:
            return []
        notes = [sentences([note]) for note in (self.row.note or "").split("; ") if note]
        is_told = self.is_current and self.is_stated
        return [*notes, *(self.measure.caveats(self.row) if is_told else ())]

    @property
    def marks(self) -> list[str]:
        marks = {
            "Observational": self.row.is_observational,
            "Exploratory": is_exploratory(self.row),
        }
        return [mark for mark, holds in marks.items() if holds]

    @cached_property
    def value(self) -> Value:
        value = Value.of(self.row)
        note = " ".join(filter(None, [sentences([why_withheld(self.row)]), *self.caveats]))
        if self.is_stated and not self.measure.is_test:
            side = "Above" if self.row.estimate > self.row.null_value else "Below"
            value = replace(value, verdict=f"{side} chance")
        return replace(value, pattern=_BRIEF.get(value.unit), note=note or None)

    @property
    def unit(self) -> str:
        return _UNITS.get(self.row.unit, "")

    @property
    def heading(self) -> str:
        marks = "".join(f" ({mark.lower()})" for mark in self.marks)
        return ", ".join(filter(None, [self.measure.title, self.unit])) + marks

    @property
    def change(self) -> float | None:
        """Between the two estimates. Only `is_drift` says that it is more than chance."""
        if self.obstacle or not self.is_known or not self.before or self.before.estimate is None:
            return None
        return float(self.row.estimate - self.before.estimate)

    @property
    def change_in_brief(self) -> str:
        if self.change is None:
            return "not comparable" if self.obstacle else ""
        points = abs(self.change) * (100 if self.value.unit == "share" else 1)
        is_coarse = self.value.unit in ("pp", "share", "percent", "references")
        size = f"{points:,.{1 if is_coarse else 2}f}"
        return f"{'→' if not size.strip('0.') else '↓' if self.change < 0 else '↑'} {size}"

    @cached_property
    def evidence(self) -> Evidence | None:
        is_own = self.is_current and self.row.model_name not in (POOLED, "human")
        return self.measure.evidence(self.row) if is_own and self.is_known else None
