"""Looks for a word in files, through whatever packs or encodes them."""

import base64
import gzip
import io
import re
import tempfile
import zipfile
from pathlib import Path

import duckdb
import pyarrow.parquet

from citeaudit.warehouse.publishing import quoted


def holding(word, *roots):
    """The files at or under these paths that hold the word."""
    paths = (path for root in roots for path in (root, *root.rglob("*")) if path.is_file())
    return [
        path
        for path in paths
        if any(word.encode() in layer for layer in _layers(path.name, path.read_bytes()))
    ]


def _layers(name, content):
    yield content
    match Path(name).suffix:
        case ".gz":
            yield gzip.decompress(content)
        case ".zip":
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for member in archive.namelist():
                    yield from _layers(member, archive.read(member))
        case ".parquet":
            yield str(pyarrow.parquet.read_table(io.BytesIO(content)).to_pydict()).encode()
        case ".duckdb":
            yield from _tables(content)
        case ".html":
            yield from map(base64.b64decode, re.findall(rb";base64,([\w+/=]+)", content))


def _tables(content):
    """DuckDB compresses text, so its file's bytes are not enough."""
    with tempfile.TemporaryDirectory() as folder:
        copy, dump = Path(folder, "copy.duckdb"), Path(folder, "dump")
        copy.write_bytes(content)
        with duckdb.connect(copy) as db:
            db.execute(f"export database {quoted(str(dump))}")
        yield from map(Path.read_bytes, dump.iterdir())
