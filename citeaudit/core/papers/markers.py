"""Citation markers in running text: finding them, and reducing each run to one placeholder.

While text is worked on, a marker is one private-use character, its token. Author names that
stand for a work are the token `MENTION`.
"""

from collections.abc import Callable

import regex

from citeaudit.core.papers.records import CITATION

FIRST_TOKEN = 0xF0000
ANY_TOKEN = chr(FIRST_TOKEN)  # where markers need not be told apart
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
# Most text holds neither, and these tell so many times faster.
_MAY_HOLD_MARKER = regex.compile(r"[\\\[<{【]|\d{4}|in press|n\.d\.|forthcoming")
_MAY_HOLD_GROUP = regex.compile(r"et\.? ?al|colleagues|workers")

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


def mark(text: str, token: Callable[[], str] = lambda: ANY_TOKEN, *, numbered: bool = True) -> str:
    """Put tokens for the markers that are written out. `numbered` reads [1, 5] as one of them."""
    if _MAY_HOLD_MARKER.search(text):
        text = _MARKER.sub(lambda _: token(), text)
    if numbered:
        text = _NUMBERED.sub(lambda _: token(), text)
    return _GROUP.sub(MENTION, text) if _MAY_HOLD_GROUP.search(text) else text


def join_runs(text: str) -> str:
    """Join tokens that stand together, without the brackets and separators of any one style."""
    if not RUN.search(text):
        return text
    for _ in range(3):  # brackets nest: ([1], [2])
        for pattern, replacement in _TIDYING:
            text = pattern.sub(replacement, text)
    text = _AFTER_PUNCTUATION.sub(r"\2\4\1\3", text)
    return str(_SQUARE_ASIDE.sub(r"(\1)", text))


def without_stray_brackets(text: str, *, beside_tokens: bool = False) -> str:
    """Extraction from PDF loses markers, and half of their brackets with them."""
    opened: list[int] = []
    stray = []
    for bracket in regex.finditer(r"[()\[\]]", text):
        if bracket[0] in "([":
            opened.append(bracket.start())
        elif opened:
            opened.pop()
        else:
            stray.append(bracket.start())
    letters = list(text)
    for position in opened + stray:
        if not beside_tokens or RUN.search(text, max(position - 3, 0), position + 4):
            letters[position] = ""
    return "".join(letters)


def with_placeholders(text: str) -> str:
    def placeholder(run: regex.Match[str]) -> str:
        before, after = text[run.start() - 1 : run.start()], text[run.end() : run.end() + 1]
        is_glued = before.isalnum() or before in {*'),;%]"”'}
        return " " * is_glued + CITATION + " " * (after.isalnum() or after == "(")

    return str(RUN.sub(placeholder, text))
