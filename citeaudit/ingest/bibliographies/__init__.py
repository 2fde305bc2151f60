"""A file of references in any common form, read into entries. None is dropped in silence.

The readers of LaTeX and XML are slow to import, so each is imported when a file needs it.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from io import TextIOWrapper
from pathlib import Path

from citeaudit.core.errors import BadInputError
from citeaudit.core.papers.document import UnreadablePaperError, printable
from citeaudit.core.papers.printed import dois_in
from citeaudit.core.user_files import open_user_file
from citeaudit.ingest.bibliographies.entry import Entry
from citeaudit.ingest.bibliographies.records import read_json, read_table
from citeaudit.ingest.bibliographies.text import read_text

__all__ = ["Entry", "read_bibliography"]

MAX_CHARACTERS = 50_000_000

_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".enw")
_INSTEAD = "Paste its references into a text file, or export them as BibTeX or RIS."
_FORMS = "Give BibTeX, RIS, CSL-JSON, CSV, DOIs, a paper, or text with one reference to a line."
_AS_CHATS_WRITE = re.compile(r'^ *```|\A\s*\[\s*"', re.MULTILINE)  # fenced, or a list of strings
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')
_HEADER = re.compile(r'(?i)(?:.*[,;\t])?"?(?:title|doi)"?(?:[,;\t].*)?')


def read_bibliography(path: Path) -> list[Entry]:
    """The entries in the file's order, each under a key of its own."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _DOCUMENTS:
        raise BadInputError(f"{path}: references are not read from {suffix} files. {_INSTEAD}")
    try:
        entries = list(_entries(path, suffix))
    except UnreadablePaperError as error:
        raise BadInputError(f"Cannot read {path}: {error}.") from error
    if not entries:
        raise BadInputError(f"{path} holds no references. {_FORMS}")
    return _with_distinct_keys(entries)


def _entries(path: Path, suffix: str) -> Iterable[Entry]:
    """The content decides where it can, since people save anything as `.txt`."""
    if suffix in (".xml", ".nxml", ".tei"):
        from citeaudit.ingest.bibliographies.papers import read_xml_paper

        return read_xml_paper(path)
    text = _text(path)
    first_line = text.lstrip().partition("\n")[0]
    if _JSON.match(text) or (suffix in (".json", ".jsonl") and not _AS_CHATS_WRITE.search(text)):
        return read_json(path)
    if suffix in (".csv", ".tsv") or _HEADER.fullmatch(first_line.strip()):
        return read_text(text) if dois_in(first_line) else read_table(path)
    if suffix == ".tex":
        from citeaudit.ingest.bibliographies.latex import read_paper

        return read_paper(path)
    return read_text(text, is_latex=suffix in (".bib", ".bbl"))


def _text(path: Path) -> str:
    with open_user_file(path) as (stream, guard):
        lines, size = [], 0
        for line in TextIOWrapper(stream, encoding="utf-8"):
            guard.end_record()
            if (size := size + len(line)) > MAX_CHARACTERS:
                raise BadInputError(f"{path} is over the limit of {MAX_CHARACTERS:,} characters.")
            if "\0" in line:  # as in UTF-16 without a byte-order mark
                raise BadInputError(f"{path} is not UTF-8 text: it holds a NUL. Save it as UTF-8.")
            lines.append(line)
    return printable("".join(lines))


def _with_distinct_keys(entries: list[Entry]) -> list[Entry]:
    seen: Counter[str] = Counter()
    distinct = []
    for number, entry in enumerate(entries, start=1):
        key = " ".join(printable(entry.key).split()) or f"entry {number}"
        seen[key] += 1
        distinct.append(replace(entry, key=key if seen[key] == 1 else f"{key} ({seen[key]})"))
    return distinct
