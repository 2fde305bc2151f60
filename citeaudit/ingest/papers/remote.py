"""TEI from elsewhere: PDFs through a GROBID server, and OpenAlex's full texts.

Each text is kept in the raw store, so it is fetched and paid for once. A service that is down
stops the run: skipping would let an outage choose the study's papers.
"""

import hashlib
from datetime import datetime
from typing import Any

from pydantic import ConfigDict

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.keys import OPENALEX_KEY, key_in, service_key
from citeaudit.core.papers.document import PaperTooLargeError, UnreadablePaperError
from citeaudit.core.records import Record, now
from citeaudit.ingest.fetching import Service, TooLargeError, busy
from citeaudit.ingest.papers.markup import MAX_BYTES, unpacked
from citeaudit.warehouse.raw import RawFolder

DEADLINE_S = 300
_TRANSIENT = {408, 429, 502, 503, 504}


class FullText(Record):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    origin: str
    fetched_at: datetime
    tei: bytes


class _NoFullTextError(UnreadablePaperError):
    reason = "not_found"


def tei_from_pdf(pdf: bytes, grobid_url: str, store: RawFolder) -> bytes:
    name = f"pdf-{hashlib.sha256(pdf).hexdigest()}"
    if not store.is_frozen(name):
        status, tei = _request(
            "GROBID",
            grobid_url,
            "POST",
            "api/processFulltextDocument",
            _TRANSIENT,
            files={"input": ("paper.pdf", pdf, "application/pdf")},
            data={"includeRawCitations": "1", "consolidateHeader": "0"},
        )
        if status in (204, 400, 413, 500):
            raise UnreadablePaperError(f"GROBID could not read it (HTTP {status})")
        if status != 200 or b"<TEI" not in tei:
            raise BadInputError(f"'grobid_url' gave no TEI (HTTP {status}). Check the address.")
        _keep(store, name, "grobid", tei)
    return store.frozen(name, FullText)[0].tei


def tei_from_openalex(work_id: str, content_url: str, store: RawFolder) -> bytes:
    if not store.is_frozen(work_id):
        if not key_in(OPENALEX_KEY):
            raise BadInputError(f"'openalex_works' needs an OpenAlex key. Set {OPENALEX_KEY}.")
        key = service_key(OPENALEX_KEY, content_url)
        status, tei = _request(
            "OpenAlex",
            content_url,
            "GET",
            f"works/{work_id}.grobid-xml",
            _TRANSIENT | {500},
            headers={"Authorization": f"Bearer {key}"} if key else {},
        )
        if status in (404, 410):
            raise _NoFullTextError("OpenAlex has no full text of this work")
        if status != 200:
            raise StoppedEarlyError(
                f"OpenAlex refused {work_id} (HTTP {status}). Check {OPENALEX_KEY}."
            )
        if b"<tei" not in unpacked(tei).lower():
            raise StoppedEarlyError(
                f"OpenAlex's answer for {work_id} is not TEI. Run again later, "
                "or take it out of 'openalex_works'."
            )
        _keep(store, work_id, "openalex", tei)
    return store.frozen(work_id, FullText)[0].tei


def _keep(store: RawFolder, name: str, origin: str, tei: bytes) -> None:
    try:
        store.freeze(name, [FullText(origin=origin, fetched_at=now(), tei=tei)])
    except OSError as error:
        raise StoppedEarlyError(f"Cannot keep full texts in {store.path}: {error}") from error


def _request(
    name: str, url: str, method: str, path: str, transient: set[int], **options: Any
) -> tuple[int, bytes]:
    def attempt() -> tuple[int, bytes]:
        try:
            response, body = service.download(method, path, **options)
        except TooLargeError:
            raise PaperTooLargeError(f"the full text is over {MAX_BYTES // 10**6} MB") from None
        if response.status_code in transient:
            raise busy(response)
        return response.status_code, body

    with Service(
        name, url, MAX_BYTES, DEADLINE_S, timeout=DEADLINE_S, follow_redirects=True
    ) as service:
        return service.with_retries(attempt)
