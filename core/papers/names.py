"""Finding the authors, titles and DOIs of known works in text."""

import unicodedata
from collections.abc import Iterable, Sequence

import regex

from citeaudit.core.papers.markers import MENTION, NAME, TOKEN
from citeaudit.core.papers.records import Reference

NAMED_AUTHORS = 3  # no citation style names more in running text
MIN_TITLE_WORDS = 4  # shorter titles are also the ordinary names of things

_NAME = regex.compile(NAME)
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_BEFORE_MARKER = regex.compile(
    rf"(?:{NAME}(?:,? (?:and|&) |, )){{0,5}}{NAME}(?=(?:['’]s)?,? ?[(\[]? ?{TOKEN})"
)
_LISTED = regex.compile(
    rf"(?:\b\p{{Lu}}\. ){{0,3}}{MENTION}(?:(?:,? (?:and|&) |, | ){MENTION})*+"
    rf"(?:, (?={TOKEN}))?"
)
# Surnames that are more often the first word of a sentence.
_EVERYDAY_WORDS = frozenset(
    ["a", "an", "as", "at", "do", "he", "in", "no", "on", "so", "the", "to"]
)


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    bare = regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", text))
    return " ".join(_WORD.findall(bare.casefold()))


def hide_names_before_markers(text: str, works: Iterable[Reference]) -> str:
    """Make "Smith and Jones [3]" one marker, where these are the work's authors."""
    surnames = _surnames(works)
    return _BEFORE_MARKER.sub(lambda names: _hide_names(names[0], surnames), text)


def hide_works(text: str, works: Sequence[Reference]) -> str:
    """Put a mention for each DOI, title and leading author of these works."""
    for work in works:
        if work.doi and work.doi in text.lower():
            doi = rf"(?:https?://(?:dx\.)?doi\.org/|doi: ?)?{regex.escape(work.doi)}"
            text = regex.sub(doi, MENTION, text, flags=regex.IGNORECASE)
        words = _WORD.findall(work.title or "")
        if len(words) >= MIN_TITLE_WORDS and max(words, key=len).lower() in text.lower():
            text = regex.sub(r"\W{1,4}".join(words), MENTION, text, flags=regex.IGNORECASE)
    text = hide_names_before_markers(text, works)
    return _hide_names(text, _surnames(works) - _EVERYDAY_WORDS)


def _hide_names(text: str, surnames: set[str]) -> str:
    def hidden(name: regex.Match[str]) -> str:
        return name[0] if surnames.isdisjoint(fold(name[0]).split()) else MENTION

    return _LISTED.sub(MENTION, _NAME.sub(hidden, text))


def _surnames(works: Iterable[Reference]) -> set[str]:
    surnames = set()
    for work in works:
        for author in work.authors[:NAMED_AUTHORS]:
            # Models also write "Smith, Jane", "Smith JA" and "Smith et al.".
            name = regex.sub(r",.*| et al\b.*|(?: (?:\p{Lu}\.?){1,3}| Jr\.?)+$", "", author)
            surnames.update(fold(name.rpartition(" ")[2]).split())
        if not work.authors and (
            first := regex.match(rf"{NAME}(?=,? \p{{Lu}}{{1,2}}\b)", work.raw or "")
        ):
            surnames.update(fold(first[0]).split())
    return surnames
