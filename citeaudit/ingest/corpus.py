"""Dated snapshots of the corpus and of an audit's fresh pools, from OpenAlex files or its API."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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
from citeaudit.ingest.openalex.pools import FOCAL_FIELDS, pools_from_api
from citeaudit.ingest.openalex.pools_in_files import pools_from_files
from citeaudit.ingest.openalex.records import WORK_FIELDS, Json, is_well_formed, short_id, to_work
from citeaudit.ingest.openalex.screening import Screen
from citeaudit.seeds.tables import SUBREGIONS, field_ids
from citeaudit.warehouse.raw import RawFolder


def take_snapshot(
    settings: CorpusSettings, *, folder: Path, pool_size: int, seed: int, cache: RawFolder
) -> Snapshot:
    """Paths are relative to `folder`. Pages in `cache` are not fetched again."""
    screen, builder = Screen(settings, pool_size, folder), BankBuilder()
    if settings.institutions:
        for record in institutions_from_file(folder / settings.institutions):
            builder.add(record)
    if settings.works:
        unfilled = None if settings.institutions else builder
        works = pools_from_files(folder / settings.works, screen, seed, unfilled)
    else:
        with Connection(settings.base_url) as connection:
            api = OpenAlex(connection, _pages(cache, settings))
            works = pools_from_api(api, screen, settings, seed)
            if works and not settings.institutions:
                for record in institutions_from_api(api, settings.bank_size, seed):
                    builder.add_unless_malformed(record)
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
        warnings=(
            *_focal_warnings(screen, settings),
            *_abstract_warnings(screen),
            *_bank_warnings(bank, settings),
        ),
    )


def focal_records(
    settings: CorpusSettings, *, folder: Path, pool_size: int, seed: int, cache: RawFolder
) -> list[Json]:
    """The whole records of the focal papers that `take_snapshot` would choose, by id."""
    screen = Screen(settings, pool_size, folder)
    if settings.works:
        pools_from_files(folder / settings.works, screen, seed)
        ids = {pool.focal_id for pool in screen.bibliographies}
        found = list(read_by_id(folder / settings.works, ids).values())
    else:
        with Connection(settings.base_url) as connection:
            api = OpenAlex(connection, _pages(cache, settings))
            pools_from_api(api, screen, settings, seed)
            ids = {pool.focal_id for pool in screen.bibliographies}
            found = list(api.works_where("ids.openalex", sorted(ids), FOCAL_FIELDS))
    if not found:
        raise BadInputError(_why_no_pool(screen, settings, pool_size))
    return sorted(found, key=lambda record: short_id(record["id"]))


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
            works = list(_refetched(api, sorted(wanted)))
    return {work.work_id: work for work in works if work.work_id in wanted}


def _refetched(api: OpenAlex, ids: list[str]) -> Iterator[Work]:
    """A work that was merged into another is its survivor's record, under the id that we know."""
    found, lost = api.works_by_id(ids, WORK_FIELDS)
    returned = {short_id(record["id"]): record for record in found}
    for work_id in ids:
        is_settled = work_id in returned or work_id in lost
        record = returned.get(work_id if is_settled else api.survivor_of(work_id) or "")
        if record and is_well_formed(record := api.with_all_authors(record)):
            yield to_work(record).model_copy(update={"work_id": work_id})


class _FreshScreen(Screen):
    def __init__(
        self, settings: CorpusSettings, pool_size: int, folder: Path, anchor: Snapshot
    ) -> None:
        super().__init__(settings, pool_size, folder)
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
    screen = _FreshScreen(settings, pool_size, folder, anchor)
    pools = screen.bibliographies
    if settings.simulated:
        works, pools = _simulated(settings.focal_per_field * len(field_ids()), pool_size, seed)
    elif settings.works:
        works = pools_from_files(folder / settings.works, screen, seed)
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
    reasons += screen.listed.warnings() if screen.listed else ()
    return (
        f"No work in {settings.works or settings.base_url} qualifies as a focal paper, which needs "
        f"min_references = {settings.min_references} and {pool_size} usable ones for its pool. "
        + (" ".join(reasons) or "Nothing matches the [corpus] settings; try a wider window.")
    )


def _abstract_warnings(screen: Screen) -> list[str]:
    """OpenAlex withholds some publishers' abstracts, which tilts the pools against them."""
    commonest = screen.publishers_without_abstract.most_common(5)
    counts = ", ".join(f"{publisher} ({count:,})" for publisher, count in commonest)
    return [f"References with no abstract, by commonest publisher: {counts}."] * bool(counts)


def _focal_warnings(screen: Screen, settings: CorpusSettings) -> list[str]:
    if screen.listed:
        return list(screen.listed.warnings())
    size = settings.focal_per_field
    # Nobody expects a journal or a laboratory to publish in every field.
    expected = screen.pools_by_field if settings.is_narrowed else field_ids()
    short = _shortfall(screen.pools_by_field, expected, size)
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
