"""`citeaudit dbt`."""

from citeaudit.cli.running import with_current_marts
from citeaudit.cli.terminal import say
from citeaudit.core.errors import BadInputError, ExitCode
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.publish.additions import publish_own_models
from citeaudit.pipeline.workers.leases import sole_run
from citeaudit.warehouse.origin import claim, is_own
from citeaudit.warehouse.reading import OWN_SCHEMA, open_warehouse, own_relations


def build(outputs: Outputs, *, trust: bool) -> ExitCode:
    if trust:
        claim(outputs)
    if not is_own(outputs):
        raise BadInputError(
            f"The models in {outputs.own_models} may have come with a bundle, and they can read "
            "and write any file. If they are your own, or you have read them, add --trust once."
        )
    with sole_run(with_current_marts(outputs)):
        faults = publish_own_models(outputs)
    for fault in faults:
        say(fault, "yellow")
    with open_warehouse(outputs.warehouse) as db:
        names = ", ".join(own_relations(db)) or f"nothing. Its models go in {outputs.own_models}"
    say(f"Schema {OWN_SCHEMA} holds {names}.", "bold")
    return ExitCode.ALERTS if faults else ExitCode.DONE
