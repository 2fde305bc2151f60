"""Keeps what takes seconds to work out. Any of it may be deleted at any time."""

import gzip
import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from citeaudit.core.records import digest


def cached_bytes(name: str, make: Callable[[], bytes]) -> bytes:
    """From the user's cache folder. The name must change whenever the content would."""
    file = user_cache_path("citeaudit") / f"{name}.gz"
    if not (content := recall(file, name)):
        remember(file, name, content := make())
    return content


def recall(file: Path, key: str) -> bytes | None:
    with suppress(OSError, EOFError, zlib.error):  # gzip's checksum refuses a torn file
        kept_key, _, content = gzip.decompress(file.read_bytes()).partition(b"\n")
        return content if kept_key == key.encode() else None
    return None


def remember(file: Path, key: str, content: bytes) -> None:
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        partial = file.with_suffix(f".{os.getpid()}")
        partial.write_bytes(gzip.compress(f"{key}\n".encode() + content, 1))
        partial.replace(file)


def state_of_files(paths: Iterable[Path]) -> str:
    """Changes when any of these files does, or any file in these folders."""
    seen = []
    for path in (each for top in paths for each in [top, *sorted(top.rglob("*"))]):
        with suppress(OSError):
            if not path.is_dir() and path.suffix != ".pyc":
                seen.append((ascii(path), (stat := path.stat()).st_size, stat.st_ctime_ns))
    return digest(seen)
