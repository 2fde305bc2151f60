"""JATS, and the NLM tag sets before it, as publishers and PubMed Central write them."""

from collections import Counter
from collections.abc import Iterator

from citeaudit.core.papers.document import Document, Paragraph, link, one_line, reference
from citeaudit.core.papers.records import FORMULA, Reference
from citeaudit.ingest.papers.markup import Element, first, spaced_text, text_of

_FLOATS = {
    *("fig", "fig-group", "table-wrap", "table-wrap-group", "table", "array"),
    *("media", "graphic", "supplementary-material"),
}
_FORMULAS = {"disp-formula", "inline-formula", "math", "tex-math"}
_CITATIONS = "element-citation | mixed-citation | nlm-citation | citation | citation-alternatives"
_WHOLE_WORKS = {"book", "thesis", "report", "software", "data", "web", "webpage", "other"}


def read_jats(article: Element) -> Document:
    entries = {
        entry.get("id") or f"#{number}": _works(entry)
        for number, entry in enumerate(article.xpath("(back | body)//ref-list/ref"), start=1)
    }
    reader = _Reader({*entries, *(key for works in entries.values() for key in works)})
    abstracts = article.xpath("front//abstract[not(@abstract-type)]") or article.xpath(
        "front//abstract"
    )
    parts = article.xpath("body | back/app-group | floats-group")
    document = Document(
        format="jats",
        front=_front(article),
        abstract=" ".join(p.text for part in abstracts[:1] for p in reader.paragraphs(part)),
        paragraphs=[paragraph for part in parts for paragraph in reader.paragraphs(part)],
        bibliography={key: next(iter(works.values())) for key, works in entries.items()},
        skipped=reader.skipped,
        parts=entries,
    )
    for part in article.xpath("back/*[not(self::app-group)] | sub-article | response"):
        reader.skip(part, "marker_in_back_matter")
    return document


class _Reader:
    def __init__(self, keys: set[str]) -> None:
        self._keys = keys
        self.skipped: Counter[str] = Counter()

    def paragraphs(self, element: Element, headings: tuple[str, ...] = ()) -> Iterator[Paragraph]:
        for title in element.xpath("title | self::boxed-text/caption/title")[:1]:
            headings = (*headings, one_line(text_of(title, self._inline)))
        for child in element.iterchildren("{*}*"):
            if child.tag in _FLOATS or child.tag == "fn":
                self._inline(child)
            elif child.tag in _FORMULAS:
                yield Paragraph(headings, FORMULA)
            elif child.tag == "p":
                yield Paragraph(headings, text_of(child, self._inline))
                for box in child.findall("boxed-text"):
                    yield from self.paragraphs(box, headings)
            elif child.tag != "ref-list":
                yield from self.paragraphs(child, headings)

    def skip(self, element: Element, reason: str) -> None:
        self.skipped[reason] += sum(len(self._cited(xref)) for xref in element.iter("xref"))

    def _cited(self, xref: Element) -> list[str]:
        keys = xref.get("rid", "").split()
        return keys if xref.get("ref-type") == "bibr" or self._keys.intersection(keys) else []

    def _inline(self, element: Element) -> str | None:
        if element.tag == "xref":
            if (keys := self._cited(element)) or element.get("ref-type") == "bibr":
                return link(keys, text_of(element))
            return "" if element.get("ref-type") == "fn" else None
        if element.tag in _FLOATS:
            self.skip(element, "marker_in_table_or_figure")
            return " "
        if element.tag == "fn":
            self.skip(element, "marker_in_footnote")
            return ""
        if element.tag in _FORMULAS:
            return f" {FORMULA} "
        if element.tag in ("boxed-text", "label"):
            return " "
        if element.tag in ("p", "break"):
            return f" {text_of(element, self._inline)} "
        return None


def _front(article: Element) -> Reference:
    meta = "front/article-meta"
    authors = f"{meta}/contrib-group/contrib[@contrib-type='author' or not(@contrib-type)]"
    return reference(
        title=first(article, f"{meta}/title-group/article-title"),
        authors=map(_name, article.xpath(f"{authors}/*[self::name or self::string-name]")),
        date=first(article, f"{meta}/pub-date/year"),
        venue=first(article, "front/journal-meta//journal-title"),
        doi=first(article, f"{meta}/article-id[@pub-id-type='doi']"),
    )


def _works(entry: Element) -> dict[str, Reference]:
    """An entry may hold several works, or one work in two forms, of which one is tagged."""
    citations = entry.xpath(_CITATIONS) or [entry]
    if len({citation.tag for citation in citations}) > 1:
        forms = [[each for each in citations if each.tag == c.tag] for c in citations]
        titles = {first(citation, "article-title").lower() for citation in citations} - {""}
        fullest = max(forms, key=lambda form: (len(form), _tagged(form[0])))
        citations = citations if len(titles) > len(fullest) else fullest
    return {
        citation.get("id") or f"{entry.get('id')}#{number}": _reference(
            max(citation.iterchildren("{*}*"), key=_tagged, default=citation)
            if citation.tag == "citation-alternatives"
            else citation
        )
        for number, citation in enumerate(citations, start=1)
    }


def _tagged(citation: Element) -> bool:
    return bool(first(citation, "article-title", "source"))


def _reference(citation: Element) -> Reference:
    title = first(citation, "article-title", "chapter-title", "part-title", "data-title")
    source = first(citation, "source")
    kind = citation.get("publication-type") or citation.get("citation-type")
    if not title and kind in _WHOLE_WORKS and citation.find("volume") is None:
        title, source = source, ""
    people = "(. | person-group[not(@person-group-type) or @person-group-type='author'])"
    names = citation.xpath(f"{people}/*[self::name or self::string-name or self::collab]")
    raw = spaced_text(citation)
    return reference(
        title=title,
        authors=map(_name, names),
        date=first(citation, "year") or raw,
        venue=source or first(citation, "conf-name"),
        doi=" ".join([first(citation, "*[@pub-id-type='doi']"), raw, *citation.xpath(".//@*")]),
        raw=raw,
    )


def _name(name: Element) -> str:
    return f"{first(name, 'given-names')} {first(name, 'surname')}".strip() or text_of(name)
