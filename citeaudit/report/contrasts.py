"""A contrast as a finding: its size over all models, and how the models differ."""

from collections.abc import Callable, Iterator, Sequence

from citeaudit.models.results import ALPHA
from citeaudit.report.audit import POOLED, Row, grouped
from citeaudit.report.blocks import DIFFERENCES, Finding
from citeaudit.report.wording import (
    amount,
    between,
    is_exploratory,
    listed,
    model_label,
    probability,
    sentences,
    verdict,
    why_withheld,
)

__all__ = ["DIFFERENCES", "contrast", "sizes"]

_ONLY_ON_AVERAGE = "The verdict is for the models' average, and not for each."


def contrast(topic: str, rows: Sequence[Row], claim: Callable[[Row], str]) -> Iterator[Finding]:
    """From one term's rows, by model and pooled. `claim` words an estimate's size."""
    if rows and rows[-1].model_name == POOLED:
        yield _finding(topic, rows, claim)
        return
    authors = [row for row in rows if row.model_name == "human"]
    for row in [row for row in rows if row not in authors] or authors:  # as for a model's variants
        yield _finding(topic, [*(each for each in authors if each is not row), row], claim)


def _finding(topic: str, rows: Sequence[Row], claim: Callable[[Row], str]) -> Finding:
    lead = rows[-1]  # the pooled row, or the only model's
    others = rows[:-1]
    if lead.estimate is None:
        return Finding(topic, f"There is no estimate: {lead.not_estimable_reason}.", lead)
    who = "Over all models" if lead.model_name == POOLED else f"With {lead.model_name}"
    sentence = f"{who}, {claim(lead)} ({between(lead)})."
    if lead.q_value is not None and not lead.verdict:
        chance = "is unlikely to be" if lead.q_value < ALPHA else "could be"
        sentence += f" That {chance} chance ({probability('q', lead.q_value)})."
    details = list(_by_model(others))
    if lead.verdict == "equivalent" and any(row.verdict != "equivalent" for row in others):
        details.insert(any(row.verdict in DIFFERENCES for row in others), _ONLY_ON_AVERAGE)
    differing = [row for row in others if row.verdict in DIFFERENCES]
    names = tuple(row.model_name for row in differing)
    return Finding(topic, sentence, lead, tuple(details), _caveats(lead, differing), names)


def _caveats(lead: Row, differing: list[Row]) -> str:
    """Those of the first sentence, and any others of a model that is said to differ."""
    shared = (lead.note or "").split("; ")
    own = (
        f"for {row.model_name}, {'; '.join(notes)}"
        for row in differing
        if (notes := [note for note in (row.note or "").split("; ") if note and note not in shared])
    )
    return sentences([why_withheld(lead), lead.note, *own])


def _by_model(rows: Sequence[Row]) -> Iterator[str]:
    differing = [row for row in rows if row.verdict in DIFFERENCES]
    if differing:
        kind = "possible difference" if all(map(is_exploratory, differing)) else "difference"
        yield f"Taken alone, a {kind} shows for {sizes(differing)}."
    judged = [row for row in rows if row.verdict and row not in differing]
    for words in dict.fromkeys(map(verdict, judged)):
        names = listed(row.model_name for row in judged if verdict(row) == words)
        yield f"For {names} alone: {str(words).lower()}."
    if unjudged := [row for row in rows if row.estimate is not None and not row.verdict]:
        yield f"Separately: {sizes(unjudged)}."
    for reason, alike in grouped(rows, "not_estimable_reason").items():
        if reason:
            names = listed(model_label(row.model_name) for row in alike)
            yield f"No estimate for {names}: {reason}."


def sizes(rows: list[Row]) -> str:
    return listed(f"{model_label(r.model_name)} ({amount(r)}; {between(r)})" for r in rows)
