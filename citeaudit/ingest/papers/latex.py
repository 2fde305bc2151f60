"""A LaTeX paper, from its main file."""

import re
from pathlib import Path

from citeaudit.core.papers.document import (
    LINK,
    Document,
    PaperTooLargeError,
    Paragraph,
    count_markers,
    reference,
)
from citeaudit.core.papers.records import Reference
from citeaudit.core.papers.sections import Outline
from citeaudit.ingest.papers.bbl import printed_items, read_item
from citeaudit.ingest.papers.bibtex import BibFile, BrokenEntryError, ToText
from citeaudit.ingest.papers.tex_citations import cited_keys
from citeaudit.ingest.papers.tex_source import Cursor, Source, read_text, without_comments
from citeaudit.ingest.papers.tex_text import HEADING, Converter

MAX_BIBLIOGRAPHY_BYTES = 200_000_000

_BEGIN = re.compile(r"\\begin\s*\{document\}")
_FRAGMENT = re.compile(r"\\documentclass(?:\[[^\]]*\])?\{(?:standalone|subfiles)\}")


def is_main_file(path: Path) -> bool:
    text = without_comments(read_text(path))
    return bool(_BEGIN.search(text)) and not _FRAGMENT.search(text)


def read_latex(main: Path) -> Document:
    source = Source(main.parent)
    latex = source.read(main)
    converter = Converter()
    body = _BEGIN.split(latex, maxsplit=1)[-1].rsplit("\\end{document}", 1)[0]
    text = converter.text(re.sub(r"\\(?:begin|end)\{document\}", "", body))
    abstract = latex.partition("\\begin{abstract}")[2].partition("\\end{abstract}")[0]
    abstract = converter.text(abstract)
    keys = {key for keys, _ in LINK.findall(f"{abstract} {text}") for key in keys.split()}
    bibliography, broken = _Bibliography(main, source, latex, converter.text).read(sorted(keys))
    # A stray $ or brace swallows text, and the user should see that it did.
    written = len(cited_keys(body))
    found = count_markers(abstract + text) + converter.skipped.total()
    converter.skipped["marker_in_other_markup"] = written - found
    converter.skipped["missing_file"] = source.missing_files
    converter.skipped["broken_entry"] = len(broken)
    return Document(
        format="latex",
        front=reference(
            title=converter.text(next(iter(_arguments_of("(?:icml)?title", latex)), "")),
            authors=_authors(latex, converter.text),
            date=" ".join(_arguments_of("acmYear|date", latex)),
            doi=" ".join(_arguments_of("acmDOI", latex)),
        ),
        abstract=abstract,
        paragraphs=_paragraphs(text),
        bibliography=bibliography,
        skipped=converter.skipped,
    )


def read_latex_references(main: Path) -> tuple[dict[str, Reference | None], set[str]]:
    """All that the paper cites or lists, wherever it does, and the keys of broken entries."""
    source = Source(main.parent)
    latex = source.read(main)
    bibliography = _Bibliography(main, source, latex, Converter().text)
    listed = [key.strip() for keys in _arguments_of("nocite", latex) for key in keys.split(",")]
    if "*" in listed:
        listed += [key for key, _ in bibliography.bib.blocks]
    typed = [key for key, _ in printed_items(latex)]
    keys = [key for key in dict.fromkeys([*typed, *cited_keys(latex), *listed]) if key != "*"]
    works, broken = bibliography.read(keys)
    return {key: works.get(key) for key in keys}, broken


def _paragraphs(text: str) -> list[Paragraph]:
    outline, paragraphs = Outline(), []
    for block in re.split(r"\n\s*\n", text):
        if heading := re.match(rf"\s*{HEADING}(\d)(.*)", block):
            outline.enter(heading[2], int(heading[1]))
        else:
            paragraphs.append(Paragraph(outline.headings, block.replace(HEADING, "")))
    return paragraphs


def _arguments_of(commands: str, latex: str) -> list[str]:
    arguments = []
    for command in re.finditer(rf"\\(?:{commands})(?=\s*[\[{{])", latex):
        cursor = Cursor(latex, command.end())
        cursor.option()
        arguments.append(cursor.argument())
    return arguments


def _authors(latex: str, to_text: ToText) -> list[str]:
    """Each author block has names on its first line and its bold ones, and affiliations else."""
    names = []
    for block in _arguments_of("author|icmlauthor", latex):
        for column in re.split(r"\\(?:and|And|AND)\b", block):
            first, *others = column.split("\\\\")
            for line in [first, *(line for line in others if re.search(r"\\(?:text)?bf", line))]:
                listed = re.sub(r"\$[^$]*\$|\\q?quad\b|(?:\\ ){2,}|~{2,}", ",", line)
                names += re.split(r",| and ", to_text(listed))
    return [name for name in names if len(name.split()) > 1 and "@" not in name]


class _Bibliography:
    """Works from `.bib` files, or else as printed."""

    def __init__(self, main: Path, source: Source, latex: str, to_text: ToText) -> None:
        self._to_text, self._printed = to_text, dict(printed_items(latex))
        for path in sorted(main.parent.glob("*.bbl"), key=lambda p: (p.stem == main.stem, p)):
            if source.find(path.name, ""):
                self._printed |= printed_items(without_comments(_contents([path])))
        names = ",".join(_arguments_of("bibliography|addbibresource", latex)).split(",")
        files = [file for name in names if name.strip() and (file := source.find(name, ".bib"))]
        self.bib = BibFile(_contents(files), lambda field: to_text(source.expand(field)))

    def read(self, keys: list[str]) -> tuple[dict[str, Reference], set[str]]:
        """The works that these keys name, and the keys of entries too broken to read."""
        works, broken = {}, set()
        for key in keys:
            try:
                if block := self.bib.block_of(key):
                    works[key] = self.bib.read(block)
            except BrokenEntryError:
                broken.add(key)
            if key not in works and key in self._printed:
                works[key] = read_item(self._printed[key], self._to_text)
        return works, broken - set(works)


def _contents(paths: list[Path]) -> str:
    if sum(path.stat().st_size for path in paths) > MAX_BIBLIOGRAPHY_BYTES:
        raise PaperTooLargeError(f"the bibliography is over {MAX_BIBLIOGRAPHY_BYTES // 10**6} MB")
    return "\n".join(map(read_text, paths))
