"""What the three batch APIs have in common."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import orjson

from citeaudit.core.loose_json import parsed, text_at
from citeaudit.core.providers.wire import Failure, Request
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.calls.endpoint import Endpoint, unreadable
from citeaudit.ingest.calls.pages import entries
from citeaudit.warehouse.jobs import Job


@dataclass(frozen=True)
class Result:
    """One row's reply, as a direct call would have got it; with no status, why there is none."""

    http_status: int | None
    body: str
    reason: str | None = None


@dataclass(frozen=True)
class Ended:
    results: dict[str, Result]  # by the row's id
    refusal: Failure | None = None  # set if the provider turned the whole job down, unbilled


class InDoubtError(Exception):
    """A listed job may or may not be ours."""


class BatchApi(ABC):
    """Any method that uses the network may raise a RequestError."""

    max_rows: ClassVar[int]
    max_bytes: ClassVar[int]
    path: ClassVar[str] = "/batches"

    def __init__(self, model: ModelSettings, endpoint: Endpoint) -> None:
        self._model, self._endpoint = model, endpoint

    @abstractmethod
    def row(self, row_id: str, request: Request) -> bytes: ...

    @abstractmethod
    async def prepare(self, job_id: str, path: str, rows: list[bytes]) -> tuple[str, bytes]:
        """The path and payload that would start the job. Nothing is billed until they are sent."""

    @abstractmethod
    async def find(self, job: Job) -> str | None:
        """The provider's id for a job that may have reached it; None if it does not list it."""

    @abstractmethod
    async def poll(self, provider_id: str) -> Ended | None:
        """None while the job runs."""

    async def start(self, path: str, payload: bytes) -> str:
        return id_of(parsed(await self._endpoint.fetch(path, payload)))

    def listed(self) -> AsyncIterator[Any]:
        return entries(self._endpoint, self._model.preset.protocol, self.path, page_size=100)

    async def _lines(self, path: str) -> Iterator[Any]:
        # Not splitlines(), which also splits at characters that JSON leaves unescaped.
        lines = (await self._endpoint.fetch(path)).rstrip().split("\n")
        if lines[-1] and not isinstance(parsed(lines[-1]), dict):
            raise unreadable("a whole file of results")
        return map(parsed, lines)


def id_of(created: Any) -> str:
    if found := text_at(created, "id") or text_at(created, "name"):
        return found.removeprefix("batches/")
    raise unreadable("a job or a file")


def as_text(value: Any) -> str:
    return orjson.dumps(value).decode()


def not_run(why: str) -> Result:
    return Result(None, f"The batch job was {why} before this call was made.", f"batch_{why}")
