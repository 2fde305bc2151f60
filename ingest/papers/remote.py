"""TEI from elsewhere: PDFs through a GROBID server, and OpenAlex's full texts.

Each text is kept in the raw store, so it is fetched and paid for once. A service that is down
stops the run: skipping would let an outage choose the study's papers.
"""

import hashlib
import os
import time
from datetime import datetime
from typing import Any

import httpx
from pydantic import ConfigDict

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.papers.document import PaperTooLargeError, UnreadablePaperError
from citeaudit.core.records import Record, now
from citeaudit.ingest.papers.markup import MAX_BYTES, unpacked
from citeaudit.warehouse.raw import RawFolder

KEY_VARIABLE = "OPENALEX_API_KEY"
DEADLINE_S = 300
RETRY_WAITS_S = (1.0, 4.0, 15.0)
MAX_RETRY_AFTER_S = 60
_TRANSIENT = {408, 429, 502, 503, 504}


class FullText(Record):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    origin: str
    fetched_at: datetime
    tei: bytes


class FullTextNotFoundError(UnreadablePaperError):
    pass


def tei_from_pdf(pdf: bytes, grobid_url: str, store: RawFolder) -> bytes:
    name = f"pdf-{hashlib.sha256(pdf).hexdigest()}"
    if not store.is_frozen(name):
        status, tei = _request(
            "GROBID",
            "POST",
            f"{grobid_url.rstrip('/')}/api/processFulltextDocument",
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
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not key or not key.isascii() or not key.isprintable():
            raise BadInputError(f"'openalex_works' needs an OpenAlex key. Set {KEY_VARIABLE}.")
        status, tei = _request(
            "OpenAlex",
            "GET",
            f"{content_url.rstrip('/')}/works/{work_id}.grobid-xml",
            _TRANSIENT | {500},
            headers={"Authorization": f"Bearer {key}"},
        )
        if status in (404, 410):
            raise FullTextNotFoundError("OpenAlex has no full text of this work")
        if status != 200:
            raise StoppedEarlyError(
                f"OpenAlex refused {work_id} (HTTP {status}). Check {KEY_VARIABLE}."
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
    service: str, method: str, url: str, transient: set[int], **options: Any
) -> tuple[int, bytes]:
    for wait in (*RETRY_WAITS_S, None):
        retry_after = 0
        try:
            with httpx.stream(
                method, url, timeout=DEADLINE_S, follow_redirects=True, **options
            ) as response:
                if response.status_code not in transient:
                    return response.status_code, _body(response)
                problem = f"HTTP {response.status_code}"
                header = response.headers.get("Retry-After", "")
                retry_after = int(header) if header.isdecimal() else 0
        except httpx.InvalidURL as error:
            raise BadInputError(f"The address of {service} is not valid: {error}") from error
        except httpx.HTTPError as error:
            problem = type(error).__name__
        if retry_after > MAX_RETRY_AFTER_S:
            raise StoppedEarlyError(
                f"{service} allows no more full texts for {retry_after / 3600:.1f} hours. "
                "Run again then; those fetched are kept."
            )
        if wait is not None:
            time.sleep(max(wait, retry_after))
    raise StoppedEarlyError(f"{service} is not answering ({problem}). Run again to resume.")


def _body(response: httpx.Response) -> bytes:
    body, deadline = bytearray(), time.monotonic() + DEADLINE_S
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise PaperTooLargeError(f"the full text is over {MAX_BYTES // 10**6} MB")
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("the answer does not end")
    return bytes(body)
