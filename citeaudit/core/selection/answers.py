"""Finds the list of identifiers in a model's answer. It reads; it never repairs."""

import re
from collections.abc import Collection

from citeaudit.core.reasoning import without_reasoning
from citeaudit.core.stages import Reading

# A lone [R07] is the label that the prompt displays, not a list of one.
_LABEL = re.compile(r"\[\s*(R\s*\d+)\s*\]", re.IGNORECASE)
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_DRESSING = re.compile(r"[\s\"'`*“”‘’\\]")
_IDENTIFIER = re.compile(r"R\d+")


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


def _identifier_lists(text: str) -> set[tuple[str, ...]]:
    lists = (
        tuple(_DRESSING.sub("", inside).upper().removesuffix(",").split(","))
        for inside in _BRACKETED.findall(_LABEL.sub(r"\1", text))
    )
    return {items for items in lists if any(map(_IDENTIFIER.fullmatch, items))}
