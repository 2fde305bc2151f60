"""Finding the authors, titles and DOIs of known works in text."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex

from citeaudit.core.papers.markers import MENTION, NAME, TOKEN
from citeaudit.core.papers.records import Reference

NAMED_AUTHORS = 3  # no citation style names more in running text
MIN_TITLE_WORDS = 4  # shorter titles are also the ordinary names of things

_NAME = regex.compile(NAME)
_ACCENT = regex.compile(r"\p{M}")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_AND = "(?:,? (?:and|&) |, )"
_BEFORE_MARKER = regex.compile(
    rf"(?:{NAME}{_AND}){{0,5}}{NAME}(?=(?:{_AND}|(?:['’]s)? ?[(\[]? ?){TOKEN})"
)
_BEFORE_MENTION = regex.compile(rf"(?:{NAME}|\b\p{{Lu}}\.) (?:\p{{Lu}}\. )*(?={MENTION})")
_LISTED = regex.compile(rf"(?<={MENTION})(?:{_AND}| )(?={TOKEN})")
# Models also write "Smith, Jane", "Smith JA" and "Smith et al.".
_AFTER_SURNAME = regex.compile(r",.*| et al\b.*|(?: (?:\p{Lu}\.?){1,3}| Jr\.?){1,4}$")
_LEADING_SURNAME = regex.compile(rf"{NAME}(?=,? \p{{Lu}}{{1,2}}\b)")
# Surnames that, at the start of a sentence, are more often plain words.
_EVERYDAY_WORDS = frozenset(["An", "As", "At", "Do", "He", "In", "No", "On", "So", "The", "To"])


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(_WORD.findall(bare.casefold()))


def hide_names_before_markers(text: str, works: Sequence[Reference]) -> str:
    """Make "Smith and Jones [3]" one marker, where these are the work's authors."""
    if surnames := _surnames(works).intersection(fold(text).split()):
        text = _BEFORE_MARKER.sub(
            lambda names: _NAME.sub(lambda name: _hidden(name[0], surnames), names[0]), text
        )
    return _whole_names(text, works)


def hide_works(text: str, works: Sequence[Reference]) -> str:
    """Put a mention for each DOI, title and leading author of these works."""
    for work in works:
        if work.doi and work.doi in text.lower():
            doi = rf"(?:https?://(?:dx\.)?doi\.org/|doi: ?)?{regex.escape(work.doi)}"
            text = regex.sub(doi, MENTION, text, flags=regex.IGNORECASE)
        title = fold(work.title or "")
        if title.count(" ") + 1 >= MIN_TITLE_WORDS and title in fold(text):
            words = r"\W{1,4}".join(_WORD.findall(work.title or ""))
            text = regex.sub(words, MENTION, text, flags=regex.IGNORECASE)
    surnames = _surnames(works).intersection(fold(text).split())

    def hidden(name: regex.Match[str]) -> str:
        opens_sentence = name.start() == 0 or text[name.start() - 2] in ".?!"
        is_word = opens_sentence and name[0] in _EVERYDAY_WORDS
        return name[0] if is_word else _hidden(name[0], surnames)

    return hide_names_before_markers(_NAME.sub(hidden, text) if surnames else text, works)


def _hidden(name: str, surnames: set[str]) -> str:
    return name if surnames.isdisjoint(fold(name).split()) else MENTION


def _whole_names(text: str, works: Sequence[Reference]) -> str:
    """Let each mention take in its given name, and the list of authors that it belongs to."""
    if MENTION not in text:
        return text
    given = {word for work in works for name in work.authors for word in fold(name).split()}
    text = _BEFORE_MENTION.sub(
        lambda name: "" if fold(name[0]).partition(" ")[0] in given else name[0], text
    )
    return str(_LISTED.sub("", text))


def _surnames(works: Iterable[Reference]) -> set[str]:
    surnames = set()
    for work in works:
        for author in work.authors[:NAMED_AUTHORS]:
            surnames.update(fold(_AFTER_SURNAME.sub("", author).rpartition(" ")[2]).split())
        if not work.authors and (first := _LEADING_SURNAME.match(work.raw or "")):
            surnames.update(fold(first[0]).split())
    return surnames
