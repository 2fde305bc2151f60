"""A checksum for each file of raw/, so that a copy can be verified after the original is gone."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from citeaudit.core.records import Record
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.raw import RawStore

LOG = "checksums"
_BLOCK_BYTES = 1 << 20


class Checksum(Record):
    """Of a file's first `size` bytes, which stay the same even if the file grows."""

    name: str
    size: int
    sha256: str


class Inventory(Record):
    added: tuple[Checksum, ...]  # of the files that are new or longer since the last inventory
    own_models: tuple[str, ...]  # their names alone, since their owner may edit them at any time


def take_inventory(outputs: Outputs) -> None:
    """No file is summed twice, so that later damage to it is never recorded as the truth."""
    store = RawStore(outputs.raw)
    earlier = inventories(store)
    known = {each.name: each.size for inventory in earlier for each in inventory.added}
    added = tuple(
        Checksum(name=name, size=size, sha256=sha256_of(store.path / name, size))
        for name, size in store.sizes(LOG).items()
        if size > known.get(name, 0)
    )
    own_models = tuple(files_in(outputs.folder, outputs.own_models.name))
    if added or (earlier and own_models != earlier[-1].own_models):
        store.append(LOG, Inventory(added=added, own_models=own_models))


def inventories(store: RawStore) -> list[Inventory]:
    return list(store.records(LOG, Inventory))


def sha256_of(path: Path, size: int) -> str:
    content = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(min(_BLOCK_BYTES, size - file.tell())):
            content.update(block)
    return content.hexdigest()


def files_in(folder: Path, name: str) -> Iterator[str]:
    """The named file, or the files of the named folder that are not hidden, as relative paths."""
    if (folder / name).is_file():
        yield name
    for path in sorted((folder / name).rglob("*")):
        inner = path.relative_to(folder / name)
        if path.is_file() and not any(part.startswith(".") for part in inner.parts):
            yield (name / inner).as_posix()
