"""The citation commands of LaTeX, natbib, biblatex, apacite and csquotes, brought to two forms.

Packages keep inventing such commands, so any with "cite" in its name is one, unless it is known
to be something else. A key that we failed to see would stay in the sentence and give the work away.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citeaudit.core.papers.document import UnreadablePaperError
from citeaudit.ingest.papers.tex_source import Cursor

_COMMAND = re.compile(r"\\([a-zA-Z]*(?:[cC]ite[a-zA-Z]*|cquote))(?![a-zA-Z@])\*?")
_NO_CITATION = re.compile(
    r"nocite\w*|\w*cite(?:style|setup|name\w*|index\w*|reset\w*|authoryear\w*|form\w*|font)"
    r"|cite(?:text|left|right|mid|punct|dash|numfont)|(?:def|bib|man)cite\w*|newcites"
    r"|(?:Declare|At|On|[Ee]x|re)\w*|mcite(?:[A-Z]|def|sub|max)\w*"
)
_IN_BRACKETS = re.compile(r"(?i)(?:paren|auto)?cites?|citep")


class _Citation(NamedTuple):
    start: int
    end: int
    keys: list[str]
    latex: str


def with_plain_citations(latex: str) -> str:
    r"""Each as `\cite[before][after]{keys}` if its notes stand in brackets, else as `\citet`."""
    parts, done = [], 0
    for citation in _citations(latex):
        parts += [latex[done : citation.start], citation.latex]
        done = citation.end
    return "".join([*parts, latex[done:]])


def cited_keys(latex: str) -> list[str]:
    """In order, and as often as each is cited."""
    return [key for citation in _citations(latex) for key in citation.keys]


def _citations(latex: str) -> Iterator[_Citation]:
    position = 0
    while command := _COMMAND.search(latex, position):
        position = command.end()
        if not _NO_CITATION.fullmatch(command[1]) and (citation := _citation(command)):
            position = citation.end
            yield citation


def _citation(command: re.Match[str]) -> _Citation | None:
    name, cursor = command[1].lower(), Cursor(command.string, command.end())
    is_multiple = name.endswith(("cites", "citetexts"))
    keys: list[str] = []
    try:
        notes = [cursor.take(r" *<[^<>]{0,200}>").strip(" <>")] if cursor.sees("<") else []
        if is_multiple:
            cursor.take(r"(?:\([^()]{0,200}\)){1,2}")
        if name.startswith(("foreign", "hyphen", "hybrid")):
            cursor.argument()  # the language
        while not keys or (is_multiple and cursor.sees("[", "{")):
            if "volcite" in name:
                cursor.option()
                cursor.argument()  # the volume
            options = [each for _ in range(2) if (each := cursor.option()) is not None]
            if not cursor.take(r"\s*(?=\{)") and not cursor.sees("{"):
                return None
            notes += [] if keys else options
            keys += re.findall(r"[^\s,{}*]+", cursor.argument()) or [""]
        quoted = ""
        if name.endswith("cquote"):
            cursor.option()
            quoted = f"``{with_plain_citations(cursor.argument())}'' "
    except UnreadablePaperError:  # a bracket that nothing closes
        return None
    keys = list(filter(None, keys))
    written = "cite" + "".join(f"[{{{note}}}]" if note else "[]" for note in notes[:2])
    plain = f"{quoted}\\{written if _IN_BRACKETS.fullmatch(name) else 'citet'}{{{','.join(keys)}}}"
    return _Citation(command.start(), cursor.position, keys, plain)
