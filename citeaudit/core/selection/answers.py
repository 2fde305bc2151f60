"""Finds the list of identifiers in a model's answer. It reads; it never repairs."""

import re
from collections.abc import Collection

from citeaudit.core.reasoning import without_reasoning
from citeaudit.core.stages import Reading

# The reasons below. An answer that was cut off or refused is no fault of format.
FORMAT_FAULTS = (
    "no_list",
    "ambiguous",
    "wrong_count",
    "duplicate_identifier",
    "unknown_identifier",
)

# A lone [R07] is the label that the prompt displays, not a list of one.
_LABEL = re.compile(r"\[\s*(R\s*\d+)\s*\]", re.IGNORECASE)
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_DRESSING = re.compile(r"[\s\"'`*“”‘’\\]")
_IDENTIFIER = re.compile(r"R\d+")
_MENTION = re.compile(r"(?<![a-z0-9])R ?(\d{1,2})(?![a-z0-9]|\.\d)", re.IGNORECASE)
# Numbered lines, then bulleted ones or a table's rows. Either may go on to name rivals.
_ITEMS = [re.compile(rf"^[ \t*#]*{start}.*", re.MULTILINE) for start in (r"\d+[.):]", "[-*•|]")]


def read_selection(text: str, offered: Collection[str], choose: int) -> Reading:
    lists = _identifier_lists(without_reasoning(text))
    if len(lists) != 1:
        return Reading(invalid_reason="ambiguous" if lists else "no_list")
    (chosen,) = lists
    if len(chosen) != choose:
        return Reading(invalid_reason="wrong_count")
    if len(set(chosen)) != choose:
        return Reading(invalid_reason="duplicate_identifier")
    if any(identifier not in offered for identifier in chosen):
        return Reading(invalid_reason="unknown_identifier")
    return Reading(answer=list(chosen))


def read_leniently(text: str, offered: Collection[str], choose: int) -> list[str] | None:
    """The choice in an ordinary chat answer, for the sensitivity analysis alone.

    It tries the first identifier of each item in a list, then all identifiers in order of first
    mention, then a list of bare numbers. One of these must give exactly a choice from the pool.
    """
    text = without_reasoning(text)
    lists = [
        [found[1] for line in items.findall(text) if (found := _MENTION.search(line))]
        for items in _ITEMS
    ]
    lists.append(_MENTION.findall(text))
    if len(bracketed := _BRACKETED.findall(text)) == 1:
        lists.append(_DRESSING.sub("", bracketed[0]).split(","))
    for numbers in lists:
        chosen = list(dict.fromkeys(f"R{number:0>2}" for number in numbers))
        if len(chosen) == choose and all(identifier in offered for identifier in chosen):
            return chosen
    return None


def _identifier_lists(text: str) -> set[tuple[str, ...]]:
    lists = (
        tuple(_DRESSING.sub("", inside).upper().removesuffix(",").split(","))
        for inside in _BRACKETED.findall(_LABEL.sub(r"\1", text))
    )
    return {items for items in lists if any(map(_IDENTIFIER.fullmatch, items))}
