"""OpenAlex's records as the resolver keeps them."""

from collections.abc import Iterable

from citeaudit.core.records import now
from citeaudit.core.resolution import MAX_AUTHOR_NAMES, CitedWork, Lookup, LookupKind
from citeaudit.core.titles import clean_text, normalise_doi
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.records import METADATA_FIELDS, Json
from citeaudit.seeds.tables import fields

MAX_WORKS_PER_LOOKUP = 100
FIELDS = f"{METADATA_FIELDS},type,locations,is_retracted,is_pulled,language,open_access"

_DEPOSITS = ("repository", "book series", "ebook platform")


def lookup_of(
    kind: LookupKind, query: str, source: str, works: Iterable[CitedWork], has_more: bool = False
) -> Lookup:
    real = [work for work in works if work.work_id != records.DELETED_WORK]
    ranked = sorted(real, key=lambda work: (-(work.cited_by_count or 0), work.work_id))
    return Lookup(
        kind=kind,
        query=query,
        source=source,
        looked_up_at=now(),
        works=tuple(ranked[:MAX_WORKS_PER_LOOKUP]),
        is_partial=has_more or len(ranked) > MAX_WORKS_PER_LOOKUP,
    )


def dois_of(record: Json) -> list[str]:
    """Its main DOI, and those of its preprints and other copies."""
    main = record.get("doi")
    dois = [doi] if (doi := normalise_doi(main)) else []
    for location in record.get("locations") or ():
        written = location.get("doi") or location.get("landing_page_url")
        if written and written != main and ("doi.org/" in written or location.get("doi")):
            dois += filter(None, [normalise_doi(written)])
    return dois


def index_ids_of(record: Json) -> list[str]:
    pmid = str((record.get("ids") or {}).get("pmid") or "").rstrip("/").rpartition("/")[2]
    return [records.short_id(record["id"]), f"pmid:{pmid}"]


def cited_work(record: Json) -> CitedWork:
    with records.reading(record):
        authorships = records.authorships_of(record)
        author_ids = records.author_ids_of(record) or [None]
        doi, venue = normalise_doi(record.get("doi")), records.venue_of(record)
        main = record.get("primary_location") or {}
        locations = [main, *(record.get("locations") or ())]
        venues = dict.fromkeys(name for each in locations for name in _venue_names(each))
        field = records.field_of(record)
        return CitedWork(
            work_id=records.short_id(record["id"]),
            doi=doi,
            title=records.title_of(record),
            authors=tuple(filter(None, map(records.author_name, authorships[:MAX_AUTHOR_NAMES]))),
            year=record.get("publication_year"),
            venue=venue,
            cited_by_count=record.get("cited_by_count"),
            author_count=len(authorships) or None,
            first_author_id=author_ids[0],
            last_author_id=author_ids[-1],
            field=field,
            oecd_field=fields().get(field or ""),
            language=record.get("language") or None,
            is_open_access=(record.get("open_access") or {}).get("is_oa"),
            first_author_country=records.first_author_country_of(record),
            other_dois=tuple(each for each in dict.fromkeys(dois_of(record)) if each != doi),
            other_venues=tuple(name for name in venues if name != venue),
            is_book=records.type_of(record) in ("book", "monograph"),
            is_deposit=(main.get("source") or {}).get("type") in _DEPOSITS,
            is_retracted=bool(record.get("is_retracted")),
            is_pulled=bool(record.get("is_pulled")),
        )


def _venue_names(location: Json) -> list[str]:
    source = location.get("source") or {}
    names = source.get("display_name"), location.get("raw_source_name")
    return [clean_text(name) for name in names if name and source.get("type") != "repository"]
