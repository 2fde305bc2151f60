"""Whether two names can be those of one journal or conference."""

import re
from collections.abc import Sequence
from functools import lru_cache

from citeaudit.core.titles import folded_words, plain_title

MIN_SHARED_WORDS = 2 / 3  # of the shorter name
MAX_WORDS = 30  # of a name, that are compared

# Preprint servers, series, publishers and forms of work. None of them rules a venue out.
_NO_VENUE = re.compile(
    r"rxiv|\b(?:preprints?|corr|ssrn|zenodo|research square|openreview|repository|pubmed|ebooks|"
    r"lecture notes|lncs|proceedings of machine learning research|pmlr|ceur|thesis|dissertation|"
    r"tech(?:nical)? rep(?:ort)?|working paper|unpublished|unknown|n a|not \w+ed|"
    r"social science research network|press|springer|wiley|publish\w+)\b"
)
_PART_MARK = re.compile(r"[:,;()/]| [-–—] | and the | of the United ")
_FILLERS = frozenset(
    "a an and at de der for in of on the und vol volume no pp pages".split()  # noqa: SIM905
)
# Words that a short form may drop or keep.
_GENERIC = re.compile(
    r"proc(?:eedings)?|conf(?:erence)?|int(?:l|ernational)?|annu(?:al)?|meeting|symp(?:osium)?|"
    r"workshops?|j|journal|trans(?:actions)?|adv(?:ances)?|joint|chapter|ieee|acm|cvf|papers"
)
_NUMBER = re.compile(
    r"\d+(?:st|nd|rd|th)?|first|second|third|(?:twen|thir|for|fif)ty|"
    r"(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th"
)
_STEM_LETTERS = 8
_RENAMED = {"nips": "neurips"}

Words = tuple[str, ...]


def names_a_venue(venue: str | None) -> bool:
    text = " ".join(folded_words(venue or ""))
    return bool(text and _parts(venue or "")) and not _NO_VENUE.search(text)


@lru_cache(maxsize=1 << 16)
def is_same_venue(a: str, b: str) -> bool:
    """Either may be abbreviated, be an acronym, or carry a year, a volume or a publisher."""
    if a.isascii() != b.isascii() and not all(re.search("[A-Za-z]", each) for each in (a, b)):
        return True  # a name in another script cannot be compared
    if _is_named_in(a, b) or _is_named_in(b, a):
        return True
    return any(_fits(x, y) or _fits(y, x) for x in _parts(a) for y in _parts(b))


@lru_cache(maxsize=1 << 14)
def _parts(venue: str) -> list[Words]:
    """The whole name, and each piece between its punctuation."""
    texts = dict.fromkeys([venue, *_PART_MARK.split(plain_title(venue))[:MAX_WORDS]])
    return [words for words in map(_words, texts) if _specific(words)]


def _words(text: str) -> Words:
    words = (re.sub(r"(?<=[a-z]{3})\d+$", "", word) for word in folded_words(text))
    kept = (word for word in words if word not in _FILLERS and not _NUMBER.fullmatch(word))
    return tuple(_RENAMED.get(word, word) for word in kept)[:MAX_WORDS]


def _specific(words: Words) -> Words:
    named = tuple(word for word in words if not _GENERIC.fullmatch(word))
    return named or tuple(word for word in words if word in ("ieee", "acm"))


def _fits(short: Words, long: Words) -> bool:
    ours, theirs = _specific(short), _specific(long)
    if len(ours) <= 3 and any(_is_acronym(word, long) for word in ours):
        return True
    shared = _abbreviated(ours, theirs)
    if len(ours) == 1:  # "Nature" is not "Nature Physics"
        return bool(shared) and len(theirs) == 1
    return shared >= 2 and shared / len(ours) >= MIN_SHARED_WORDS


def _is_named_in(short: str, long: str) -> bool:
    """As AAAI is in "AAAI Conference on Artificial Intelligence"."""
    capitalised = " ".join(re.findall(r"\b[A-Z]\w*[A-Z]\w*", long))
    return any((word,) in map(_specific, _parts(short)) for word in _specific(_words(capitalised)))


def _abbreviated(short: Words, long: Words) -> int:
    """How many of the short name's words stand for one of the long name's, in their order."""
    count = start = 0
    for word in short:
        for at in range(start, len(long)):
            if _stands_for(word, long[at]) or _stands_for(long[at], word):
                count, start = count + 1, at + 1
                break
    return count


def _stands_for(short: str, word: str) -> bool:
    """As "mach" does for "machine", and "natl" for "national"."""
    is_contracted = len(short) > 2 and word.startswith(short[:-1]) and short[-1] == word[-1]
    return word.startswith(short[:_STEM_LETTERS]) or is_contracted


def _is_acronym(letters: str, words: Words) -> bool:
    """Spelt from the starts of the words, as NeurIPS is. It may pass over one word in three."""
    if not 2 <= len(letters) <= 10 or len(words) < 2:
        return False
    return _spells(letters, words, len(_specific(words)) // 3, is_begun=False)


def _spells(letters: str, words: Sequence[str], skips: int, *, is_begun: bool) -> bool:
    if not letters:
        return len(_specific(tuple(words))) <= skips
    if not words:
        return letters == "s"
    word, rest = words[0], words[1:]
    for size in range(1, min(len(letters) - (not is_begun), 5) + 1):
        if word.startswith(letters[:size]) and _spells(letters[size:], rest, skips, is_begun=True):
            return True
    # An index often leaves "International Conference" out of a name whose acronym has it.
    is_unwritten = not is_begun and letters[0] in "ic" and len(letters) > 2
    if is_unwritten and _spells(letters[1:], words, 0, is_begun=False):
        return True
    skips -= not _GENERIC.fullmatch(word)
    return skips >= 0 and _spells(letters, rest, skips, is_begun=is_begun)
