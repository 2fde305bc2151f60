"""Whether written names are those of a work's authors, in whatever order and form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle

from rapidfuzz import fuzz

from citeaudit.core.titles import folded_words, plain_title

MIN_NAME_SIMILARITY = 85  # Mueller and Müller
NAMES_BEFORE_ELLIPSIS = 6  # APA style then skips to the last author

_NO_NAME = re.compile(
    r"\b(?:et[. ]+al|etc|(?:and )?others|jr|sr|iii|\d+)\b\.?|^(?:unknown|anonymous|n/a|not \w+ed)$",
    re.IGNORECASE,
)
_INITIALS = re.compile(r"(?:[A-Z][.-]*){1,3}")
_PARTICLES = frozenset(["van", "von", "de", "der", "den", "del", "da", "di", "la", "le", "al"])


@dataclass(frozen=True)
class Name:
    family: str
    words: tuple[str, ...]  # all of them, with each initial by itself


@dataclass(frozen=True)
class Agreement:
    shared: int = 0  # written names that are on the record
    is_contradicted: bool = False
    has_lead: bool = False  # the family name of the record's first author is among them
    is_whole: bool = False  # each side names exactly the other's authors


@lru_cache(maxsize=1 << 16)
def name_of(written: str) -> Name | None:
    """Reads "Ann Lee", "Lee, Ann" and "Lee AB". Gives nothing for "et al."."""
    text = _NO_NAME.sub("", plain_title(written)).strip(" ,")
    before_comma, comma, _ = text.partition(",")
    words: list[str] = []
    for token in text.replace(",", " ").split():
        # In a name that is all capitals, "LI" is no pair of initials.
        is_initials = _INITIALS.fullmatch(token) and not text.isupper()
        words += re.findall("[a-z]", token.lower()) if is_initials else folded_words(token)
    leading = folded_words(before_comma) if comma else words
    long = [word for word in leading if len(word) > 1] or words
    return Name(long[-1], tuple(words)) if long else None


def names_of(written: Sequence[str]) -> list[Name]:
    return list(filter(None, map(name_of, written)))


def agreement(written: Sequence[str], recorded: Sequence[str], count: int | None) -> Agreement:
    """The record may keep only the first of its `count` authors. A list may stop early, as
    "et al." does, but one that skips an author contradicts the record."""
    if written and list(map(folded_words, written)) == list(map(folded_words, recorded)):
        return Agreement(len(written), has_lead=True, is_whole=True)
    ours, theirs = names_of(written), names_of(recorded)
    is_cut = (count or 0) > len(recorded)
    ours = ours[: len(theirs)] if is_cut else ours
    if not ours or not theirs:
        return Agreement()
    places: set[int] = set()
    shared = renamed = strangers = 0
    for name, opposite in zip(ours, cycle(theirs)):
        same = [at for at, other in enumerate(theirs) if _is_same_person(name, other)]
        if not same and _is_latin(name) != _is_latin(opposite):
            continue  # two scripts cannot be compared
        namesakes = same or [at for at, other in enumerate(theirs) if _share_family(name, other)]
        shared += bool(same)
        renamed += bool(namesakes and not same)
        strangers += not namesakes
        places.update([at for at in namesakes if at not in places][:1])
    is_abridged = places.issuperset(range(NAMES_BEFORE_ELLIPSIS))
    strangers -= is_cut and is_abridged
    skips = max(places, default=0) >= len(ours) and not is_abridged
    # One given name among several may differ, as Bill does from William.
    is_contradicted = strangers > 0 or skips or renamed > (shared > 1)
    is_whole = not is_contradicted and len(places) == len(theirs)
    return Agreement(shared, is_contradicted, 0 in places, is_whole)


def printed_agreement(printed: str, recorded: Sequence[str]) -> Agreement:
    """For an entry whose authors are not marked. It can show a work's authors, but no others."""
    words = set(folded_words(printed))
    named = [name.family in words for name in names_of(recorded)]
    return Agreement(sum(named), False, any(named[:1]), bool(named) and all(named))


def _is_same_person(a: Name, b: Name) -> bool:
    if a.words == b.words:
        return True
    if not _share_family(a, b):
        return False
    shared = {a.family, b.family}.intersection(a.words, b.words) or {a.family, b.family}
    ours, theirs = (set(name.words) - shared for name in (a, b))
    is_bare = ours <= _PARTICLES or theirs <= _PARTICLES
    return is_bare or not {word[0] for word in ours}.isdisjoint(word[0] for word in theirs)


def _share_family(a: Name, b: Name) -> bool:
    if a.family in b.words or b.family in a.words:
        return True
    short, long = sorted((a.family, b.family), key=len)
    is_joined = len(short) >= 4 and long.endswith(short)  # Le Cun and LeCun
    return is_joined or (len(short) >= 5 and fuzz.ratio(short, long) >= MIN_NAME_SIMILARITY)


def _is_latin(name: Name) -> bool:
    return all(map(str.isascii, name.words))
