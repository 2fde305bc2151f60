"""Crossref, DataCite and doi.org, which say what a DOI is and need no key."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx

from citeaudit.core.errors import BadInputError
from citeaudit.core.loose_json import parsed
from citeaudit.core.resolution import MAX_AUTHOR_NAMES, UNINDEXED, CitedWork
from citeaudit.core.titles import clean_text, normalise_doi
from citeaudit.ingest.fetching import Service, TransientError, busy, seconds

EMAIL_VARIABLE = "CITEAUDIT_EMAIL"
MAX_RESPONSE_BYTES = 64 << 20
MAX_QUERY_CHARACTERS = 600
SEARCH_ROWS = 10

Json = dict[str, Any]

_CROSSREF_FIELDS = (
    "DOI,title,subtitle,author,issued,container-title,short-container-title,event,type,"
    "update-to,updated-by"
)
_BOOKS = ("book", "monograph", "edited-book", "reference-book")
_DEPOSITS = ("posted-content", "book-chapter", "dissertation", "report")


class RefusedLookupError(BadInputError):
    """The service will not answer this query. That says nothing of what it holds."""


class _Registry(Service):
    """One request at a time, and no sooner after the last than the service allows."""

    name: str
    pause_s: float

    def __init__(self, url: str) -> None:
        email = os.environ.get(EMAIL_VARIABLE, "").strip()
        if email and not re.fullmatch(r"[!-~]+@[!-~]+", email):
            raise BadInputError(f"{EMAIL_VARIABLE} does not hold an email address.")
        headers = {"User-Agent": f"citeaudit (mailto:{email})" if email else "citeaudit"}
        super().__init__(self.name, url, MAX_RESPONSE_BYTES, headers=headers)
        self._free_at = 0.0

    def _get(self, path: str, read: Callable[[int, Json], Any], **query: str | int) -> Any:
        def attempt() -> Any:
            time.sleep(max(self._free_at - time.monotonic(), 0))
            started = time.monotonic()
            self._free_at = started + self.pause_s
            response, content = self.download("GET", path, params=query)
            self._free_at = started + self._pause_after(response)
            status = response.status_code
            if status in (408, 429) or status >= 500:
                raise busy(response)
            if status in (400, 414):
                raise RefusedLookupError(f"{self.name} refused a query (HTTP {status}).")
            with _expecting(f"HTTP {status}, and its reply is not {self.name}'s JSON"):
                return read(status, body if isinstance(body := parsed(content), dict) else {})

        return self.with_retries(attempt)

    def _pause_after(self, response: httpx.Response) -> float:
        allowed = seconds(response.headers.get("x-rate-limit-limit"))
        interval_s = seconds(response.headers.get("x-rate-limit-interval", "").removesuffix("s"))
        return min(interval_s / allowed, 60) if allowed and interval_s else self.pause_s


class Crossref(_Registry):
    name, pause_s = "Crossref", 1.0

    def works(self, dois: Sequence[str]) -> list[CitedWork]:
        """Those of these DOIs that Crossref registered. Ask alone for one that has a comma."""

        def whole_list(_: int, body: Json) -> list[CitedWork]:
            items = body["message"]["items"]
            if body["message"]["total-results"] > len(items):
                raise TransientError("its reply is partial")
            return [crossref_work(item) for item in items]

        def single(status: int, body: Json) -> list[CitedWork]:
            return [] if status == 404 else [crossref_work(body["message"])]

        if "," in dois[0]:
            return list(self._get(f"works/{quote(dois[0], safe='')}", single))
        condition = ",".join(f"doi:{doi}" for doi in dois)
        query: Json = {"filter": condition, "select": _CROSSREF_FIELDS, "rows": 2 * len(dois)}
        return list(self._get("works", whole_list, **query))

    def search(self, reference: str) -> list[CitedWork]:
        """Its best guesses, which it has even for an invented reference."""

        def hits(_: int, body: Json) -> list[CitedWork]:
            items = body["message"]["items"]
            if len(items) < min(body["message"]["total-results"], 1):
                raise TransientError("its reply is partial")
            return [crossref_work(item) for item in items if not _is_notice(item)]

        query: Json = {"query.bibliographic": reference[:MAX_QUERY_CHARACTERS]}
        return list(self._get("works", hits, **query, select=_CROSSREF_FIELDS, rows=SEARCH_ROWS))


class DataCite(_Registry):
    name, pause_s = "DataCite", 0.6  # 500 requests in five minutes

    def work(self, doi: str) -> CitedWork | None:
        def record(status: int, body: Json) -> CitedWork | None:
            return None if status == 404 else datacite_work(body["data"]["attributes"])

        work: CitedWork | None = self._get(f"dois/{quote(doi, safe='')}", record)
        return work


class Handles(_Registry):
    name, pause_s = "doi.org", 0.2  # it states no limit

    def is_registered(self, doi: str) -> bool:
        """With any agency. Only its own code for "no such handle" counts as a no."""

        def answer(_: int, body: Json) -> bool:
            return {1: True, 200: True, 100: False}[body["responseCode"]]

        return bool(self._get(f"api/handles/{quote(doi, safe='')}", answer))


def crossref_work(item: Json) -> CitedWork:
    """Its count of citations is left out, since it cannot be compared with OpenAlex's."""
    titles = [*(item.get("title") or [])[:1], *(item.get("subtitle") or [])[:1]]
    names = [
        f"{each.get('given') or ''} {each.get('family') or each.get('name') or ''}"
        for each in item.get("author") or ()
    ]
    event = item.get("event") or {}
    venues = [*(item.get("container-title") or ()), *(item.get("short-container-title") or ())]
    venues += filter(None, (event.get("name"), event.get("acronym")))
    year, *_ = ((item.get("issued") or {}).get("date-parts") or [[]])[0] or [None]
    return _work(
        item["DOI"],
        ": ".join(titles),
        names,
        year=year,
        venue=clean_text(venues[0]) if venues else None,
        other_venues=tuple(map(clean_text, venues[1:])),
        is_book=item.get("type") in _BOOKS,
        is_deposit=item.get("type") in _DEPOSITS,
        is_retracted=any(each.get("type") == "retraction" for each in item.get("updated-by") or ()),
    )


def datacite_work(attributes: Json) -> CitedWork:
    titles = [each.get("title") or "" for each in attributes.get("titles") or ()]
    names = [each.get("name") or "" for each in attributes.get("creators") or ()]
    year = attributes.get("publicationYear") or None
    return _work(attributes["doi"], "".join(titles[:1]), names, year=year, is_deposit=True)


def _work(written_doi: str, title: str, names: Sequence[str], **details: Any) -> CitedWork:
    doi = normalise_doi(written_doi) or written_doi.lower()
    authors = list(filter(None, map(clean_text, names)))
    return CitedWork(
        work_id=UNINDEXED + doi,
        doi=doi,
        title=clean_text(title),
        authors=tuple(authors[:MAX_AUTHOR_NAMES]),
        author_count=len(authors) or None,
        **details,
    )


def _is_notice(item: Json) -> bool:
    """A retraction or a correction often bears the very title of the paper that it is about."""
    updates = [each for each in item.get("update-to") or () if each.get("type") != "new_version"]
    return any(str(each.get("DOI")).lower() != item["DOI"].lower() for each in updates)


@contextmanager
def _expecting(complaint: str) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError):
        raise TransientError(complaint) from None
