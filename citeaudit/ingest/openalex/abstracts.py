"""Text that OpenAlex took for an abstract: a publisher's web page, or a note that there is none.

Such text also names the real authors, whom a selection prompt must not show.
"""

import re
from collections import defaultdict

from citeaudit.ingest.openalex.records import Json, abstract_of

_MIN_PHRASES = 2  # one alone can be what a paper is about
_MAX_PLACEHOLDER_CHARACTERS = 200
_PAGE_PHRASES = (
    *("website uses cookies", "site uses cookies", "we use cookies", "our use of cookies"),
    *("our cookie policy", "by continuing to", "accept all cookies", "manage preferences"),
    *("skip to main content", "skip to content", "previous article", "next article"),
    *("return to issue", "advertisement return", "add to favorites", "add to favourites"),
    *("download citation", "track citations", "export citation", "view pdf", "download pdf"),
    *("search for other works by", "search for more papers by", "get access", "request access"),
    *("share icon", "tools icon", "views icon", "facebook twitter", "twitter facebook"),
    *("reprints and permissions", "reprints & permissions", "request permission"),
    *("you do not have access", "sign in to", "purchase this article", "article views"),
    *("enable javascript", "javascript is disabled", "your browser", "first published:"),
)
_PLACEHOLDER = re.compile(
    r"\W*(?:abstract\W*)?(?:n/?a|none|null|first page|unknown"
    r"|not (?:available|applicable|provided))?\W*$"
    r"|.*\b(?:no abstract|abstract (?:is )?(?:not |un)(?:available|provided)"
    r"|without (?:an )?abstract"
    r"|(?:does not|doesn't) (?:have|contain) an abstract|preview (?:has been provided|is available)"
    r"|click to (?:increase|decrease) image size|in lieu of an abstract)"
)

_BY_LONGEST_WORD = defaultdict(list)
for _words in map(str.split, _PAGE_PHRASES):
    _BY_LONGEST_WORD[max(_words, key=len)].append(_words)


def abstract_fault(record: Json) -> str | None:
    if _is_plainly_sound(record.get("abstract_inverted_index")):
        return None
    if not (abstract := abstract_of(record)):
        return "no_abstract"
    return "junk_abstract" if is_junk(abstract) else None


def is_junk(abstract: str) -> bool:
    text = abstract.lower()
    if len(text) <= _MAX_PLACEHOLDER_CHARACTERS and _PLACEHOLDER.match(text):
        return True
    return sum(map(text.__contains__, _PAGE_PHRASES)) >= _MIN_PHRASES


def _is_plainly_sound(index: Json | None) -> bool:
    """Most abstracts' words show it in any order, and ordering them takes four times as long."""
    if not index or not all(index.values()):
        return False
    words = " ".join(index).lower()
    needs_cleaning = "&" in words or "<" in words or "\\" in words or not words.isprintable()
    if needs_cleaning or len(words) <= 2 * _MAX_PLACEHOLDER_CHARACTERS:
        return False
    possible = (
        all(word in words for word in phrase)
        for longest in filter(words.__contains__, _BY_LONGEST_WORD)
        for phrase in _BY_LONGEST_WORD[longest]
    )
    return sum(possible) < _MIN_PHRASES
