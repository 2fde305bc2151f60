"""The authors, title, year and venue of a reference that is only a line of print.

Styles agree on little, so these are guesses. The whole line stays beside them, in `raw`.
"""

from itertools import pairwise
from urllib.parse import unquote

import regex

from citeaudit.core.papers.bylines import leading_byline, split_authors
from citeaudit.core.papers.document import one_line, printable, reference
from citeaudit.core.papers.records import Reference

# What a source knows of its typography rides in the text, as private-use characters.
EMPHASIS, END_EMPHASIS, BLOCK = "\ue005", "\ue006", "\ue007"
MAX_CHARACTERS = 10_000  # of one reference, that are searched for its parts

_DOI = regex.compile(r"\b10\.\d{4,9}/(?:[^\s\"{}()\[\]<>?#\ue005-\ue007]|[(<][^\s()<>]*[)>])+")
_ARXIV = regex.compile(
    r"(?i)arxiv(?:\.org/(?:abs|pdf|html)/|: ?)(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?:v\d+)?"
)
_ADDRESS = regex.compile(
    rf"(?i)[(<]?(?:\b(?:doi|url):? *)?(?:https?://[^\s\ue005-\ue007]+|{_DOI.pattern})"
)
_YEAR = r"(?:1[5-9]|20)\d\d"
_LONE_YEAR = regex.compile(rf"(?<![\d./:–-]|pp?\. )({_YEAR})(?![\d–-]|\.\d)")
_SEEN_ON = regex.compile(r"(?i)\b(?:accessed|retrieved|visited|cited)\b[^\d]{0,20}[\w ,./-]{4,20}")
_DATE = (
    rf"(?:[(\[](?:(?P<year>{_YEAR})[a-z]?(?:[,/ ][^()]{{0,20}})?"
    r"|n\. ?d\.|in press|forthcoming)[)\]]"
    rf"|(?P<year>{_YEAR})[a-z]?(?= ?[.,:;\ue007]| [\p{{Lu}}“\"‘\ue005]))"
)
_GAP = r"[\s.,:;–—\ue007-]*"
_LEADING_DATE = regex.compile(rf"{_GAP}{_DATE}")
_BEFORE_DATE = regex.compile(rf"([^“\"\ue005\ue007:?]+?)(?=[.,]? {_DATE}[.,:]? ?\S)")
_SET_OFF = regex.compile(
    r"\ue005?(?:“(?P<title>(?:[^“”]|“[^“”]*”)+)”|\"(?P<title>[^\"]+)\"|«(?P<title>[^»]+)»"
    r"|„(?P<title>[^“”]+)[“”]"
    r"|[‘`'](?P<title>.+?)[’'](?=[,.]|(?<=[,.?].) | [Ii]n\b| ?[(\ue005]|$))\ue006?"
    r"|\ue005(?P<title>[^\ue006]+)\ue006"
)
_RUNS_ON = regex.compile(r":| (?!(?:in|by|from|edited|vol|pp?)\b)\p{Ll}|\p{L}|-\p{L}")
_IN_A_VOLUME = r"[.,] (?:\ue005?[Ii]n\ue006?:? (?=[\ue005‘`])|in: )|[.,] ?\ue005"
_SENTENCE_END = regex.compile(
    r"(?<!\b(?:vs|Vs|[SMD]t|Mrs?|Dr|e\.g|i\.e|\p{Lu}\.\p{Lu}| \p{Lu}(?=\. \p{Ll})|\.\.))\.(?: |$)"
    r"|(?<=[?!]) (?=\ue005|In\b|arXiv|[^.]*\d)"
    rf"|{_IN_A_VOLUME}| \((?:\p{{Lu}}\p{{Ll}}{{2,8}}\.? )?{_YEAR}\)|\[[A-Z/]{{1,5}}\]"
    rf"|, {_YEAR}[a-z]?(?:\.|$)| [–—] (?=\ue005)|\ue007"
)
_CLAUSE_END = regex.compile(rf"{_SENTENCE_END.pattern}|, (?=[\p{{Lu}}\d]|in\b:? \p{{Lu}}|arXiv)")
_BLOCK_END = regex.compile(rf"\ue007|{_IN_A_VOLUME}|, {_YEAR}[a-z]?\. ?(?=\ue007|$)")
_SIGN_OF_A_NAME = regex.compile(r"\b\p{Lu}\b|\bet al\b|\p{Lu}\.")
_BY = regex.compile(r"(?: by | [–—-] )")
_EDITION = regex.compile(r" \((?:\d\w+ ed|[Rr]ev\. ed|Vol|No)\b[^()]*\)$| ?\[[^\[\]]*\]$")
_VENUE = regex.compile(
    rf"{_GAP}(?:\ue005?[Ii]n\ue006?:? )?"
    r"(?:\ue005(?P<venue>[^\ue006]+)|[‘`]?(?P<venue>\p{L}[^,;(’\ue007]*?)"
    r"(?=[,;(’\ue007]|',|\.? (?:\d|pp?\.|[Vv]ol)|\.?$))"
)
_SIGN_OF_VENUE = regex.compile(
    rf"^{_GAP}(?:[Ii]n\b|\ue005)|\b\d+\b"
    r"|(?i:\b(?:proc|conference|journal|transactions|advances|workshop|symposium|arxiv))"
)
_PROSE_WORD = regex.compile(r"(?<![\w-])(?!(?:and|for|the|der|des|und|für)\b)(?:a |\p{Ll}{3,}\b)")
_TRANSLATED = regex.compile(r"\[([^\[\] ]+(?: [^\[\] ]+){2,})\]")  # as PubMed marks such a title
_NEXT_PART = regex.compile(r"(?<=[.:)\ue006]) +| (?=[–—|-] |[(\ue005])|(?=—)")
_DIGITS = regex.compile(r"[,.]? ?\(?\d")
_LABEL = regex.compile(
    r"\W*(?!(?i:in|doi|url|arxiv|pmid|journal|venue|year|published)\b)"
    r"\ue005?\p{L}[\p{L}'’ ]{1,30}\ue006?:(?:\ue006| |$)"
)
_IS_A_SOURCE = regex.compile(
    r"(?i)^\W*(?:in\b:? (?-i:\P{Ll})|(?:\S+ ){0,2}(?:proc|journal|transactions|advances|arxiv))"
    r"|\b(?:conference|workshop|symposium|vol|pp|thesis|preprint)\b"
    r"|\d ?\(\d|\d[:;]\d|, \d+(?:[,.]|$)"
)


def read_printed(text: str) -> Reference:
    line = one_line(_ADDRESS.sub(" ", text[:MAX_CHARACTERS])).strip(f" {BLOCK}")
    authors, year, title, rest = _parts(line)
    source = before_remark(rest)
    years = _LONE_YEAR.findall(_SEEN_ON.sub("", source))
    years = years or _LONE_YEAR.findall(_SEEN_ON.sub("", rest))[:1]
    venue = _VENUE.match(_without_remark(source))
    title = printable(title).strip(" .,")
    title = _EDITION.sub("", whole[1] if (whole := _TRANSLATED.fullmatch(title)) else title)
    found = reference(
        title=title if any(map(str.isalpha, title)) else "",
        authors=authors,
        date=year or "".join(years[-1:]),
        venue=venue["venue"].rstrip(" .") if venue else "",
    )
    doi = next(iter(dois_in(text, with_arxiv=not found.authors)), None)
    return found.model_copy(update={"doi": doi, "raw": one_line(printable(text)) or None})


def dois_in(text: str, *, with_arxiv: bool = True) -> list[str]:
    """In order. An arXiv number stands for the DOI that arXiv gives it."""
    text = unquote(text)
    found = [(doi.start(), doi[0].rstrip(".,;:*'”")) for doi in _DOI.finditer(text)]
    if with_arxiv:
        found += [(each.start(), f"10.48550/arxiv.{each[1]}") for each in _ARXIV.finditer(text)]
    return list(dict.fromkeys(doi.lower() for _, doi in sorted(found)))


def is_remark(text: str) -> bool:
    """Whether these are a chat's own words on a work, and no part of the reference."""
    return bool(_PROSE_WORD.search(text) and not _IS_A_SOURCE.search(text))


def before_remark(text: str, *, opens_with_venue: bool = False) -> str:
    """What follows a title, up to the first label or clause that only comments on the work."""
    starts = [0, *(gap.end() for gap in _NEXT_PART.finditer(text)), len(text)]
    for start, end in pairwise(starts[opens_with_venue:]):
        before, part = text[:start].rstrip(), text[start:end]
        is_italic = regex.match(r"\ue005[^.]+\ue006", part) and not before.endswith(("–", "—", "-"))
        is_venue = is_italic or _DIGITS.match(text, end)
        is_label = _LABEL.match(part) and (EMPHASIS in part or is_remark(text[end:]))
        if (is_label and not before.endswith(",")) or (is_remark(part) and not is_venue):
            return before
    return text


def holds_only_addresses(text: str) -> bool:
    rest = _ARXIV.sub("", _ADDRESS.sub("", unquote(text)))
    return not any(map(str.isalpha, regex.sub(r"(?i)\bdoi\b", "", rest)))


def _parts(line: str) -> tuple[list[str], str, str, str]:
    """The authors, the year if it stands by them, the title, and what follows."""
    if (opening := _SET_OFF.match(line)) and not _is_byline(
        opening["title"], line[opening.end() :]
    ):
        return _title_first(opening["title"], line[opening.end() :])
    if opening:
        line = opening["title"] + line[opening.end() :]
    authors, end = _byline(line)
    if _opens_a_title(line[:end], line[end:]):
        authors, end = [], 0
    if not authors and (by := _BY.search(line)) and _byline(line[by.end() :])[0]:
        return _title_first(line[: by.start()], line[by.start() :])
    date = _LEADING_DATE.match(line, end)
    start = regex.compile(_GAP).match(line, date.end() if date else end)
    before, rest = line[: start.end() if start else 0], line[start.end() if start else 0 :]
    year = (date and date["year"]) or ""
    if (set_off := _SET_OFF.match(rest)) and not _runs_on(set_off):
        return authors, year, set_off["title"], rest[set_off.end() :]
    if before.rstrip().endswith(BLOCK):
        ending = _BLOCK_END.search(rest)
    else:
        ending = (_CLAUSE_END if before.rstrip().endswith(",") else _SENTENCE_END).search(rest)
    cut = ending.start() if ending else len(rest)
    return authors, year, rest[:cut], rest[cut:]


def _opens_a_title(names: str, rest: str) -> bool:
    """A title in capitals can begin like a list of names. Then no venue or year follows it."""
    if _SIGN_OF_A_NAME.search(names) or regex.search(r"\p{Ll}\. |^\.|[“\"‘\ue005\ue007]", rest):
        return False
    return rest.startswith(":") or not _LONE_YEAR.search(rest)


def _without_remark(rest: str) -> str:
    """Chats follow a reference with words of their own, where a venue would stand."""
    rest = regex.sub(r"(?<=\w) [–—] \p{Ll}.*", "", rest)
    return "" if _PROSE_WORD.search(rest) and not _SIGN_OF_VENUE.search(rest) else rest


def _runs_on(set_off: regex.Match[str]) -> bool:
    """Whether the quoted or emphasised words only open the title, as a species' name may."""
    is_closed = set_off["title"].endswith((",", "."))
    return not is_closed and bool(_RUNS_ON.match(set_off.string, set_off.end()))


def _byline(line: str) -> tuple[list[str], int]:
    """A date or a block marks the end of names that fit no style, such as an organisation's."""
    authors, end = leading_byline(line)
    marked = _BEFORE_DATE.match(line) or regex.match(r"([^“\"\ue005\ue007]+)(?=\ue007)", line)
    if marked and marked.end() > end + 2 and _is_mostly_names(marked[1][end:]):
        return split_authors(regex.sub(r"(?<=\p{L}\p{L})[.: ]+$", "", marked[1])), marked.end()
    is_all = not line[end:].strip(" .")  # a title in capitals, with nothing after it
    return ([], 0) if is_all and len(authors) == 1 else (authors, end)


def _is_mostly_names(text: str) -> bool:
    if regex.search(r"^[.:] |\p{L}{3}\. \p{L}|\d", text):  # a sentence has ended within it
        return False
    words = regex.findall(r"\p{L}{4,}", text)
    return 5 * len([word for word in words if word.islower()]) <= len(words)


def _is_byline(emphasised: str, rest: str) -> bool:
    """Chats put the authors in bold as often as the title."""
    authors, end = _byline(f"{emphasised} (2000). x" if _LEADING_DATE.match(rest) else emphasised)
    is_all_names = not regex.sub(rf"{_DATE}|\W", "", emphasised[end:])
    has_marks = regex.search(rf"\b\p{{Lu}}\.|et al|,|{_YEAR}", emphasised) or _SET_OFF.match(
        regex.sub(rf"^{_GAP}(?:{_DATE}{_GAP})?", "", rest)
    )
    return bool(authors and is_all_names and has_marks and not regex.match(r",? by ", rest))


def _title_first(title: str, rest: str) -> tuple[list[str], str, str, str]:
    if dated := regex.search(rf",? \(({_YEAR})\)$", title):
        title, rest = title[: dated.start()], dated[0] + rest
    year = _LONE_YEAR.search(rest)
    rest = regex.sub(rf"^{_GAP}(?:{_DATE}{_GAP})?\(?(?:by )?", "", rest)
    authors, end = leading_byline(rest)
    rest = regex.sub(rf"^{_GAP}(?:{_DATE}|{_YEAR}\))?", "", rest[end:])
    return authors, year[1] if year else "", title, rest if authors else ""
