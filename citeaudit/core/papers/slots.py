"""The one slot builder, for papers of every format."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice

from citeaudit.core.papers.citations import Citation, CitationFinder
from citeaudit.core.papers.document import (
    KEYS,
    Document,
    PaperTooLargeError,
    Paragraph,
    count_markers,
    one_line,
)
from citeaudit.core.papers.names import fold
from citeaudit.core.papers.prose import Vocabulary, sentences, tidy
from citeaudit.core.papers.records import CITATION, FORMULA, Paper, Reference, Slot
from citeaudit.core.papers.sections import is_back_matter, section_kind
from citeaudit.core.records import digest

MAX_PARAGRAPH_CHARACTERS = 100_000
MAX_PAPER_CHARACTERS = 5_000_000


@dataclass(frozen=True)
class _Sentence:
    text: str
    start: int
    paragraph_number: int
    paragraph: Paragraph
    citation: Citation


def build_paper(document: Document, source: str, *, merge_sentences: bool = True) -> Paper:
    _check_size(document)
    document = replace(document, bibliography=_usable(document.bibliography))
    finder = CitationFinder(document)
    mend = _mender(document)

    def read(text: str) -> tuple[str, list[Citation]]:
        text, citations = finder.find(mend(one_line(text)))
        return tidy(text), citations

    skipped = document.skipped + Counter(marker_in_abstract=count_markers(document.abstract))
    body: list[_Sentence] = []
    for number, paragraph in enumerate(_rejoined(document.paragraphs)):
        if is_back_matter(paragraph.headings):
            skipped["marker_in_back_matter"] += count_markers(paragraph.text)
            continue
        text, citations = read(paragraph.text)
        body += _sentences(Paragraph(paragraph.headings, text), number, citations)
    for sentence in body:
        skipped["marker_without_entry"] += sentence.citation.unlinked
    spans = []
    for span in _spans(body, merge_sentences):
        if any(_is_prose(body[i].text) for i in span):
            spans.append(span)
        else:
            skipped["marker_without_sentence"] += sum(body[i].citation.linked for i in span)

    front = document.front
    paper_id = digest(front.doi or [fold(front.title or ""), [s.text for s in body[:5]]])
    innermost = {heading for p in document.paragraphs for heading in p.headings[-1:]}
    headings = {heading: read(heading)[0].strip(" |.:") for heading in innermost}
    return Paper(
        paper_id=paper_id,
        title=front.title or "",
        authors=front.authors,
        venue=front.venue,
        year=front.year,
        doi=front.doi,
        abstract=read(document.abstract)[0],
        format=document.format,
        source=source,
        slots=tuple(_slot(paper_id, body, span, headings) for span in spans),
        skipped=dict(sorted((+skipped).items())),
    )


def distinct_works(works: Iterable[Reference]) -> tuple[Reference, ...]:
    """Bibliographies list some works twice."""
    seen: dict[object, Reference] = {}
    for work in works:
        described = (fold(work.title or work.raw or ""), work.year, work.authors[:1])
        seen.setdefault(work.doi or described, work)
    return tuple(seen.values())


def _check_size(document: Document) -> None:
    lengths = [len(document.abstract), *(len(p.text) for p in document.paragraphs)]
    if max(lengths) > MAX_PARAGRAPH_CHARACTERS:
        raise PaperTooLargeError(f"a paragraph has over {MAX_PARAGRAPH_CHARACTERS:,} characters")
    if sum(lengths) > MAX_PAPER_CHARACTERS:
        raise PaperTooLargeError(f"the text has over {MAX_PAPER_CHARACTERS:,} characters")


def _mender(document: Document) -> Callable[[str], str]:
    if document.format not in ("tei", "s2orc"):
        return str
    names = [name for work in document.bibliography.values() for name in work.authors]
    vocabulary = Vocabulary([*names, *(one_line(p.text) for p in document.paragraphs)])
    # Every other piece is a link's keys, which must stay as they are.
    return lambda text: "".join(
        piece if odd % 2 else vocabulary.mend(piece) for odd, piece in enumerate(KEYS.split(text))
    )


def _is_prose(text: str) -> bool:
    """Not a marker by itself, nor a table that extraction took for a paragraph."""
    text = re.sub(r"\[[A-Z]+\]", "", text)
    return len(re.findall(r"[^\W\d]{2,}", text)) > len(re.findall(r"\d*\.\d+", text))


def _usable(bibliography: dict[str, Reference]) -> dict[str, Reference]:
    return {key: work for key, work in bibliography.items() if work.title or work.raw or work.doi}


def _rejoined(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Mend paragraphs that a formula, a float or a page break cut in mid-sentence."""
    whole: list[Paragraph] = []
    for paragraph in paragraphs:
        if not (text := paragraph.text.strip()):
            continue
        if whole and whole[-1].headings == paragraph.headings and _continues(whole[-1].text, text):
            text = f"{whole.pop().text} {text}"
        whole.append(Paragraph(paragraph.headings, text))
    return whole


def _continues(previous: str, text: str) -> bool:
    if len(previous) + len(text) > MAX_PARAGRAPH_CHARACTERS:
        return False
    return text.startswith(FORMULA) or (text[0].islower() and previous[-1] not in ".?!")


def _sentences(paragraph: Paragraph, number: int, citations: list[Citation]) -> Iterator[_Sentence]:
    remaining, start = iter(citations), 0
    for text in sentences(paragraph.text):
        cited = Citation()
        for citation in islice(remaining, text.count(CITATION)):
            cited.add(citation)
        yield _Sentence(text, start, number, paragraph, cited)
        start += len(text) + 1


def _spans(body: list[_Sentence], merge: bool) -> Iterator[range]:
    """The positions of each citing sentence, or of each run of them within a paragraph."""

    def run(position: int) -> int | None:
        if not body[position].citation.works:
            return None
        return body[position].paragraph_number if merge else position

    for key, group in groupby(range(len(body)), run):
        if key is not None:
            positions = list(group)
            yield range(positions[0], positions[-1] + 1)


def _slot(paper_id: str, body: list[_Sentence], span: range, headings: dict[str, str]) -> Slot:
    first = body[span.start]
    path = first.paragraph.headings
    cited = Citation()
    for position in span:
        cited.add(body[position].citation)

    def neighbour(position: int) -> str:
        is_near = 0 <= position < len(body) and body[position].paragraph.headings[:1] == path[:1]
        return body[position].text if is_near else ""

    return Slot(
        slot_id=digest(paper_id, span.start, span.stop),
        paper_id=paper_id,
        section=section_kind(path),
        heading=headings[path[-1]] if path else "",
        sentence=" ".join(body[position].text for position in span),
        before=neighbour(span.start - 1),
        after=neighbour(span.stop),
        paragraph=first.paragraph.text,
        start=first.start,
        references=distinct_works(cited.works),
        sentence_count=len(span),
        marker_count=cited.linked,
        unlinked_marker_count=cited.unlinked,
    )
