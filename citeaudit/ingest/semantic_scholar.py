"""How often, and how centrally, a paper cites each of its references, from Semantic Scholar."""

import time
from functools import partial
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from citeaudit.core.corpus import Work
from citeaudit.core.errors import StoppedEarlyError
from citeaudit.core.extras import Mention, PoolProminence
from citeaudit.core.keys import SEMANTIC_SCHOLAR_KEY, service_key
from citeaudit.core.records import now
from citeaudit.core.titles import normalise_doi
from citeaudit.ingest.fetching import Service, TransientError, busy

MAX_RESPONSE_BYTES = 32 << 20
PAGE_SIZE = 1000
MAX_REFERENCES = 9000  # the service pages no further than 9,999
_FIELDS = "contexts,isInfluential,externalIds,title"


class _Paper(BaseModel):
    title: str | None = None
    ids: dict[str, Any] | None = Field(None, alias="externalIds")


class _Edge(BaseModel):
    contexts: list[str] | None = None
    is_influential: bool | None = Field(None, alias="isInfluential")
    paper: _Paper | None = Field(None, alias="citedPaper")

    def mention(self) -> Mention:
        ids = (self.paper.ids if self.paper else None) or {}
        return Mention(
            doi=normalise_doi(str(ids.get("DOI"))),
            mag_id=str(ids["MAG"]) if ids.get("MAG") else None,
            title=self.paper.title if self.paper else None,
            context_count=None if self.contexts is None else len(self.contexts),
            is_influential=self.is_influential,
        )


class _Page(BaseModel):
    data: list[_Edge] | None
    next: int | None = None


class RefusedPaperError(Exception):
    """The service will not answer for this DOI. That says nothing of what it holds."""


class SemanticScholar(Service):
    def __init__(self, base_url: str, requests_per_second: float) -> None:
        self._interval_s = 1 / requests_per_second
        self._next_turn = 0.0
        key = service_key(SEMANTIC_SCHOLAR_KEY, base_url)
        headers = {"x-api-key": key} if key else {}
        # Redirects are not followed: httpx would carry this header to another host.
        super().__init__("Semantic Scholar", base_url, MAX_RESPONSE_BYTES, headers=headers)

    def prominence(self, focal: Work) -> PoolProminence:
        blank = PoolProminence(focal_id=focal.work_id, fetched_on=now().date(), status="no_doi")
        if not focal.doi:
            return blank
        mentions: list[Mention] = []
        offset = 0
        while page := self.with_retries(partial(self._page, focal.doi, offset)):
            mentions += [edge.mention() for edge in page.data or ()]
            if page.next is None or not offset < page.next < MAX_REFERENCES:
                status = "found" if mentions else "withheld"
                return blank.model_copy(
                    update={"status": status, "mentions": tuple(dict.fromkeys(mentions))}
                )
            offset = page.next
        return blank.model_copy(update={"status": "not_found"})

    def _page(self, doi: str, offset: int) -> _Page | None:
        """None if it has no such paper. No message quotes the body, which might echo the key."""
        time.sleep(max(0, self._next_turn - time.monotonic()))
        self._next_turn = time.monotonic() + self._interval_s
        path = f"paper/DOI:{quote(doi)}/references"
        query = {"fields": _FIELDS, "offset": offset, "limit": PAGE_SIZE}
        response, body = self.download("GET", path, params=query)
        status = response.status_code
        if response.is_success:
            try:
                return _Page.model_validate_json(body)
            except ValidationError:
                raise TransientError("its reply is not a list of references") from None
        if status == 404 and b"paper with id" in body.lower():
            return None
        if status == 400:
            raise RefusedPaperError
        if status in (401, 403):
            raise StoppedEarlyError(
                f"Semantic Scholar denied access (HTTP {status}). Check {SEMANTIC_SCHOLAR_KEY}."
            )
        if status in (408, 429) or status >= 500:
            raise busy(response)
        raise StoppedEarlyError(
            f"{self._url} is not the Semantic Scholar API (HTTP {status}). "
            "Check semantic_scholar_url."
        )
