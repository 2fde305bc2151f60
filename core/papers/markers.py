"""Citation markers in running text: finding them, and reducing each run to one placeholder.

While text is worked on, a marker is one private-use character, its token. Author names that
stand for a work are the token `MENTION`.
"""

from collections.abc import Callable

import regex

from citeaudit.core.papers.records import CITATION

FIRST_TOKEN = 0xF0000
MENTION = "\ue003"
TOKEN = f"[{MENTION}\U000f0000-\U0010ffff]"
RUN = regex.compile(f"{TOKEN}+")

_PARTICLE = r"(?:[Vv][ao]n|[Dd](?:e[lnr]?|[aiu]|os)|[Ll][ae]|ter|[Ee]l)"
NAME = (
    rf"(?<![\w'’])(?:{_PARTICLE} ){{0,2}}(?:[OoDd]['’])?"
    r"\p{Lu}[\p{L}\p{M}]{1,30}+(?:[-‐]\p{Lu}[\p{L}\p{M}]{1,30}+){0,2}"
)
_OTHERS = r",? (?:et\.? ?al\b\.?|and (?:his |her |their )?(?:colleagues|co-? ?workers))"
_AUTHORS = rf"{NAME}(?:{_OTHERS}| (?:and|&) {NAME})?"
_AUTHOR_LIST = rf"(?<=[(\[;] ?){NAME}(?:,? {NAME}){{1,5}}(?:{_OTHERS}|,? (?:and|&) {NAME})?"
_YEAR = r"(?:(?:1[6-9]|20)\d\d[a-z]?\b|in press|n\.d\.|forthcoming)"
_YEARS = rf"{_YEAR}(?: ?[,;] ?(?:{_YEAR}|[a-f]\b)){{0,9}}"
_LOCATOR = r"(?:,? ?(?:pp?\.|pages?|[Cc]h(?:ap)?\.|[Cc]hapter) ?|: ?)\d+(?:[-–]\d+)?"
_NOT_A_DATE = (
    "(?!(?:January|February|March|April|May|June|July|August|September|October|November|December"
    "|Spring|Summer|Autumn|Fall|Winter|In|Since|From|Until|By),? \\d)"
)
_CLOSES = rf"(?:{_LOCATOR})?(?= ?[;)\]]|,[^()]{{0,200}}\))"
_MARKERS = [
    r"\\[a-zA-Z]{0,9}[cC]ite[a-zA-Z]{0,9}\*?(?:\[[^\]]{0,99}\]){0,2}\{[^{}]{0,999}\}",
    r"\[[^\[\]]{1,200}\]\(https?://[^ )]{1,999}\)",  # web search answers cite with Markdown links
    r"【[^【】]{1,99}】",
    r"[\[<{](?i:citations?|cite|cit|refs?|references?)(?:[ _.:#-]{0,2}\d[\d ,–-]{0,30})?[\]>}]",
    r"\[(?:[@^][^\[\]]{1,200}|(?:[A-Za-z]{1,20}[+_:]?\d{1,4}[a-zA-Z]{0,20}(?:[,;] ?)?){1,9})\]"
    r"(?<!\[\p{Lu}\p{Ll}?\d\+?\])",  # keys such as [smith2020], but not the concentration [O2]
    rf"{_AUTHORS}(?:['’]s?)? ?[(\[] ?{_YEARS}(?:{_LOCATOR})? ?[)\]]",
    rf"{_NOT_A_DATE}(?:{_AUTHOR_LIST}|{_AUTHORS}) ?, ?{_YEARS}{_CLOSES}",
    rf"{_NOT_A_DATE}(?=\p{{L}}\p{{Ll}}+\b){_AUTHORS} {_YEARS}{_CLOSES}",
    rf"{NAME}{_OTHERS}[ ,]{{0,4}}{_YEARS}",
]
_MARKER = regex.compile("|".join(_MARKERS))
_NUMBERED = regex.compile(
    rf"\[ ?[1-9]\d{{0,2}}(?: ?(?:[,;–—−]|--?) ?[1-9]\d{{0,2}}){{0,99}}(?:{_LOCATOR})? ?\]"
)
_GROUP = regex.compile(rf"(?:{NAME}|{MENTION}){_OTHERS}|\bet al\b\.?")

_TIDYING = [
    (regex.compile(pattern.replace("@", TOKEN)), replacement)
    for pattern, replacement in [
        (rf"(@){_LOCATOR}(?= ?[;)\]])", r"\1"),
        (r"(?<=@)['’]s?(?= ?[(\[]?@)", ""),
        (r"[(\[][ ,;]{0,4}(@++)[ ,;]{0,4}[)\]]", r" \1"),
        (r"(?<=@)(?: {0,3}(?:[;–—−-][ ,;–-]{0,3})?|,)(?=@)", ""),
        # In "Following A, B propose", the comma belongs to the sentence.
        (r"(?<=@) ?, {1,2}(?=@++(?: ?[^\w ]| and |$))", ""),
        (r"(?<=\( ?@{1,99}[ ,;]{0,3})\((?=@)", ""),  # GROBID reopens the bracket for a second year
    ]
]
_AFTER_PUNCTUATION = regex.compile(rf"(?<=[\w)]{{2}})(?:([.,;])({TOKEN}++)|(\.) +({TOKEN}++)\.?$)")
_SQUARE_ASIDE = regex.compile(rf"\[([^\[\]]{{0,200}}{TOKEN}[^\[\]]{{0,200}})\]")


def mark(text: str, token: Callable[[], str], *, numbered: bool = True) -> str:
    """Put tokens for the markers that are written out. `numbered` reads [1, 5] as one of them."""
    text = _MARKER.sub(lambda _: token(), text)
    if numbered:
        text = _NUMBERED.sub(lambda _: token(), text)
    return _GROUP.sub(MENTION, text)


def join_runs(text: str) -> str:
    """Join tokens that stand together, without the brackets and separators of any one style."""
    if not RUN.search(text):
        return text
    for _ in range(3):  # brackets nest: ([1], [2])
        for pattern, replacement in _TIDYING:
            text = pattern.sub(replacement, text)
    text = _AFTER_PUNCTUATION.sub(r"\2\4\1\3", text)
    return _SQUARE_ASIDE.sub(r"(\1)", text)


def with_placeholders(text: str) -> str:
    spaced = regex.sub(rf"(?<=[\w),;%\]\"”])(?={TOKEN})|(?<={TOKEN})(?=[\w(])", " ", text)
    return RUN.sub(CITATION, spaced)
