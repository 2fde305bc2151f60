"""Entries from `.bib` and `.bbl` files, and from a LaTeX paper."""

from collections.abc import Iterator
from pathlib import Path

from citeaudit.core.papers.document import UnreadablePaperError
from citeaudit.ingest.bibliographies.entry import Entry, entry_of, unread
from citeaudit.ingest.papers.bbl import printed_items, read_item
from citeaudit.ingest.papers.bibtex import BibFile, BrokenEntryError
from citeaudit.ingest.papers.latex import read_latex_references
from citeaudit.ingest.papers.tex_source import without_comments
from citeaudit.ingest.papers.tex_text import Converter

_BROKEN = "its BibTeX has a syntax error, such as a missing comma or brace"


def read_bib(text: str) -> Iterator[Entry]:
    bib = BibFile(text, Converter().text)
    for key, block in bib.blocks:
        try:
            yield entry_of(key, bib.read(block), block)
        except Exception as error:  # pylatexenc fails in many ways on broken macros
            yield unread(key, block, _why(error))


def read_bbl(text: str) -> Iterator[Entry]:
    to_text = Converter().text
    for key, item in printed_items(without_comments(text)):
        try:
            yield entry_of(key, read_item(item, to_text), item)
        except Exception as error:
            yield unread(key, item, _why(error))


def read_paper(path: Path) -> Iterator[Entry]:
    works, broken = read_latex_references(path)
    for key, work in works.items():
        if work:
            yield entry_of(key, work)
        else:
            missing = "the paper cites it, but no .bib or .bbl beside the paper has it"
            yield unread(key, "", _BROKEN if key in broken else missing)


def _why(error: Exception) -> str:
    if isinstance(error, BrokenEntryError):
        return _BROKEN
    return str(error) if isinstance(error, UnreadablePaperError) else "its LaTeX cannot be read"
