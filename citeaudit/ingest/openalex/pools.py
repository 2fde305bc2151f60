"""Focal papers and their references, from the API."""

from collections.abc import Iterable, Iterator

from citeaudit.core.corpus import Work
from citeaudit.core.records import seed_from
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.client import PAGE_SIZE, OpenAlex
from citeaudit.ingest.openalex.records import WORK_FIELDS, Json, short_id, to_work
from citeaudit.ingest.openalex.scope import scope_filters
from citeaudit.ingest.openalex.screening import Screen, Screened
from citeaudit.seeds.tables import field_ids

OVERSAMPLING = 20  # in some fields most bibliographies have too few abstracts
FOCAL_FIELDS = f"{WORK_FIELDS},referenced_works"


def pools_from_api(
    api: OpenAlex, screen: Screen, settings: CorpusSettings, seed: int
) -> dict[str, Work]:
    """Fill the screen's bibliographies field by field, and return their works."""
    works: dict[str, Work] = {}
    examined = set()
    focals: Iterable[Json] = _sampled(api, screen, settings, seed)
    if screen.listed:
        found = screen.listed.fetch(api, FOCAL_FIELDS)
        focals = sorted(found, key=lambda each: seed_from(seed, "focal", short_id(each["id"])))
    for focal in focals:
        if focal["id"] not in examined:
            examined.add(focal["id"])
            for record in _fetch_pool(api, screen, focal):
                whole = api.with_all_authors(record)
                work = to_work(whole if records.is_well_formed(whole) else record)
                works[work.work_id] = work
    return works


def _sampled(api: OpenAlex, screen: Screen, settings: CorpusSettings, seed: int) -> Iterator[Json]:
    """Each field is sampled until the screen has enough of it."""
    shared = _focal_filters(api, settings)
    for oecd_field, ids in field_ids().items():
        for focal in api.sample(
            "works",
            [*shared, f"primary_topic.field.id:{'|'.join(ids)}"],
            FOCAL_FIELDS,
            size=settings.focal_per_field * OVERSAMPLING,
            seed=seed,
            on_lost_page=lambda: screen.excluded_focal.update(unavailable=PAGE_SIZE),
        ):
            yield focal
            if screen.is_full(oecd_field):
                break


def _focal_filters(api: OpenAlex, settings: CorpusSettings) -> list[str]:
    filters = {
        "type": "|".join(settings.work_types),
        "language": settings.language,
        "has_abstract": "true",
        "referenced_works_count": f">{settings.min_references - 1}",
        "from_publication_date": settings.from_date,
        "to_publication_date": settings.to_date,
        **scope_filters(api, settings),
    }
    return [f"{name}:{value}" for name, value in filters.items() if value]


def _fetch_pool(api: OpenAlex, screen: Screen, focal: Json) -> list[Json]:
    """The records of a focal paper and its usable references; none if it does not qualify."""
    focal_id = short_id(focal["id"])
    if fault := (
        _screened(screen, focal).fault
        or screen.focal_fault(focal)
        or screen.surplus_fault(focal_id, records.oecd_field_of(focal))
    ):
        screen.leave_out(focal_id, fault)
        return []
    listed = records.reference_ids_of(focal)
    found, lost = api.works_by_id(listed, WORK_FIELDS)
    returned = {short_id(record["id"]): record for record in found}
    unanswered = [work_id for work_id in listed if work_id not in returned]
    if returned.keys() - set(listed):  # a merged work comes back under its survivor's id
        unanswered = [i for i in unanswered if i in lost or api.survivor_of(i) not in returned]
    retrieval_order = [*returned, *unanswered]
    returned[focal_id] = focal
    known = dict.fromkeys(lost, Screened("unavailable", ""))
    known |= {work_id: _screened(screen, record) for work_id, record in returned.items()}
    pool = screen.admit(focal_id, records.oecd_field_of(focal), retrieval_order, known)
    return [returned[work_id] for work_id in (focal_id, *pool.reference_ids)] if pool else []


def _screened(screen: Screen, record: Json) -> Screened:
    """A user can mend a file, but not the API's record, so that one is left out."""
    return screen.screen(record) if records.is_well_formed(record) else Screened("malformed", "")
