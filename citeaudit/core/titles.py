"""Titles as clean text, and the normal form in which two spellings of one title are equal."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from urllib.parse import unquote

MAX_TITLE_CHARACTERS = 2000  # only this much of a title is compared

# Only known tags, so that "p<0.05 and n>30" or a title about <script> stays whole.
_INLINE = "a|b|i|u|em|strong|sub|sup|inf|scp|sc|tt|span|italic|bold|underline|tex|tex-math|formula"
_BLOCK = r"p|br|div|h[1-6]|li|ul|ol|sec|title|abstract|jats:(?:p|title|sec)"
_MATH = r"math|m[ion]|mrow|mtext|msu[bp]|inline-formula|(?:mml|jats):[\w-]+"
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_BLOCK_TAG = re.compile(f"</?(?:{_BLOCK}){_ATTRIBUTES}", re.IGNORECASE)
_INLINE_TAG = re.compile(f"</?(?:{_INLINE}|{_MATH}){_ATTRIBUTES}", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#x[0-9a-f]{1,6}|\w{2,31});", re.IGNORECASE)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u202a-\u202e\ufeff\ud800-\udfff]")

_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("{}'’‘ʼ`´™®©", "")
)
_NOT_ALPHANUMERIC = re.compile(r"[^\w ]|_")
_PLAIN = re.compile(r"[\w .,:;?!(){}/'\"-]*", re.ASCII)
_ASCII_FOLDING = bytes(c if chr(c).isalnum() else ord(" ") for c in range(256)).lower()
_ARTICLES = frozenset({"a", "an", "the"})
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_PLAIN_DOI = re.compile(r"(?:https://doi\.org/)?(10\.\d{4,9}/[\w./-]++)(?<!\.)", re.ASCII)


def clean_text(text: str) -> str:
    """One line without publishers' markup, entities or control characters."""
    if _PLAIN.fullmatch(text):  # most text is, and this is quick
        return " ".join(text.split())
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if "<" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", text))
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


@lru_cache(maxsize=1 << 16)
def plain_title(title: str) -> str:
    """Clean text with LaTeX decoded too."""
    text = clean_text(title[:MAX_TITLE_CHARACTERS])
    if "\\" in text:
        text = _latex_decoder()(text)
    return text.replace("{", "").replace("}", "")


@lru_cache(maxsize=1 << 16)
def folded_words(text: str) -> tuple[str, ...]:
    """Lower-case words without Latin accents. Other scripts keep their marks."""
    if len(text) <= MAX_TITLE_CHARACTERS and _PLAIN.fullmatch(text):
        return tuple(text.encode().translate(_ASCII_FOLDING, b"'{}").decode().split())
    text = unicodedata.normalize("NFKD", plain_title(text).translate(_LETTERS)).casefold()
    text = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", text.translate(_LETTERS)))
    return tuple(_NOT_ALPHANUMERIC.sub(_mark_or_space, text).split())


@lru_cache(maxsize=1 << 16)
def normalise_title(title: str) -> str:
    words = folded_words(title)
    return " ".join(word for word in words if word not in _ARTICLES) or " ".join(words)


@lru_cache(maxsize=1 << 16)
def title_keys(title: str) -> frozenset[str]:
    """Two titles are the same when they share a key, however they are hyphenated or spaced."""
    words = folded_words(title)
    content = [word for word in words if word not in _ARTICLES and word != "and"]
    return frozenset({"".join(words), "".join(content)} - {""})


def normalise_doi(text: str | None) -> str | None:
    """The bare, lower-case DOI in a URL, a `doi:` label or a printed reference."""
    if not text:
        return None
    if plain := _PLAIN_DOI.fullmatch(text):
        return plain[1].lower()
    found = _DOI.search(re.sub(r"[\\{}]", "", unquote(text)))
    if not found:
        return None
    doi = found[0].lower().rstrip(".,;\"'")
    for opening, closing in zip("([<", ")]>", strict=True):
        if doi.endswith(closing) and doi.count(closing) > doi.count(opening):
            doi = doi[:-1]
    return doi


def _mark_or_space(character: re.Match[str]) -> str:
    return character[0] if unicodedata.category(character[0]).startswith("M") else " "


@cache
def _latex_decoder() -> Callable[[str], str]:
    from pylatexenc.latex2text import LatexNodes2Text

    decoder = LatexNodes2Text()

    def decode(text: str) -> str:
        try:
            return str(decoder.latex_to_text(re.sub(r"(?<!\\)%", r"\\%", text)))
        except Exception:  # pylatexenc fails in many ways on broken macros; the text still serves
            return text

    return decode
