"""The reference list of a paper in JATS, TEI or S2ORC."""

from collections.abc import Iterator
from pathlib import Path

from citeaudit.core.papers.document import Document, PaperTooLargeError, UnreadablePaperError
from citeaudit.core.user_files import open_user_file
from citeaudit.ingest.bibliographies.entry import Entry, entry_of
from citeaudit.ingest.papers.markup import MAX_BYTES
from citeaudit.ingest.papers.xml_papers import read_xml


def read_xml_paper(path: Path) -> Iterator[Entry]:
    with open_user_file(path) as (stream, _):
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise PaperTooLargeError(f"the file is over {MAX_BYTES // 10**6} MB")
    if (document := read_xml(data)) is None:
        raise UnreadablePaperError("it is neither JATS nor TEI; export BibTeX or RIS instead")
    return entries_of(document)


def entries_of(document: Document) -> Iterator[Entry]:
    for key, work in document.bibliography.items():
        parts = document.parts.get(key, {})
        for part_key, part in parts.items() if len(parts) > 1 else [(key, work)]:
            yield entry_of(part_key, part)
