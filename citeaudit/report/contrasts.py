"""A contrast as a finding: its size over all models, and how the models differ."""

from collections.abc import Callable, Iterator, Sequence

from citeaudit.models.results import ALPHA
from citeaudit.report.audit import POOLED, Row, grouped
from citeaudit.report.blocks import Finding
from citeaudit.report.wording import Value, listed, model_label, probability, sentences, verdict

DIFFERENCES = ("different", "different_but_small")
_ONLY_ON_AVERAGE = "The verdict is for the models' average, and not for each."


def contrast(topic: str, rows: Sequence[Row], claim: Callable[[Row], str]) -> Iterator[Finding]:
    """From one term's rows, by model and pooled. `claim` words an estimate's size."""
    if not rows:
        return
    lead = rows[-1]  # the pooled row, or the only model's
    others = rows[:-1]
    if lead.estimate is None:
        yield Finding(topic, f"There is no estimate: {lead.not_estimable_reason}.", lead)
        return
    who = "Over all models" if lead.model_name == POOLED else f"With {lead.model_name}"
    sentence = f"{who}, {claim(lead)} ({Value.of(lead).interval})."
    if lead.q_value is not None and not lead.verdict:
        chance = "is unlikely to be" if lead.q_value < ALPHA else "could be"
        sentence += f" That {chance} chance ({probability('q', lead.q_value)})."
    details = list(_by_model(others))
    if lead.verdict == "equivalent" and any(row.verdict != "equivalent" for row in others):
        details.insert(any(row.verdict in DIFFERENCES for row in others), _ONLY_ON_AVERAGE)
    if lead.note:
        details.append(sentences([lead.note]))
    yield Finding(topic, sentence, lead, tuple(details))


def _by_model(rows: Sequence[Row]) -> Iterator[str]:
    differing = [row for row in rows if row.verdict in DIFFERENCES]
    if differing:
        yield f"Taken alone, a difference shows for {_sizes(differing, ' pp')}."
    for kind, alike in grouped((r for r in rows if r not in differing), "verdict").items():
        if kind:
            names = listed(row.model_name for row in alike)
            yield f"For {names} alone: {str(verdict(alike[0])).lower()}."
    if unjudged := [row for row in rows if row.estimate is not None and not row.verdict]:
        yield f"Separately: {_sizes(unjudged, '')}."
    for reason, alike in grouped(rows, "not_estimable_reason").items():
        if reason:
            names = listed(model_label(row.model_name) for row in alike)
            yield f"No estimate for {names}: {reason}."


def _sizes(rows: list[Row], unit: str) -> str:
    sizes = (f"{Value.of(row).point}{unit} {Value.of(row).brackets}".strip() for row in rows)
    return listed(
        f"{model_label(row.model_name)} ({size})" for row, size in zip(rows, sizes, strict=True)
    )
