"""Streaming, bounded reading of the files that users supply, gzipped or not."""

import codecs
import io
import json
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, cast

import orjson
from isal import igzip, igzip_lib

from citeaudit.core.errors import BadInputError

MAX_RECORD_BYTES = 64 << 20
MAX_RECORD_VALUES = 5_000_000  # each takes far more memory than bytes; 64 MB of works hold fewer
MAX_EXPANSION = 500  # real records shrink about tenfold
_VALUE_MARKS = b",;\t|[{"
_NOT_TEXT = {  # by how such a file begins
    b"PK\x03\x04": "is an Excel workbook or another zip file. Save it as 'CSV UTF-8'",
    b"\xd0\xcf\x11\xe0": "is an Excel workbook. Save it as 'CSV UTF-8'",
    b"PAR1\x15": "is a Parquet file. Save it as CSV or JSON Lines",
    b"\x1f\x8b": "is gzipped. Unpack it, or end its name in .gz",
}
_BLOCK_BYTES = 1 << 16
_LINES_BYTES = 1 << 20
_BROKEN_GZIP: type[Exception] = cast(Any, igzip_lib.IsalError)  # its stubs call it an instance
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


class BoundedFile(io.RawIOBase):
    """Refuses an endless record or a decompression bomb before it fills the memory."""

    def __init__(self, path: Path, stored: io.BufferedIOBase) -> None:
        self._path = path
        self._stored = stored
        self._file = igzip.IGzipFile(fileobj=stored) if path.suffix.lower() == ".gz" else stored
        self._position = 0
        self._record_start = 0
        self._record_values = 0

    def end_record(self) -> None:
        self._record_start, self._record_values = self._position, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(buffer)
        self._position += size
        if self._position - self._record_start > MAX_RECORD_BYTES:
            size_mb = MAX_RECORD_BYTES >> 20
            raise BadInputError(f"{self._path} is malformed, or has a record of over {size_mb} MB.")
        if self._position - self._record_start > _LINES_BYTES + 2 * _BLOCK_BYTES:  # it is slow
            self._record_values += size - len(bytes(buffer[:size]).translate(None, _VALUE_MARKS))
        if self._record_values > MAX_RECORD_VALUES:
            raise BadInputError(f"{self._path} has a record of over {MAX_RECORD_VALUES:,} values.")
        if self._position > max(MAX_RECORD_BYTES // 16, self._stored.tell() * MAX_EXPANSION):
            raise BadInputError(f"{self._path} unpacks to over {MAX_EXPANSION} times its size.")
        return size


@contextmanager
def open_user_file(path: Path) -> Iterator[tuple["io.BufferedReader[Any]", BoundedFile]]:
    """The bytes after any byte-order mark, and the guard to tell where each record ends."""
    try:
        with path.open("rb") as stored:
            guard = BoundedFile(path, stored)
            stream = io.BufferedReader(guard, _BLOCK_BYTES)
            for start, what in _NOT_TEXT.items():
                if stream.peek().startswith(start):
                    raise BadInputError(f"{path} {what}.")
            if stream.peek().startswith(codecs.BOM_UTF8):
                stream.read(len(codecs.BOM_UTF8))
            yield stream, guard
    except UnicodeDecodeError as error:
        raise BadInputError(
            f"{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as 'CSV UTF-8')."
        ) from error
    except (OSError, EOFError, _BROKEN_GZIP) as error:
        reason = getattr(error, "strerror", None) or error
        raise BadInputError(f"Cannot read {path}: {reason}.") from error


def check_expansion(path: Path) -> None:
    """Refuse a decompression bomb that a reader with no such guard is about to open."""
    with open_user_file(path) as (stream, guard):
        while stream.read(_BLOCK_BYTES):
            guard.end_record()


def holds_json(path: Path) -> bool:
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    if suffixes & {".csv", ".tsv"}:
        return False
    with open_user_file(path) as (stream, _):
        start = stream.peek().lstrip()
    return start.startswith((b"{", b"[")) or bool(start and suffixes & {".json", ".jsonl"})


def json_records(path: Path) -> Iterator[dict[str, Any]]:
    """The objects in JSON Lines, a JSON array or API pages (whose `results` are the records)."""
    return (record for block in json_blocks(path) for _, record in block.records())


class JsonBlock(NamedTuple):
    """Whole lines of a file, not yet parsed, so that another process can do that."""

    path: Path
    first_line: int
    text: bytes

    def records(self, only: Container[int] | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each with the number of its line, or of its item in an array."""
        for number, line in enumerate(self.text.split(b"\n"), self.first_line):
            if (only is None or number in only) and line and not line.isspace():
                try:
                    value = orjson.loads(line)
                except orjson.JSONDecodeError as error:
                    message = f"{self.path}, line {number}, is not JSON: {error.msg}."
                    raise BadInputError(message) from error
                results = value.get("results") if isinstance(value, dict) else None
                for record in results if isinstance(results, list) else [value]:
                    if not isinstance(record, dict):
                        raise BadInputError(
                            f"{self.path} holds a JSON value that is not an object."
                        )
                    yield number, record


def json_blocks(path: Path) -> Iterator[JsonBlock]:
    with open_user_file(path) as (stream, guard):
        start = stream.peek().lstrip()
        codecs.utf_8_decode(start)  # names the cause when this is UTF-16 or no text at all
        first_line, newline, _ = start.partition(b"\n")
        if start.startswith(b"[") or (newline and not first_line.rstrip().endswith(b"}")):
            texts = _document_as_lines(path, stream, guard)
        else:
            texts = iter(lambda: stream.read(_LINES_BYTES) + stream.readline(), b"")
        number = 1
        for text in texts:
            guard.end_record()
            yield JsonBlock(path, number, text)
            number += text.count(b"\n")


def _document_as_lines(
    path: Path, stream: io.BufferedReader, guard: BoundedFile
) -> Iterator[bytes]:
    lines = bytearray()
    for text in _parse_document(path, stream):
        guard.end_record()
        lines += text.encode().translate(None, b"\r\n") + b"\n"  # no JSON string holds either
        if len(lines) > _LINES_BYTES:
            yield bytes(lines)
            lines.clear()
    yield bytes(lines)


def _parse_document(path: Path, stream: io.BufferedReader) -> Iterator[str]:
    """The text of the items of an array, or objects indented over many lines, one at a time."""
    source, decoder = io.TextIOWrapper(stream, encoding="utf-8"), json.JSONDecoder()
    text, position, open_arrays = "", 0, 0
    while True:
        if gap := _BETWEEN_RECORDS.match(text, position):
            position, open_arrays = gap.end(), open_arrays + gap[0].count("[") - gap[0].count("]")
        try:
            _, end = decoder.raw_decode(text, position)
            orjson.loads(item := text[position:end])  # as strict as a line: no NaN, no broken text
        except RecursionError as error:
            raise BadInputError(f"{path} is nested too deeply.") from error
        except ValueError as error:
            rest = text[position:]
            if more := source.read(max(len(rest), _BLOCK_BYTES)):
                text, position = rest + more, 0
            elif rest or open_arrays:
                raise BadInputError(
                    f"{path} is not JSON, or is cut short: {rest[:60]!r}"
                ) from error
            else:
                return
        else:
            position = end
            yield item
