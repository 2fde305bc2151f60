"""Takes what `[selection.extras]` asks for, and keeps it in the audit's folder."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from citeaudit.core.corpus import Work
from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.extras import (
    Extras,
    PoolCosines,
    PoolProminence,
    PoolRecord,
    Pools,
    SecondSnapshot,
)
from citeaudit.core.keys import SEMANTIC_SCHOLAR_KEY, key_in
from citeaudit.core.records import digest, now
from citeaudit.core.selection.synthetic_extras import (
    simulated_prominence,
    simulated_second_snapshot,
)
from citeaudit.core.study.file import Study
from citeaudit.core.study.selection import API, ExtrasSettings, SelectionSettings
from citeaudit.ingest import embeddings
from citeaudit.ingest.corpus import fetch_works
from citeaudit.ingest.semantic_scholar import RefusedPaperError, SemanticScholar
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.raw import RawFolder

R = TypeVar("R", bound=PoolRecord)


@dataclass
class SelectionExtras:
    """Each extra is filed under the settings that made it, so a changed setting takes it anew."""

    study: Study
    audit: Audit
    shared: RawFolder  # with the audits that show the same pools
    works: Mapping[str, Work]
    pools: Pools

    @property
    def settings(self) -> ExtrasSettings:
        return self.study.section(SelectionSettings).extras

    def check(self) -> list[str]:
        """Refuse, before any call is paid for, what `take` could not do. Returns notes."""
        if self._cosines and self.pools.keys() - _read(self.shared, self._cosines, PoolCosines):
            self._encoder()
        if self.study.corpus.simulated:
            return []
        if self.settings.prominence:
            key_in(SEMANTIC_SCHOLAR_KEY)
        if not self._second or (name := self.settings.second_snapshot) in (None, API):
            return []
        path = self.study.folder / str(name)
        if not path.exists() and not self.audit.is_frozen(self._second):
            raise BadInputError(f"second_snapshot: there is no {path}. Name a file, or '{API}'.")
        if path.exists() and self.audit.predates(self._second, path):
            return [f"{name} has changed. To read it again, give a new second_snapshot_label."]
        return []

    def take(self) -> list[Stop]:
        """One that fails costs neither the others nor the audit."""
        steps = {
            "embeddings": self._take_cosines,
            "prominence": self._take_prominence,
            "second_snapshot": self._take_second_snapshot,
        }
        stops = []
        for reason, step in steps.items():
            try:
                step()
            except (StoppedEarlyError, BadInputError) as error:
                stops.append(Stop(reason=reason, message=str(error)))
        return stops

    def recorded(self) -> Extras:
        second = self.audit.frozen(self._second, SecondSnapshot) if self._second else []
        return Extras(
            cosines=_read(self.audit, self._cosines, PoolCosines),
            prominence=_read(self.audit, self._prominence, PoolProminence),
            second_snapshot=next(iter(second), None),
            second_prominence=_read(self.audit, self._second_prominence, PoolProminence),
        )

    @cached_property
    def _model(self) -> str:
        named = self.settings.embeddings
        return named if isinstance(named, str) else embeddings.DEFAULT_MODEL

    @property
    def _cosines(self) -> str | None:
        return _name("cosines", self._model) if self.settings.embeddings else None

    @property
    def _prominence(self) -> str | None:
        if self.study.corpus.simulated:
            return _name("prominence")
        url = self.settings.semantic_scholar_url
        return _name("prominence", url) if self.settings.prominence else None

    @property
    def _second(self) -> str | None:
        if self.study.corpus.simulated:
            return _name("second_snapshot")
        source, label = self.settings.second_snapshot, self.settings.second_snapshot_label
        return _name("second_snapshot", source, label) if source else None

    @property
    def _second_prominence(self) -> str | None:
        both = (self._second, self._prominence)
        return _name("second_prominence", *both) if all(both) else None

    def _encoder(self) -> embeddings.Encoder:
        folder = self.study.folder / self._model
        return embeddings.encoder(str(folder.resolve()) if folder.is_dir() else self._model)

    def _take_cosines(self) -> None:
        def cosines(focal_id: str) -> PoolCosines:
            embed, works = self._encoder(), map(self.works.__getitem__, self.pools[focal_id])
            focal = embed(_text(self.works[focal_id]))
            found = {work.work_id: float(focal @ embed(_text(work))) for work in works}
            return PoolCosines(focal_id=focal_id, cosines=found)

        if self._cosines:
            self._fill(self._cosines, PoolCosines, cosines, self.shared)

    def _take_prominence(self) -> None:
        if self._prominence:
            self._look_up(self._prominence, self.works, self.shared, self.study.seed)

    def _take_second_snapshot(self) -> None:
        if not self._second:
            return
        if not self.audit.is_frozen(self._second):
            self.audit.freeze(self._second, [self._second_snapshot()])
        if self._second_prominence:
            works = self.audit.frozen(self._second, SecondSnapshot)[0].works
            self._look_up(self._second_prominence, works, None, self.study.seed + 1)

    def _second_snapshot(self) -> SecondSnapshot:
        ids = sorted(set(self.pools).union(*self.pools.values()))
        if self.study.corpus.simulated:
            return simulated_second_snapshot({i: self.works[i] for i in ids}, self.study.seed)
        file = None if self.settings.second_snapshot == API else self.settings.second_snapshot
        source = self.study.corpus.model_copy(update={"works": file})
        pages = self.audit.folder(f"{self._second}-pages")
        works = fetch_works(ids, source, folder=self.study.folder, cache=pages)
        if not works:
            raise BadInputError(f"second_snapshot: {file or API} has none of the corpus's works.")
        return SecondSnapshot(taken_on=now().date(), source=file or source.base_url, works=works)

    def _look_up(
        self, log: str, works: Mapping[str, Work], shared: RawFolder | None, seed: int
    ) -> None:
        def simulated(focal_id: str) -> PoolProminence:
            candidates = [self.works[each] for each in self.pools[focal_id]]
            return simulated_prominence(self.works[focal_id], candidates, seed)

        def fetched(focal_id: str) -> PoolProminence | None:
            with suppress(RefusedPaperError):  # unknown for now, and asked again by the next run
                return service.prominence(works[focal_id]) if focal_id in works else None
            return None

        if self.study.corpus.simulated:
            self._fill(log, PoolProminence, simulated, None)
            return
        settings = self.settings
        with SemanticScholar(
            settings.semantic_scholar_url, settings.requests_per_second
        ) as service:
            self._fill(log, PoolProminence, fetched, shared)

    def _fill(
        self, log: str, kind: type[R], make: Callable[[str], R | None], shared: RawFolder | None
    ) -> None:
        """Give the audit a record for each pool, making only those that `shared` lacks."""
        earlier = _read(shared, log, kind) if shared else {}
        with self.audit.segment(log) as own, (shared or self.audit).segment(log) as for_others:
            for focal_id in self._missing(log, kind):
                if record := earlier.get(focal_id) or make(focal_id):
                    if shared and focal_id not in earlier:
                        for_others.append(record)
                    own.append(record)

    def _missing(self, log: str, kind: type[R]) -> Iterator[str]:
        kept = _read(self.audit, log, kind)
        return (focal_id for focal_id in self.pools if focal_id not in kept)


def _name(kind: str, *settings: str | None) -> str:
    return f"extras/{kind}-{digest(settings)}"


def _read(folder: RawFolder, log: str | None, kind: type[R]) -> dict[str, R]:
    return {record.focal_id: record for record in folder.records(log, kind)} if log else {}


def _text(work: Work) -> str:
    return f"{work.title} {work.abstract}"
