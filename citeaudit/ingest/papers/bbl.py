"""A typeset LaTeX bibliography: a `.bbl` from BibTeX or Biber, or one typed into the paper."""

import re
from collections import defaultdict
from collections.abc import Iterator

import regex

from citeaudit.core.papers.bylines import given_first
from citeaudit.core.papers.document import one_line, printable, reference
from citeaudit.core.papers.printed import BLOCK, EMPHASIS, END_EMPHASIS, read_printed
from citeaudit.core.papers.records import Reference
from citeaudit.ingest.papers.bibtex import ToText, reference_of
from citeaudit.ingest.papers.tex_source import Cursor

_ITEM = re.compile(r"\\(bibitem|harvarditem|entry|bib)(?![a-zA-Z])\*?(?=\s*[\[{])")
_END = re.compile(r"\\end\s*\{(?:\w*thebibliography|biblist)\}|\\endentry")
_BIBER_NAME = re.compile(r"family=(?=\{)")
_GROUP = r"\s*(?<group>\{(?<inside>(?:\\.|[^{}\\]|(?&group))*+)\})"
_SECOND_GROUP = r"\s*(?&group)"
# Styles' own commands, and what they come to on the page. They are applied in this order.
_TYPESETTING = [
    (regex.compile(pattern, regex.DOTALL), printed)
    for pattern, printed in {
        r"\\(?:begin|end)\{(?:APACref\w+|b[a-z]+)\}|\\protect\b|\\unskip\b": "",
        rf"\\(?:natexlab|APACinsertmetastar|BibitemShut|bibAnnoteFile|urldef\\\w+|MR){_GROUP}": "",
        r"\\(?:bibfield|bibinfo)\s*\{\w+\}|\\href@noop\s*\{\}": "",
        rf"\\(?:APACref[ab]title|btxifchangecase){_GROUP}{_SECOND_GROUP}": r"{\g<inside>}",
        rf"\\APACrefYear(?:MonthDay)?{_GROUP}(?:\{{[^{{}}]*\}}){{0,2}}": r"(\g<inside>)",
        rf"\\APACjournalVolNumPages{_GROUP}": r"\\emph{\g<inside>}, ",
        rf"\\APACaddressPublisher{_GROUP}": "",
        rf"\\(?:enquote|mkbibquote|bibquote)\*?{_GROUP}": r"“\g<inside>”",
        r"\\(?:og|guillemotleft)\b\s*": "“",
        r"\\(?:fg|guillemotright)\b": "”",
        r"\\(?:harvardand|smfandname|btxand(?:long|short)|BBA|bbland|biband)\b(?:\s*\{\.?\})?": (
            " and "
        ),
        r"\\(?:BOthers|etal|btxetal(?:long|short)|bbletal|smfetal\w*)\b": " et al.",
        r"\\(?:BCB[LT]|btxandcomma)\b": ",",
        r"\\harvardyearleft\b\s*|\\BBOP\b\s*": "(",
        r"\\harvardyearright\b|\\BBCP\b": ")",
        r"\\btxauthorcolon\b": ":",
        r"\\newblock\b|\\hskip[^\\]*\\relax\b": f" {BLOCK} ",
        rf"\\(?:emph|textit|textsl|btxj?titlefont|btxjournalfont){_GROUP}": (
            rf"{EMPHASIS}{{\g<inside>}}{END_EMPHASIS}"
        ),
        r"\{\s*\\(?:em|it|sl|itshape|slshape)\b\s*"
        r"(?<inside>(?:\\.|[^{}\\]|(?<group>\{(?:\\.|[^{}\\]|(?&group))*+\}))*+)\}": (
            rf"{EMPHASIS}{{\g<inside>}}{END_EMPHASIS}"
        ),
        r"\\textsc\b|\\/": "",
        r"\\btxfnamespace(?:long|short)\b": " ",
        rf"\\(?:AX|index|abntrefinfo{_GROUP}{_SECOND_GROUP}){_SECOND_GROUP}": "",
    }.items()
]
_LABELLED = re.compile(
    r"\\(?:bibinfo\s*\{(\w+)\}|(showarticletitle|bibtitle|batitle|bbtitle|bctitle|bjtitle))"
)
_TITLES = ("showarticletitle", "bibtitle", "batitle", "bctitle", "title", "bbtitle")


def printed_items(text: str) -> Iterator[tuple[str, str]]:
    """Each entry's key and its LaTeX, which `read_item` reads."""
    starts = list(_ITEM.finditer(text))
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        item = text[start.end() : following.start() if following else None]
        cursor = Cursor(_END.split(item, maxsplit=1)[0])
        cursor.take(r"\s*")
        cursor.option()
        for _ in range(2 * (start[1] == "harvarditem")):  # its authors and its year
            cursor.argument()
        yield cursor.argument().strip(), cursor.text[cursor.position :]


def read_item(item: str, to_text: ToText) -> Reference:
    if re.search(r"\\(?:field|name)\{\w+\}", item):
        return _biber_entry(item, to_text)
    if re.match(r"\{\w+\}\s*\{\s*\w+\s*=", item):
        return _amsrefs_entry(item, to_text)
    return _printed_entry(item, to_text)


def _biber_entry(item: str, to_text: ToText) -> Reference:
    fields = {
        found[1]: Cursor(item, found.end()).argument()
        for found in re.finditer(r"\\field\{(\w+)\}", item)
    }
    if doi := re.search(r"\\verb\{doi\}\s*\\verb (\S+)", item):
        fields["doi"] = doi[1]
    authors = item.partition("\\name{author}")[2].partition("\\name{")[0]
    authors = re.sub(r"\\bibnamedelim\w\s*", " ", authors)
    fields["author"] = " and ".join(
        f"{Cursor(person).argument()}, {Cursor(person.partition('given=')[2]).argument()}"
        for person in _BIBER_NAME.split(authors)[1:]
    )
    return reference_of(fields, to_text)


def _amsrefs_entry(item: str, to_text: ToText) -> Reference:
    values = defaultdict(list)
    for found in regex.finditer(rf"(\w+)\s*={_GROUP}", item):
        values[found[1]].append(found["inside"])
    return reference_of({name: " and ".join(each) for name, each in values.items()}, to_text)


def _printed_entry(item: str, to_text: ToText) -> Reference:
    """Some styles label the parts of an entry. In the others, the print has to tell."""
    page = item
    for pattern, printed in _TYPESETTING:
        page = pattern.sub(printed, page)
    guess = read_printed(re.sub(r" (?=[,.])", "", one_line(to_text(page))))
    labelled = defaultdict(list)
    for found in _LABELLED.finditer(item):
        part = Cursor(item, found.end()).argument()
        labelled[found[1] or found[2]].append(one_line(printable(to_text(part))))

    def first(*labels: str) -> str:
        return next((labelled[label][0] for label in labels if labelled[label]), "")

    title, venue = first(*_TITLES), first("journal", "bjtitle", "booktitle")
    if not title and venue and not first("journal", "pages"):  # a whole book
        title, venue = venue, ""
    people = labelled["author"] or labelled["person"][: len(guess.authors) or None]
    is_labelled = bool(title or (venue and people))  # physics styles print no title
    found_parts = reference(
        title=title if is_labelled else guess.title or "",
        authors=map(given_first, people) if people else guess.authors,
        date=first("year") or str(guess.year),
        venue=venue if is_labelled else guess.venue or "",
        doi=f"{guess.doi} {item}".replace("\\_", "_"),
    )
    return found_parts.model_copy(update={"raw": guess.raw})
