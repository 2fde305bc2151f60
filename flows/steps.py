"""The steps of a run, in order."""

from collections.abc import Callable
from pathlib import Path

from citeaudit.pipeline.collect.collecting import Collection
from citeaudit.pipeline.outcome import Outcome, finish
from citeaudit.pipeline.publish.building import Perform
from citeaudit.pipeline.publish.publishing import publish


def run_steps(
    collection: Collection, scratch: Path, say: Callable[[str], None], perform: Perform
) -> Outcome:
    outputs, audit_id = collection.study.outputs, collection.audit.audit_id
    for note in perform(collection.prepare):
        say(note)
    perform(collection.plan)
    perform(collection.ask)
    while perform(collection.plan):  # a later stage is planned from the answers to an earlier one
        perform(collection.ask)
    perform(collection.enrich)
    say("Building and checking the marts.")
    spread = collection.cluster.spread if collection.cluster else None
    publication = publish(outputs, scratch, audit_id, perform=perform, spread=spread)

    def report() -> Outcome:
        return finish(outputs, publication, audit_id)

    outcome: Outcome = perform(report)
    collection.audit.note_published()
    return outcome
