"""A published masked-citation audit, as its sections read it."""

from functools import cached_property

from citeaudit.report.audit import Row
from citeaudit.report.chapters import Chapter

MAIN = "main"  # the condition that every model writes in


class MaskedAudit(Chapter):
    @cached_property
    def masked(self) -> Row:
        return self.mart("dim_masked_designs")[0]

    @property
    def judge(self) -> str:
        """The primary judge of intent."""
        return str(self.masked.judges[0]) if self.masked.judges else "none"
