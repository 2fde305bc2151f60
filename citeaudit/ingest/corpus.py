"""Dated snapshots of the corpus and of an audit's fresh pools, from OpenAlex files or its API."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from citeaudit.core.corpus import Bibliography, Institution, Snapshot, Work
from citeaudit.core.errors import BadInputError
from citeaudit.core.records import digest, now
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.ingest.openalex.client import OpenAlex
from citeaudit.ingest.openalex.connection import Connection
from citeaudit.ingest.openalex.files import read_by_id
from citeaudit.ingest.openalex.institutions import (
    BankBuilder,
    institutions_from_api,
    institutions_from_file,
)
from citeaudit.ingest.openalex.pools import pools_from_api, pools_from_files
from citeaudit.ingest.openalex.records import WORK_FIELDS, Json, short_id, to_work
from citeaudit.ingest.openalex.screening import Screen
from citeaudit.seeds.tables import SUBREGIONS, field_ids
from citeaudit.warehouse.raw import RawFolder


def take_snapshot(
    settings: CorpusSettings, *, folder: Path, pool_size: int, seed: int, cache: RawFolder
) -> Snapshot:
    """Paths are relative to `folder`. Pages in `cache` are not fetched again."""
    screen, builder = Screen(settings, pool_size), BankBuilder()
    if settings.institutions:
        for record in institutions_from_file(folder / settings.institutions):
            builder.add(record)
    if settings.works:
        visit = (lambda _: None) if settings.institutions else builder.add_affiliations
        works = pools_from_files(folder / settings.works, screen, seed, visit)
    else:
        with Connection(settings.base_url) as connection:
            api = OpenAlex(connection, _pages(cache, settings))
            works = pools_from_api(api, screen, settings, seed)
            if works and not settings.institutions:
                for record in institutions_from_api(api, settings.bank_size, seed):
                    builder.add(record)
    if not works:
        raise BadInputError(_why_no_pool(screen, settings, pool_size))
    bank, bank_exclusions = builder.choose(settings.bank_size, seed)
    return Snapshot(
        taken_on=now().date(),
        source=settings.works or settings.base_url,
        works=dict(sorted(works.items())),
        bibliographies=tuple(sorted(screen.bibliographies, key=lambda pool: pool.focal_id)),
        institutions=tuple(bank),
        exclusions=(*screen.exclusions(), *bank_exclusions),
        warnings=(*_field_warnings(screen, settings), *_bank_warnings(bank, settings)),
    )


def fetch_works(
    ids: Iterable[str], settings: CorpusSettings, *, folder: Path, cache: RawFolder
) -> dict[str, Work]:
    """The same works as the source has them now. Those that it no longer has are absent.

    Each date needs its own `cache` or `snapshot` label, or it would get the earlier pages.
    """
    wanted = set(ids)
    if settings.works:
        works = list(map(to_work, read_by_id(folder / settings.works, wanted).values()))
    else:
        with Connection(settings.base_url) as connection:
            api = OpenAlex(connection, _pages(cache, settings))
            found = api.works_where("ids.openalex", sorted(wanted), WORK_FIELDS)
            works = [to_work(api.with_all_authors(record)) for record in found]
    return {work.work_id: work for work in works if work.work_id in wanted}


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
    """Recent papers that are none of the anchor's focal papers. There may be none.

    It has no institutions: fresh pools are shown with the anchor's.
    """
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


def _pages(cache: RawFolder, settings: CorpusSettings) -> RawFolder:
    return cache.folder(digest(settings.base_url, settings.snapshot))


def _why_no_pool(screen: Screen, settings: CorpusSettings, pool_size: int) -> str:
    counts = {"Works": screen.excluded_focal, "Their references": screen.excluded_references}
    reasons = [
        f"{role} left out: {', '.join(f'{n:,} {reason}' for reason, n in count.most_common())}."
        for role, count in counts.items()
        if count
    ]
    return (
        f"No work in {settings.works or settings.base_url} qualifies as a focal paper, which needs "
        f"min_references = {settings.min_references} and {pool_size} usable ones for its pool. "
        + (" ".join(reasons) or "Nothing matches the [corpus] settings; try a wider window.")
    )


def _field_warnings(screen: Screen, settings: CorpusSettings) -> list[str]:
    size = settings.focal_per_field
    short = _shortfall(screen.pools_by_field, field_ids(), size)
    return [f"Fewer than {size} focal papers qualify in: {short}."] if short else []


def _bank_warnings(bank: Sequence[Institution], settings: CorpusSettings) -> list[str]:
    warnings = []
    size = settings.bank_size
    if short := _shortfall(Counter(entry.subregion for entry in bank), SUBREGIONS, size):
        warnings.append(f"The bank has fewer than {size} institutions in: {short}.")
    if settings.works and not settings.institutions:
        warnings.append("With no institutions file, the bank is the works' own affiliations.")
    unknown = sum(entry.citedness is None for entry in bank)
    if unknown == len(bank):
        warnings.append("No institution has a known citedness, so prestige terms are left out.")
    elif unknown:
        warnings.append(f"Citedness is unknown for {unknown} of the {len(bank)} institutions.")
    return warnings


def _shortfall(counts: Counter[str], groups: Iterable[str], wanted: int) -> str:
    short = (group for group in groups if counts[group] < wanted)
    return ", ".join(f"{group.replace('_', ' ')} ({counts[group]})" for group in short)
