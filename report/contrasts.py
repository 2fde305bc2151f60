"""A contrast as a finding: its size over all models, and how the models differ."""

from collections.abc import Callable, Iterator, Sequence

from citeaudit.report.audit import POOLED, Row, grouped
from citeaudit.report.blocks import Finding
from citeaudit.report.wording import Value, listed, verdict

DIFFERENCES = ("different", "different_but_small")


def contrast(topic: str, rows: Sequence[Row], claim: Callable[[Row], str]) -> Iterator[Finding]:
    """From one term's rows, by model and pooled. `claim` words an estimate's size."""
    if not rows:
        return
    lead = next((row for row in rows if row.model_name == POOLED), rows[0])
    others = [row for row in rows if row is not lead]
    if lead.estimate is None:
        yield Finding(topic, f"There is no estimate, because {lead.not_estimable_reason}.", lead)
        return
    who = "Over all models" if lead.model_name == POOLED else f"With {lead.model_name}"
    sentence = f"{who}, {claim(lead)} ({Value.of(lead).interval})."
    yield Finding(topic, sentence, lead, tuple(_by_model(others)))


def _by_model(rows: list[Row]) -> Iterator[str]:
    differing = [row for row in rows if row.verdict in DIFFERENCES]
    sizes = [f"{r.model_name} {Value.of(r).point} pp {Value.of(r).brackets}" for r in differing]
    if sizes:
        yield f"A difference for {listed(sizes)}."
    for kind, alike in grouped((r for r in rows if r not in differing), "verdict").items():
        if kind:
            yield f"{verdict(alike[0])} for {listed(row.model_name for row in alike)}."
    if missing := [row.model_name for row in rows if row.estimate is None]:
        yield f"No estimate for {listed(missing)}."
