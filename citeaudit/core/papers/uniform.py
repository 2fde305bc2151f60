"""One look for citing sentences, so that a judge can tell neither their source nor their works."""

import html
import unicodedata
from collections.abc import Sequence

import regex

from citeaudit.core.papers import markers
from citeaudit.core.papers.document import one_line, printable
from citeaudit.core.papers.names import hide_works
from citeaudit.core.papers.prose import LABELS, tidy
from citeaudit.core.papers.records import CITATION, FIGURE, FORMULA, TABLE, Reference

_PART = (
    r"(?:\b(?:Sections?|Sect?\.|Appendix|Appendices|Box|Chapter)|§+)"
    rf" ?(?:{LABELS}|[A-H](?:\.\d+)?\b)"
)
_SUPPLEMENT = r"\bS\d+ (?:Text|File|Appendix|Data(?:set)?|Video)\b|\bSupplementary [Ff]ile \d+\w?"
_EQUATION = rf"\b(?:Equations?|Eqn?s?\.?) ?(?:{LABELS}|\({LABELS}\))"
_POINTER = "|".join([regex.escape(FIGURE), regex.escape(TABLE), _PART, _SUPPLEMENT, _EQUATION])


def _rules(*rules: tuple[str, str]) -> list[tuple[regex.Pattern[str], str]]:
    return [(regex.compile(pattern), replacement) for pattern, replacement in rules]


_TYPOGRAPHY = _rules(
    (
        r"(?<=\p{L}{4}|[.,)])[⁰¹²³⁴-⁹]++(?:[,˒⁻–-][⁰¹²³⁴-⁹]+)*|<sup>[\d, –-]{1,40}</sup>",
        markers.ANY_TOKEN,
    ),
    (r"</?(?:i|b|em|strong|su[bp])>|\\(?:emph|text[a-z]{2})(?=\{)|\\(?=[%&_#])", ""),
    (r"(?<!\w)(\*{1,3}|_{1,2})(\w[^*_]{0,200})\1(?!\w)", r"\2"),
    (r"\$(?![\d ])[^$]{1,200}\$|\\\(.{1,200}?\\\)", FORMULA),
    (r"[“”„«»]|``|''", '"'),
    (r"[‘’`´]", "'"),
    (r"(?<=\S)~(?=[\\\[(])", " "),
)
_WORDING = _rules(
    # Only the author can point to the paper's own figures, tables and sections.
    (rf" ?\((?:(?:see|also|cf\.|e\.g\.|in|and)?[ ,;]{{0,2}}(?:{_POINTER})?){{1,6}}+\)", ""),
    (regex.escape(FIGURE), "the figure"),
    (regex.escape(TABLE), "the table"),
    (_SUPPLEMENT, "the supplement"),
    (_PART, "the section"),
    (_EQUATION, "the equation"),
    (regex.escape(FORMULA), "X"),
    (r"[{}•]", ""),
    (r" ?(?:—|---) ?| (?:--?|–) ", " - "),
    (r"--|[‐‑‒–−]", "-"),
    (r"(?<=\p{L})- (?!(?:and|or|to|vs|versus)\b)|(?<=\p{L}) -(?=\p{L})", "-"),
    (r"(?<!\w)'([^']{1,200})'(?!\w)", r'"\1"'),
    (r'" ?([^"]{0,300}?) ?([.,]?)"', r'"\1"\2'),
    (r" (?='s\b|n't\b)", ""),
    (r"(?<=\p{L}[,;])(?=\p{L})|(?<=\p{Ll}{2})(?=\(\p{L}{2})", " "),
    (r"\b(e\.g|i\.e)\b\.?,? ?", r"\1., "),
)


def uniform(sentence: str, references: Sequence[Reference] = ()) -> str:
    """A citing sentence, an author's or a model's, with plain typography and one kind of marker.

    Pass the works it cites, so that their authors and titles are hidden wherever they stand.
    """
    text = _apply(_TYPOGRAPHY, one_line(printable(html.unescape(sentence))))
    text = one_line(unicodedata.normalize("NFKC", text))
    if not text:
        return ""
    text = hide_works(markers.mark(text), references)
    if not markers.RUN.search(text):
        text = regex.sub(r"\([1-9]\d{0,2}(?:[,–-] ?\d{1,3})*\)", markers.ANY_TOKEN, text)
    text = markers.without_stray_brackets(markers.join_runs(text))
    text = tidy(markers.with_placeholders(markers.join_runs(_apply(_WORDING, tidy(text)))))
    text = text.strip(" ,;:").rstrip(". ")
    if CITATION not in text:  # an author's sentence always has a marker
        text = f"{text} {CITATION}".lstrip()
    text = regex.sub(r"^\p{Ll}(?=\p{Ll}*\b)|(?<=\. )t(?=he )", lambda m: m[0].upper(), text)
    return text if text.endswith(("?", "!")) else f"{text}."


def _apply(rules: list[tuple[regex.Pattern[str], str]], text: str) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text
