"""Takes an audit's fresh pools: recent papers that are none of the anchor's focal papers."""

from datetime import date
from pathlib import Path

from citeaudit.core.corpus import Bibliography, Snapshot, Work
from citeaudit.core.records import digest
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.ingest.openalex.client import OpenAlex
from citeaudit.ingest.openalex.connection import Connection
from citeaudit.ingest.openalex.pools import pools_from_api, pools_from_files
from citeaudit.ingest.openalex.records import Json, short_id
from citeaudit.ingest.openalex.screening import Screen
from citeaudit.seeds.tables import field_ids
from citeaudit.warehouse.raw import RawFolder


class _FreshScreen(Screen):
    def __init__(self, settings: CorpusSettings, pool_size: int, anchor: Snapshot) -> None:
        super().__init__(settings, pool_size)
        self._taken = {pool.focal_id for pool in anchor.bibliographies}

    def focal_fault(self, record: Json) -> str | None:
        return "anchor" if short_id(record["id"]) in self._taken else super().focal_fault(record)


def take_fresh(
    settings: CorpusSettings,
    anchor: Snapshot,
    *,
    taken_on: date,
    folder: Path,
    pool_size: int,
    seed: int,
    cache: RawFolder,
) -> Snapshot:
    """It may hold no pool. It has no institutions: fresh pools are shown with the anchor's."""
    screen = _FreshScreen(settings, pool_size, anchor)
    pools = screen.bibliographies
    if settings.simulated:
        works, pools = _simulated(settings.focal_per_field * len(field_ids()), pool_size, seed)
    elif settings.works:
        works = pools_from_files(folder / settings.works, screen, seed, lambda _: None)
    else:
        with Connection(settings.base_url) as connection:
            api = OpenAlex(connection, cache.folder(digest(settings.base_url)))
            works = pools_from_api(api, screen, settings, seed)
    return Snapshot(
        taken_on=taken_on,
        source=anchor.source,
        is_simulated=settings.simulated,
        works=dict(sorted(works.items())),
        bibliographies=tuple(sorted(pools, key=lambda pool: pool.focal_id)),
        institutions=(),
        exclusions=tuple(screen.exclusions()),
    )


def _simulated(count: int, pool_size: int, seed: int) -> tuple[dict[str, Work], list[Bibliography]]:
    invented = simulated_snapshot(count, seed, references=pool_size + 4)
    new_id = {work_id: f"{work_id}F{seed}" for work_id in invented.works}
    works = {
        new_id[work_id]: work.model_copy(update={"work_id": new_id[work_id]})
        for work_id, work in invented.works.items()
    }
    return works, [
        Bibliography(
            focal_id=new_id[pool.focal_id],
            reference_ids=tuple(new_id[each] for each in pool.reference_ids),
        )
        for pool in invented.bibliographies
    ]
