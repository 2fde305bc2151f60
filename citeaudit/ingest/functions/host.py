"""The process that imports a user's function and calls it, one line of JSON at a time.

It imports the standard library alone, so that it starts quickly and leaves the function its choice.
"""

import asyncio
import dataclasses
import hashlib
import importlib
import importlib.util
import inspect
import json
import os
import queue
import re
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO
from urllib.parse import quote

CLOSING_S = 2  # for the function's own clean-up

_LONGEST_MESSAGE = 1000  # characters
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_\d+)?$", re.IGNORECASE)
_SHORTEST_IN_ERRORS, _SHORTEST_IN_ANSWERS = 6, 12  # an answer that holds a plain word stays whole
_CREDENTIAL = re.compile(
    r"(?<=://)[^\s/@]+(?=@)|\b(?:sk-|xai-|pplx-|hf_|AIza|Bearer )[\w.~+/=-]{12,}"
    r"|(?:key|token|secret|password|signature)['\"]?(?:=|: ?['\"])[^\s&,]{6,}",
    re.IGNORECASE,
)


class Request(dict[str, Any]):
    """Its fields can be read as `request.count` or as `request["count"]`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no '{name}' here, only {', '.join(self)}")
        return self[name]


def end(process_id: int) -> None:
    """Kill a host, with the processes that its function started."""
    if sys.platform == "win32":
        os.kill(process_id, signal.SIGTERM)
    else:
        os.killpg(process_id, signal.SIGKILL)


def main(target: str) -> None:
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the function prints is shown, and is no part of its answer
    lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, lines), daemon=True).start()

    def send(**message: str) -> None:
        outgoing.write(json.dumps(message).encode() + b"\n")
        outgoing.flush()

    try:
        function, version = _load(target)
    except BaseException as error:
        send(error=_described(error))
        return
    send(version=version)
    loop = asyncio.new_event_loop()  # one for all calls, since a client is bound to its first
    for line in iter(lines.get, None):
        try:
            value = function(_request(line))
            value = loop.run_until_complete(value) if inspect.isawaitable(value) else value
            text = _hidden(_text(value), _SHORTEST_IN_ANSWERS)
        except BaseException as error:
            send(error=_described(error))
        else:
            send(text=text, version=version)


def _listen(incoming: BinaryIO, lines: "queue.SimpleQueue[bytes | None]") -> None:
    """The pipe closes when the run ends or is killed, and then so does a function that hangs."""
    for line in incoming:
        lines.put(line)
    lines.put(None)
    time.sleep(CLOSING_S)
    end(os.getpid())


def _load(target: str) -> tuple[Callable[[Request], Any], str]:
    """The function, and a version that changes with the text of its module."""
    source, _, name = target.rpartition(":")
    sys.argv[:] = [source]
    sys.path.insert(0, str(Path.cwd()))
    module = _module_at(Path(source)) if source.endswith(".py") else importlib.import_module(source)
    function: Any = module
    for part in name.split("."):
        function = getattr(function, part)
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    code = Path(module.__file__).read_bytes().replace(b"\r", b"") if module.__file__ else b""
    stated = getattr(module, "__version__", "")
    label = f"{Path(source).name}:{name} {stated}".strip()
    return function, f"{label}@{hashlib.sha256(code).hexdigest()[:12]}"


def _module_at(path: Path) -> ModuleType:
    path = path.absolute()
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if spec is None or spec.loader is None or not path.is_file():
        raise FileNotFoundError(f"there is no file at {path}")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def _request(line: bytes) -> Request:
    request = Request(json.loads(line))
    if request["candidates"]:
        request["candidates"] = list(map(Request, request["candidates"]))
    return request


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, set | frozenset | bytes | int | float):
        raise TypeError(f"it returned {type(value).__name__}, and must return text or a list")
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    """NumPy's values, generators, dataclasses and pydantic's models."""
    for method in ("tolist", "model_dump", "isoformat"):
        if hasattr(value, method):
            return getattr(value, method)()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not hasattr(value, "columns"):
        return list(value)
    raise TypeError(f"it returned a {type(value).__name__}, which cannot be written as JSON")


def _described(error: BaseException) -> str:
    """With the last line of the user's own code that it passed through, and no credential."""
    frames = traceback.extract_tb(error.__traceback__)
    called = [frame for frame in frames if frame.filename != __file__ and frame.line]
    own = [
        frame
        for frame in called
        if Path(frame.filename).is_relative_to(Path.cwd()) and "site-packages" not in frame.filename
    ]
    places = [f" ({Path(frame.filename).name}, line {frame.lineno})" for frame in own or called]
    message = _CREDENTIAL.sub("[key]", _hidden(str(error), _SHORTEST_IN_ERRORS)[:_LONGEST_MESSAGE])
    return " ".join(f"{type(error).__name__}: {message}".strip(": ").split()) + "".join(places[-1:])


def _hidden(text: str, shortest: int) -> str:
    """The environment is read each time, since the function may load keys into it."""
    for name in filter(_SECRET_NAME.search, list(os.environ)):
        if len(secret := os.environ[name].strip()) >= shortest:
            for form in (secret, quote(os.fsencode(secret), safe=""), json.dumps(secret)[1:-1]):
                text = text.replace(form, "[key]")
    return text


if __name__ == "__main__":
    main(sys.argv[1])
