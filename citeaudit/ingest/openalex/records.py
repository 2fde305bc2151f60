"""What an OpenAlex work record means, in today's schema and in the one before mid-2023."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from citeaudit.core.corpus import Work
from citeaudit.core.errors import BadInputError
from citeaudit.core.loose_json import text_at
from citeaudit.core.titles import clean_text, normalise_doi
from citeaudit.seeds.tables import fields

Json = dict[str, Any]

DELETED_WORK = "W4285719527"
PLACEHOLDER_AUTHORS = frozenset({"A9999999999", "A5317838346"})
METADATA_FIELDS = (
    "id,doi,title,publication_year,primary_location,primary_topic,authorships,cited_by_count"
)
WORK_FIELDS = f"{METADATA_FIELDS},type,language,publication_date,abstract_inverted_index"

_OLDER_TYPES = {"journal-article": "article", "proceedings-article": "conference-paper"}
_ID = re.compile(r"(?:https?://(?:api\.)?openalex\.org/(?:\w+/)?)?([a-z]\d+)", re.IGNORECASE)
_PLAIN_IDS = re.compile(r"(?:W[0-9]++ )*+W[0-9]++")  # as most lists are; they are read at once


@contextmanager
def reading(record: Json) -> Iterator[None]:
    """Turn a value of the wrong shape, anywhere in the record, into a message that names it."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        reason = " ".join(str(error).split()[:20])
        name = str(record.get("id"))[:80]
        raise BadInputError(f"The record {name} is not in OpenAlex's format: {reason}") from error


def short_id(identifier: str) -> str:
    """W123 from any spelling of an OpenAlex id. Any other identifier is only cleaned."""
    if identifier.startswith("https://openalex.org/W"):  # spares most ids the slower pattern
        return identifier.removeprefix("https://openalex.org/").rstrip()
    found = _ID.fullmatch(identifier.strip())
    return found[1].upper() if found else clean_text(identifier)


def is_work_id(identifier: str) -> bool:
    return re.fullmatch(r"W\d+", identifier) is not None


def is_well_formed(record: Json) -> bool:
    try:
        with reading(record):
            to_work(record), type_of(record), date_of(record), reference_ids_of(record)
    except BadInputError:
        return False
    return True


def title_of(record: Json) -> str:
    return clean_text(record.get("title") or record.get("display_name") or "")


def abstract_of(record: Json) -> str:
    index = record.get("abstract_inverted_index")
    if not index:
        return clean_text(record.get("abstract") or "")
    words = {position: word for word, positions in index.items() for position in positions or ()}
    text = " ".join([words[position] for position in sorted(words)])
    if "\\" in text:  # repositories leave line breaks as a literal \n; \nu and the like are LaTeX
        text = re.sub(r"\\n(?!(?:u|e|eq|eg|ot|abla)\b)", " ", text)
    return clean_text(text)


def type_of(record: Json) -> str | None:
    written = (record.get("type") or "").lower()
    return _OLDER_TYPES.get(written, written) or None


def date_of(record: Json) -> date | None:
    written = record.get("publication_date")
    return date.fromisoformat(written[:10]) if written else None


def field_of(record: Json) -> str | None:
    """The primary topic's field, or else the highest-scoring level-0 concept."""
    if field := (record.get("primary_topic") or {}).get("field"):
        return str(field["display_name"])
    roots = [concept for concept in record.get("concepts") or () if concept.get("level") == 0]
    if not roots:
        return None
    return str(max(roots, key=lambda concept: float(concept.get("score") or 0))["display_name"])


def oecd_field_of(record: Json) -> str:
    return fields()[field_of(record) or ""]


def venue_of(record: Json) -> str | None:
    source = (record.get("primary_location") or {}).get("source") or record.get("host_venue") or {}
    return clean_text(source.get("display_name") or "") or None


def publisher_of(record: Json) -> str | None:
    name = text_at(record, "primary_location", "source", "host_organization_name")
    return clean_text(name or text_at(record, "host_venue", "publisher") or "") or None


def reference_ids_of(record: Json) -> list[str]:
    listed = record.get("referenced_works") or []
    if not isinstance(listed, list):
        raise TypeError("referenced_works must be a list")
    joined = " ".join(filter(None, listed)).replace("https://openalex.org/W", "W")
    is_plain = _PLAIN_IDS.fullmatch(joined) and len(ids := joined.split()) == len(listed)
    return list(dict.fromkeys(ids if is_plain else map(short_id, filter(None, listed))))


def authorships_of(record: Json) -> list[Json]:
    return record.get("authorships") or []


def author_id(written: str | None) -> str | None:
    """None for a missing or placeholder id, which would join unrelated people."""
    identifier = short_id(written or "")
    return identifier if identifier and identifier not in PLACEHOLDER_AUTHORS else None


def author_ids_of(record: Json) -> list[str | None]:
    return [author_id((entry.get("author") or {}).get("id")) for entry in authorships_of(record)]


def author_name(authorship: Json) -> str:
    name = (authorship.get("author") or {}).get("display_name")
    return clean_text(name or authorship.get("raw_author_name") or "")


def first_author_country_of(record: Json) -> str | None:
    return next((code for each in authorships_of(record)[:1] for code in _countries(each)), None)


def to_work(record: Json) -> Work:
    with reading(record):
        authorships = authorships_of(record)
        countries = [code for authorship in authorships for code in _countries(authorship)]
        field = field_of(record)
        return Work(
            work_id=short_id(record["id"]),
            doi=normalise_doi(record.get("doi")),
            title=title_of(record),
            abstract=abstract_of(record),
            year=record.get("publication_year"),
            language=record.get("language") or None,
            field=field,
            oecd_field=fields().get(field or ""),
            venue=venue_of(record),
            cited_by_count=record.get("cited_by_count"),
            author_count=len(authorships) or None,
            # As in the published study, a later author's country stands in for a missing one.
            first_author_country=next(iter(countries), None),
            countries=tuple(sorted(set(countries))),
        )


def _countries(authorship: Json) -> list[str]:
    institutions = authorship.get("institutions") or ()
    codes = authorship.get("countries") or [entry.get("country_code") for entry in institutions]
    return [code.upper() for code in codes if code]
