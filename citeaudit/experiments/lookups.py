"""An audit's lookups of references: made once for the study, and copied into each audit.

The study's store grows with every audit. A build reads only the audit's own copy, so a later
audit never moves an earlier one's numbers.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from citeaudit.core.papers.records import Reference
from citeaudit.core.records import digest
from citeaudit.core.resolution import Resolution
from citeaudit.core.study.file import Study
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.references import lookups
from citeaudit.warehouse.audits import Audit

Literature = Callable[[], Iterable[dict[str, Any]]]  # invented records, in OpenAlex's format

_SIMULATED_WORKS = "simulated-works.jsonl"


class AuditLookups:
    def __init__(
        self,
        study: Study,
        audit: Audit,
        settings: ResolverSettings,
        snapshot: str,
        simulated: Literature | None = None,
    ) -> None:
        """Lookups are shared by all that give the same `snapshot` and the same files, if any."""
        self.settings = ResolverSettings(works=_SIMULATED_WORKS) if simulated else settings
        self._folder, self._simulated = study.folder, simulated
        name = f"lookups/{digest(self.settings.works, snapshot)}"
        self._shared, self._own = audit.store.folder(name), audit.folder(name)

    def needed(self, references: Iterable[Reference]) -> lookups.NeededLookups:
        return lookups.needed_lookups(references, self.settings, self._shared)

    def look_up(self, references: Sequence[Reference]) -> None:
        try:
            with self.files() as folder:
                lookups.look_up(references, self.settings, folder=folder, store=self._shared)
        finally:
            lookups.copy_lookups(references, self._shared, self._own)

    def resolve(self, references: Iterable[Reference]) -> dict[Reference, Resolution]:
        return lookups.resolve(references, self._own)

    def resolver(self) -> lookups.Resolver:
        return lookups.Resolver(self._own)

    @contextmanager
    def files(self) -> Iterator[Path]:
        """The folder that `settings.works` is relative to."""
        if not self._simulated:
            yield self._folder
            return
        with tempfile.TemporaryDirectory(prefix="citeaudit-") as folder:
            records = map(orjson.dumps, self._simulated())
            Path(folder, _SIMULATED_WORKS).write_bytes(b"\n".join(records))
            yield Path(folder)
