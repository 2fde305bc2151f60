"""Two texts, with what differs between them marked."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

from markupsafe import Markup, escape

_MOST_TOKENS = 600  # comparing takes the square of this; longer texts are compared by the line


def highlighted(one: str, other: str, only: Collection[str] | None = None) -> tuple[Markup, Markup]:
    """`only` names the lines to compare, by their labels, as "Year" in "Year: 2019"."""
    if only is None:
        return _compared(one, other)
    left, right = ({line.partition(":")[0]: line for line in t.split("\n")} for t in (one, other))
    for name in left.keys() & right.keys() & set(only):
        left[name], right[name] = _compared(left[name], right[name])
    return Markup("\n").join(left.values()), Markup("\n").join(right.values())


def _compared(one: str, other: str) -> tuple[Markup, Markup]:
    left, right = (re.findall(r"\w+|\W", text) for text in (one, other))
    if max(len(left), len(right)) > _MOST_TOKENS:
        left, right = one.splitlines(keepends=True), other.splitlines(keepends=True)
    matcher = SequenceMatcher(str.isspace, left, right, autojunk=len(right) > _MOST_TOKENS)
    marked: tuple[list[Markup], list[Markup]] = [], []
    for change, start, end, other_start, other_end in matcher.get_opcodes():
        for parts, tokens in zip(
            marked, (left[start:end], right[other_start:other_end]), strict=True
        ):
            text = escape("".join(tokens))
            parts.append(
                Markup("<mark>{}</mark>").format(text) if text and change != "equal" else text
            )
    return Markup("").join(marked[0]), Markup("").join(marked[1])
