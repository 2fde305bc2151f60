"""How closely a written title resembles a recorded one."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from citeaudit.core.titles import folded_words, normalise_title, plain_title, title_keys

MIN_DISTINCTIVE_WORDS = 5  # shorter titles, such as "Book review", belong to many works
MIN_CLOSE_SIMILARITY = 90
MIN_LOOSE_SIMILARITY = 82
MIN_KEPT_WORDS = 3  # of a title in which one word is changed, or to which words are added

# Labels that publishers and authors add to a title. The work stays the same.
_LABEL = re.compile(
    r"^\W*(?:retracted|withdrawn|removed|brief announcement|(?:regular|research|original) "
    r"(?:article|paper)|invited (?:talk|paper)|short paper|extended abstract|poster)"
    r"(?: article)?\s*[:\]]\s*"
    r"|\s*[(\[,:–—-]\s*(?:extended abstract|abstract|(?:short|invited|full) paper|"
    r"(?:preliminary|extended|full) version|poster|retracted|withdrawn|with discussion|"
    r"(?:\d+(?:st|nd|rd|th)|second|third|fourth|fifth|revised) ed(?:ition|n)?)\W*$",
    re.IGNORECASE,
)
# Labels of a text about a work, which repeats that work's title and often its authors.
_NOTICE = re.compile(
    r"(?:^|[:(\[.]\s*)\W*(?:(?:author|publisher)s?'?s? )?(?:errat(?:um|a)|corrigend(?:um|a)|"
    r"addendum|correction|retraction(?: note| notice)?|comments?|reply|rejoinder|response|"
    r"expression of concern|(?:supplement(?:al|ary)|supporting)(?: online)? "
    r"(?:materials?|information))(?: (?:to|on|for)\b|\s*[:)\]]|\W*$)",
    re.IGNORECASE,
)
_RETRACTED = re.compile(r"\W*retracted(?: article)?\s*[:\]]", re.IGNORECASE)
_SUBTITLE_MARK = re.compile(r"[:?]|\. | [-–] |—")
_PRINTED_MARK = re.compile(r"[.,;:?!()\[\]\"“”‘*_]|``|''")
_NUMERAL = re.compile(r"\d+|\b[ivx]+\b")


class Likeness(IntEnum):
    NONE = 0
    LOOSE = 1  # words are changed, added or left out
    CLOSE = 2  # a typo, a small change to a long title, or a long title with words around it
    PART = 3  # one lacks the other's subtitle, or a printed entry holds the recorded title
    SAME = 4


@lru_cache(maxsize=1 << 16)
def likeness(written: str, recorded: str, printed: str | None = None) -> Likeness:
    """`printed` is the whole entry, where `written` is only a guess at its title."""
    if written == recorded or title_keys(written) & title_keys(recorded):
        return Likeness.SAME if title_keys(written) else Likeness.NONE
    written, recorded = bare_title(written), bare_title(recorded)
    if title_keys(written) & title_keys(recorded):
        return Likeness.SAME
    if printed and _is_printed_in(recorded, printed):
        return Likeness.PART
    if bool(_NOTICE.search(written)) != bool(_NOTICE.search(recorded)):
        return Likeness.NONE
    if _is_start_of(written, recorded) or _is_start_of(recorded, written):
        return Likeness.PART
    return _nearness(normalise_title(written), normalise_title(recorded))


def similarity(written: str, recorded: str) -> float:
    return fuzz.ratio(normalise_title(written), normalise_title(recorded))


def is_distinctive(title: str) -> bool:
    return len(normalise_title(title).split()) >= MIN_DISTINCTIVE_WORDS


def is_stamped_retracted(title: str) -> bool:
    return bool(_RETRACTED.match(title))


@lru_cache(maxsize=1 << 16)
def bare_title(title: str) -> str:
    """Without labels such as "RETRACTED:" and "(Extended Abstract)"."""
    plain = plain_title(title)
    return _LABEL.sub("", plain) or plain


def main_titles(title: str) -> list[str]:
    """The title up to each mark at which a subtitle may begin."""
    marks = _SUBTITLE_MARK.finditer(title)
    return [title[: mark.start()] for mark in marks if mark.start() and title[mark.end() :].strip()]


def printed_parts(printed: str) -> list[str]:
    """What stands between the punctuation of a printed entry."""
    return [part for part in _PRINTED_MARK.split(plain_title(printed)) if part.strip()]


def _is_start_of(short: str, long: str) -> bool:
    return any(title_keys(short) & title_keys(main) for main in main_titles(long))


def _is_printed_in(title: str, printed: str) -> bool:
    """It must begin and end at punctuation, or a title with words added would pass for it."""
    parts = ["".join(folded_words(part)) for part in printed_parts(printed)]
    edges, key = {0, *accumulate(map(len, parts))}, "".join(folded_words(title))
    text = "".join(parts)
    return bool(key) and any(text.startswith(key, at) and at + len(key) in edges for at in edges)


def _nearness(a: str, b: str) -> Likeness:
    short, long = sorted((a, b), key=len)
    numerals = [set(_NUMERAL.findall(title)) for title in (a, b)]
    if not short or (numerals[0] - numerals[1] and numerals[1] - numerals[0]):
        return Likeness.NONE  # Part I and Part II, or one task in two years
    score, ours, theirs = fuzz.ratio(a, b), short.split(), long.split()
    is_inside = f" {short} " in f" {long} "
    if score >= MIN_CLOSE_SIMILARITY or (is_inside and len(ours) > MIN_KEPT_WORDS):
        return Likeness.CLOSE
    is_edited = is_inside or Levenshtein.distance(ours, theirs) == 1
    is_kept = is_edited and len(set(ours) & set(theirs)) >= MIN_KEPT_WORDS
    return Likeness.LOOSE if is_kept or score >= MIN_LOOSE_SIMILARITY else Likeness.NONE
