"""A function's processes, which the engine asks as it would a server.

Each takes one call at a time, so the function need not be thread-safe, and one that hangs or
crashes is ended without harm to any other call.
"""

import asyncio
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import aclosing, suppress
from functools import cache
from pathlib import Path

from citeaudit.core.errors import BadInputError
from citeaudit.core.loose_json import parsed, text_at
from citeaudit.core.providers.protocols import decode
from citeaudit.core.providers.wire import Failure, Request
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.calls.endpoint import MAX_REPLY_BYTES, Exchange, RequestError
from citeaudit.ingest.functions import host

_LOADING_S = 600  # at least; a module may fetch a model when it is imported


class Processes:
    def __init__(self, model: ModelSettings) -> None:
        self._model = model
        self._started: set[Process] = set()
        self._idle: list[Process] = []

    async def send(self, request: Request, payload: bytes) -> Exchange:
        try:
            process = self._idle.pop() if self._idle else (await self.start())[0]
            assert process.stdin
            process.stdin.write(payload + b"\n")
            body = await self._line(process, self._model.timeout_s)
        except RequestError as error:
            return Exchange(error.failure, str(error), transport_error=error.failure.reason)
        self._idle.append(process)
        return Exchange(decode(request.protocol, None, body), body)

    async def start(self) -> tuple[Process, str]:
        """A process that has imported the function, and the function's version."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-u", "-B", "-P", host.__file__, self._model.model),
            stdin=PIPE,
            stdout=PIPE,
            cwd=self._model.folder,
            limit=MAX_REPLY_BYTES,
            start_new_session=True,  # Ctrl-C is for the run, which lets calls in flight land
        )
        self._started.add(process)
        greeting = parsed(await self._line(process, max(self._model.timeout_s, _LOADING_S)))
        if version := text_at(greeting, "version"):
            return process, version
        await self._end(process)
        raise RequestError(Failure("function_error", str(text_at(greeting, "error"))))

    async def aclose(self) -> None:
        async def close(process: Process) -> None:
            assert process.stdin
            process.stdin.close()
            try:
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.wait(), host.CLOSING_S)
            finally:
                await self._end(process)

        await asyncio.gather(*map(close, list(self._started)))

    async def _line(self, process: Process, timeout_s: float) -> str:
        assert process.stdout
        try:
            async with asyncio.timeout(timeout_s):
                return (await process.stdout.readuntil()).decode().strip()
        except TimeoutError:
            failure = Failure("timeout", f"it did not return within {timeout_s:g} s")
        except asyncio.LimitOverrunError:
            failure = Failure("reply_too_large", f"it returned over {MAX_REPLY_BYTES >> 20} MB")
        except asyncio.IncompleteReadError:
            code = await self._end(process)
            failure = Failure("function_error", f"its process ended with exit code {code}")
        await self._end(process)
        raise RequestError(failure)

    async def _end(self, process: Process) -> int | None:
        if process in self._started:
            self._started.remove(process)
            with suppress(ProcessLookupError):
                host.end(process.pid)
            with suppress(TimeoutError):  # a process that left the group may hold the pipes open
                await asyncio.wait_for(process.communicate(), host.CLOSING_S)
        return process.returncode


def check_function(model: ModelSettings) -> str:
    """Import it, without calling it, and return its version. A run checks more than once."""
    file = model.folder / model.function_source
    code = file.read_bytes() if file.is_file() else b""
    try:
        return _version(model.model, model.folder, code)
    except RequestError as error:
        raise BadInputError(f"{model.label}: cannot load {model.model}. {error}") from None


@cache
def _version(target: str, folder: Path, code: bytes) -> str:
    async def load() -> str:
        model = ModelSettings(name="function", provider="python", model=target).within(folder)
        async with aclosing(Processes(model)) as processes:
            return (await processes.start())[1]

    return asyncio.run(load())
