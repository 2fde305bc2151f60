"""The raw store: write-once files and append-only logs, from which all else is rebuilt."""

import gzip
import os
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.records import digest

FORMAT_VERSION = 2
_BUFFER_BYTES = 1 << 18

R = TypeVar("R", bound=BaseModel)
T = TypeVar("T")
LineTest = Callable[[bytes], bool]


class Segment:
    """One writer's own file in a log, so that writers never contend or extend a torn line."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"{time.time_ns():020d}-{uuid.uuid4().hex[:8]}.jsonl"
        self._descriptor: int | None = None

    def append(self, *records: BaseModel) -> None:
        """Once this returns, the records outlive the process; after `sync`, the machine."""
        data = memoryview(b"".join(map(_line, records)))
        while data:
            if self._descriptor is None:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
                self._descriptor = os.open(self._path, flags, 0o666)
            try:
                data = data[os.write(self._descriptor, data) :]
            except OSError:
                self._abandon()
                raise

    def sync(self) -> None:
        if self._descriptor is not None:
            os.fsync(self._descriptor)

    def _abandon(self) -> None:
        """The file may now end in half a record, so whatever follows goes to a new one."""
        self._close()
        self._path = Segment(self._path.parent)._path

    def _close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.sync()
        finally:
            self._close()


class RawFolder:
    """A folder of the raw store. Names are relative paths without a suffix."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def folder(self, name: str) -> "RawFolder":
        return RawFolder(self.path / name)

    def freeze(self, name: str, records: Iterable[BaseModel]) -> None:
        """Write a file whole or not at all. What is frozen already stays as it is."""
        target = self._frozen_path(name)
        if target.exists():
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with partial.open("wb") as file:
                with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
                    packed.writelines(map(_line, records))
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def is_frozen(self, name: str) -> bool:
        return self._frozen_path(name).exists()

    def predates(self, name: str, source: Path) -> bool:
        """Whether a file was frozen before its source last changed."""
        frozen = self._frozen_path(name)
        return frozen.exists() and frozen.stat().st_mtime < source.stat().st_mtime

    def frozen(self, name: str, kind: type[R]) -> list[R]:
        """The records of a frozen file; none if there is no such file."""
        try:
            return [kind.model_validate_json(line) for line in self.frozen_lines(name)]
        except ValidationError as error:
            raise damaged(self._frozen_path(name)) from error

    def frozen_lines(self, name: str) -> Iterator[bytes]:
        path = self._frozen_path(name)
        if not path.exists():
            return
        if not path.stat().st_size:  # even a file of no records has gzip's header
            raise damaged(path)
        try:
            with gzip.open(path) as lines:
                yield from lines
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise damaged(path) from error

    def frozen_names(self) -> list[str]:
        return sorted(p.name.removesuffix(".jsonl.gz") for p in self.path.glob("*.jsonl.gz"))

    def segment(self, log: str) -> Segment:
        return Segment(self.path / log)

    def append(self, log: str, *records: BaseModel) -> None:
        with self.segment(log) as segment:
            segment.append(*records)

    def records(self, log: str, kind: type[R], only: LineTest | None = None) -> Iterator[R]:
        """A log's records, oldest segment first. `only` picks the lines that are worth parsing."""
        return self._parsed(self.segments(log), kind.model_validate_json, only)

    def rows(self, log: str) -> Iterator[dict[str, Any]]:
        """The same as plain dictionaries, which is several times quicker."""
        return self.rows_in(*self.segments(log))

    def rows_in(self, *segments: str) -> Iterator[dict[str, Any]]:
        return self._parsed(segments, orjson.loads)

    def count(self, log: str) -> int:
        return sum(1 for segment in self.segments(log) for _ in self._lines(segment))

    def first_written_at(self) -> datetime:
        """A segment's name begins with the time of its making, which no copy can change."""
        times = (int(path.name[:20]) for path in self.path.glob(f"*/{'[0-9]' * 20}-*.jsonl"))
        return datetime.fromtimestamp(min(times, default=0) / 1e9, UTC)

    def sizes(self, *ignored_logs: str) -> dict[str, int]:
        """Of each file, in bytes. Files here only ever appear or grow."""
        files = sorted(p for p in self.path.rglob("*.jsonl*") if p.parent.name not in ignored_logs)
        return {path.relative_to(self.path).as_posix(): path.stat().st_size for path in files}

    def fingerprint(self, *ignored_logs: str) -> str:
        return digest(self.sizes(*ignored_logs))

    def segments(self, log: str) -> list[str]:
        """Oldest first, named as in `sizes`."""
        return sorted(f"{log}/{path.name}" for path in (self.path / log).glob("*.jsonl"))

    def _frozen_path(self, name: str) -> Path:
        return self.path / f"{name}.jsonl.gz"

    def _lines(self, segment: str) -> Iterator[bytes]:
        with (self.path / segment).open("rb", _BUFFER_BYTES) as lines:
            for line in lines:
                if line.endswith(b"\n"):  # or it is being written, or its writer was killed
                    yield line

    def _parsed(
        self, segments: Iterable[str], parse: Callable[[bytes], T], only: LineTest | None = None
    ) -> Iterator[T]:
        for segment in segments:
            read = 0
            try:
                for line in self._lines(segment):
                    if only is None or only(line):
                        yield parse(line)
                    read += 1
            except (ValidationError, orjson.JSONDecodeError) as error:
                raise damaged(f"{self.path / segment}, line {read + 1},") from error


class RawStore(RawFolder):
    """A study's `raw/` folder."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._stamp = path / "FORMAT"
        version = self._version = self._stamp.read_text().strip() if self._stamp.exists() else ""
        if version not in ("", *map(str, range(1, FORMAT_VERSION + 1))):
            raise BadInputError(
                f"{path} has format {version}, and this citeaudit reads up to {FORMAT_VERSION}. "
                "Upgrade citeaudit."
            )

    def create(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        if self._version != str(FORMAT_VERSION):  # an older citeaudit would misread what follows
            self._stamp.write_text(f"{FORMAT_VERSION}\n")


def _line(record: BaseModel) -> bytes:
    return record.model_dump_json().encode() + b"\n"


def damaged(where: Path | str) -> CiteauditError:
    return CiteauditError(f"{where} is damaged. Restore the file from a backup.")
