"""`citeaudit sample`."""

from pathlib import Path

from citeaudit.cli.terminal import say
from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.labels import SAMPLE_COLUMNS, blinded_sample
from citeaudit.core.masked.records import INTENTS, MIN_LABELS
from citeaudit.core.spreadsheet import write_csv
from citeaudit.experiments.masked.plan import MaskedPlan
from citeaudit.pipeline.studies import stored_study
from citeaudit.warehouse.audits import all_audits
from citeaudit.warehouse.raw import RawStore


def export_sample(raw: Path, file: Path, size: int, audit_id: str | None) -> None:
    plan = _plan(raw, audit_id)
    sample = blinded_sample(plan.human, plan.generated_in_main(), size, plan.study.seed)
    rows = [
        [each.passage_id, each.heading, each.before, each.sentence, each.after, ""]
        for each in map(plan.passage, sample)
    ]
    try:
        # Never over an existing file, which may hold hours of labelling. Excel needs the BOM.
        with file.open("x", encoding="utf-8-sig", newline="") as output:
            write_csv(output, [SAMPLE_COLUMNS, *rows])
    except OSError as error:
        raise BadInputError(f"Cannot write {file}: {error.strerror}.") from error
    say(
        f"Wrote {len(rows):,} sentences to {file}. Have the intent column filled in with "
        f"{', '.join(INTENTS)}; name the file as `labels` under [masked]; then "
        f"`citeaudit run --audit {plan.audit.audit_id}`. Correcting for the judge needs "
        f"{MIN_LABELS} labelled sentences of each model, and half of a sample is shared among them."
    )


def _plan(raw: Path, audit_id: str | None) -> MaskedPlan:
    for audit in reversed(all_audits(RawStore(raw))):
        design = audit.manifest().design.get("masked")
        if design and audit_id in (None, audit.audit_id):
            return MaskedPlan(stored_study(audit), audit, design)
    named = f" named '{audit_id}'" if audit_id else ""
    raise BadInputError(f"There is no masked-citation audit{named}. `citeaudit run` starts one.")
