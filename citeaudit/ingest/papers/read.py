"""All of a study's papers, each once."""

import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.papers.document import Document, PaperTooLargeError, UnreadablePaperError
from citeaudit.core.papers.duplicates import deduplicate
from citeaudit.core.papers.records import Paper, SkippedPaper
from citeaudit.core.papers.slots import build_paper
from citeaudit.core.study.papers import PaperSettings
from citeaudit.ingest.papers.latex import is_main_file, read_latex
from citeaudit.ingest.papers.markup import MAX_BYTES
from citeaudit.ingest.papers.remote import tei_from_openalex, tei_from_pdf
from citeaudit.ingest.papers.s2orc import read_s2orc
from citeaudit.ingest.papers.tex_source import decoded
from citeaudit.ingest.papers.xml_papers import read_xml
from citeaudit.warehouse.raw import RawFolder

_SUFFIXES = (".xml", ".xml.gz", ".nxml", ".tei", ".json", ".tex", ".pdf")
Reader = Callable[[], Document | None]  # None for a file that is not a paper


class _NeedsGrobidError(UnreadablePaperError):
    reason = "needs_grobid"


def read_papers(
    study_folder: Path, settings: PaperSettings, fetched: RawFolder | None = None
) -> tuple[list[Paper], list[SkippedPaper]]:
    """The papers in order of their source, and what was skipped. `fetched` keeps remote texts."""
    readings, skipped = read_all(study_folder, settings, fetched)
    papers, duplicates = deduplicate(readings)
    return papers, sorted(skipped + duplicates, key=lambda paper: paper.source)


def read_all(
    study_folder: Path, settings: PaperSettings, fetched: RawFolder | None = None
) -> tuple[list[Paper], list[SkippedPaper]]:
    """One reading for each file or work, duplicates included."""
    store = fetched or RawFolder(study_folder / "raw" / "full_texts")
    results = [
        _attempt(source, reader, settings.merge_sentences)
        for source, reader in _readers(study_folder, settings, store)
    ]
    return (
        [result for result in results if isinstance(result, Paper)],
        [result for result in results if isinstance(result, SkippedPaper)],
    )


def _attempt(source: str, reader: Reader, merge: bool) -> Paper | SkippedPaper | None:
    skip = partial(SkippedPaper, source=source)
    try:
        if (document := reader()) is None:
            return None
        paper = build_paper(document, source, merge_sentences=merge)
    except CiteauditError:
        raise
    except UnreadablePaperError as error:
        return skip(reason=error.reason, detail=str(error))
    except Exception as error:  # a damaged file can make a parser fail in any way
        cause = f"{type(error).__name__}: {error}"[:200]
        return skip(reason="unreadable", detail=f"it is damaged or in an unknown layout ({cause})")
    if paper.slots:
        return paper
    found = (
        "no body sentence cites its bibliography" if document.bibliography else "no bibliography"
    )
    return skip(reason="no_slots", detail=found)


def _readers(
    study_folder: Path, settings: PaperSettings, store: RawFolder
) -> Iterator[tuple[str, Reader]]:
    if settings.papers:
        folder = study_folder / settings.papers
        if not folder.is_dir():
            raise BadInputError(f"'papers' must be a folder, and there is none at {folder}.")
        for path in _files(folder):
            source = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")
            yield source, partial(_read_file, path, settings.grobid_url, store)
    for work_id in settings.openalex_works:
        yield work_id, partial(_read_work, work_id, settings.openalex_content_url, store)


def _files(folder: Path) -> Iterator[Path]:
    projects: set[Path] = set()  # subfolders of LaTeX sources, whose PDFs are figures
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        paths = [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        if Path(parent) != folder and any(path.suffix.lower() == ".tex" for path in paths):
            projects.add(Path(parent))
        for path in paths:
            is_figure = path.suffix.lower() == ".pdf" and not projects.isdisjoint(path.parents)
            if path.name.lower().endswith(_SUFFIXES) and not is_figure and path.is_file():
                yield path


def _read_file(path: Path, grobid_url: str | None, store: RawFolder) -> Document | None:
    if path.stat().st_size > MAX_BYTES:
        raise PaperTooLargeError(f"the file is over {MAX_BYTES // 10**6} MB")
    match path.suffix.lower():
        case ".tex":
            return read_latex(path) if is_main_file(path) else None
        case ".json":
            return read_s2orc(json.loads(decoded(path)))
        case ".pdf":
            if not grobid_url:
                raise _NeedsGrobidError("set 'grobid_url' to read PDF files")
            return read_xml(tei_from_pdf(path.read_bytes(), grobid_url, store))
        case _:
            return read_xml(path.read_bytes())


def _read_work(work_id: str, content_url: str, store: RawFolder) -> Document:
    if document := read_xml(tei_from_openalex(work_id, content_url, store)):
        return document
    raise UnreadablePaperError("the full text is not TEI")
