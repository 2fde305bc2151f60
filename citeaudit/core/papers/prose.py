"""Mending the text of papers, and cutting it into sentences."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import nupunkt

from citeaudit.core.papers.document import one_line
from citeaudit.core.papers.records import FIGURE, FORMULA, TABLE

LABEL = r"(?:[A-Z]?\d+(?:\.\d+)*[A-Za-z]?|[IVX]+|N)\b"  # N is LaTeX's unresolved \ref
LABELS = rf"{LABEL}(?:\([a-z]\))?(?:(?:, ?|,? and |[–-])(?:{LABEL}|[A-H]\b)){{0,9}}"

_MENDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (  # a publisher's stamp in the margin
            r"(?:\d{7}[\dxX], \d{4}, \w+, )?Downloaded from \S+ (?:by|at|on) "
            r"(?:.{0,500}?Creative Commons License|.{0,150}?\b20\d\d\b\]?\.?)",
            "",
        ),
        (rf"\b(?:Supplementary |S\d+ )?Fig(?:ure)?s?\.? ?{LABELS}|\bS\d+ Fig\b", FIGURE),
        (rf"\b(?:Supplementary )?Tab(?:les?|s?\.) ?{LABELS}|\bS\d+ Table\b", TABLE),
        (r" +(?=[,;:!?)\]%]|\.(?!\d))|(?<=[(\[]) +", ""),
        (r"(?<=[a-z\])]{2}\.)(?=[A-Z][a-z]+ )|(?<=\]\.)(?=[A-Z][a-z]+ )", " "),
        (r" ?\([,; ]*\)", ""),
        (r"[,;]+(?=[,;)]|\.(?!\d))", ""),
    ]
]
_MIN_RESPELT_LETTERS = 6
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]+)- (?!(?:and|or|to|vs|versus)\b)([^\W\d_]+)")
_ABBREVIATION = re.compile(
    r"\b(?:e\.g|i\.e|cf|vs|viz|w\.r\.t|a\.k\.a|approx|resp|Eqn?s?|Refs?|Sect?|Figs?|Tab)\.$"
)
# The splitter takes the last word of "vitamin A." or "[FORMULA]." for an abbreviation at times.
_SURE_END = re.compile(
    r"(?<=[\])]\.) (?=[A-Z\[])|(?<=\.) (?=(?:The|This|These|We|Our|However|In|It|For)\b,? [a-z])"
)
_AFTER_FORMULA = re.compile(rf"(?<={re.escape(FORMULA)}) (?=[A-Z][a-z]+,? [a-z])")


def tidy(text: str) -> str:
    """Ordinary spacing, with placeholders for the figures and tables that the text points to."""
    text = one_line(text)
    for pattern, replacement in _MENDS:
        text = pattern.sub(replacement, text)
    return one_line(text)


class Vocabulary:
    """A paper's own spellings, which undo what line ends did to the text of a PDF."""

    def __init__(self, texts: Iterable[str]) -> None:
        whole = _BROKEN_WORD.sub(" ", " ".join(texts)).lower()
        self._counts = Counter(_WORD.findall(whole))
        self._usual = {w.replace("-", ""): w for w, _ in reversed(self._counts.most_common())}

    def mend(self, text: str) -> str:
        return _WORD.sub(self._respelt, _BROKEN_WORD.sub(self._joined, text))

    def _joined(self, broken: re.Match[str]) -> str:
        """Tell "seman- tic" from "feature- based"."""
        left, right = broken.groups()
        are_words = all(len(part) > 2 and self._counts[part.lower()] for part in (left, right))
        is_compound = are_words or right[0].isupper()
        return left + "-" * (is_compound and not self._counts[(left + right).lower()]) + right

    def _respelt(self, word: re.Match[str]) -> str:
        """Give "Col-lobert" and "stateof-the-art" the hyphens that they have elsewhere."""
        written, letters = word[0].lower(), word[0].replace("-", "")
        usual = self._usual.get(letters.lower(), written)
        if usual == written or self._counts[written] > 1 or len(letters) < _MIN_RESPELT_LETTERS:
            return word[0]
        remaining = iter(letters)
        return "".join("-" if letter == "-" else next(remaining, "") for letter in usual)


@lru_cache(maxsize=1024)  # masking meets each paragraph and abstract once per slot
def sentences(text: str) -> tuple[str, ...]:
    """The sentences of tidy text. Joined by spaces, they are that text again."""
    ends = {end for _, end in nupunkt.sent_spans(text)}
    spaces = {end - 1 if text[end - 1 : end] == " " else end for end in ends}
    spaces.update(m.start() for p in (_SURE_END, _AFTER_FORMULA) for m in p.finditer(text))
    found, start = [], 0
    for space in sorted(spaces):
        if text[space : space + 1] == " " and _is_boundary(text, space):
            found.append(text[start:space])
            start = space + 1
    return (*found, text[start:]) if text else ()


def _is_boundary(text: str, space: int) -> bool:
    is_continued = re.match(r"[a-z]+\b(?![-\d])", text[space + 1 : space + 30])
    return not is_continued and not _ABBREVIATION.search(text[max(space - 9, 0) : space])
