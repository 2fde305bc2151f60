"""The commands and their flags. Each imports what it needs, so that quick ones start quickly."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citeaudit.cli import sharing
from citeaudit.cli.arguments import (
    AuditId,
    ModelNames,
    PublishedAudit,
    SchedulerAddress,
    StudyPath,
    WorkerCount,
    current_outputs_of,
    outputs_of,
)
from citeaudit.cli.terminal import say
from citeaudit.core.errors import BusyError
from citeaudit.core.study.location import study_file

if TYPE_CHECKING:
    from citeaudit.pipeline.outcome import Outcome

app = typer.Typer(
    help="Audit how language models choose and cite scholarship.",
    epilog="Exit codes: 0 done, 1 failed, 2 bad input, 3 alerts, 4 stopped early (run it again).",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(sharing.app)


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Output = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print it.")]


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=lambda on: on and _version())
    ] = False,
) -> None:
    pass


@app.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("citeaudit-demo")) -> None:
    """Run a whole audit on simulated data, with no key or network."""
    from citeaudit.cli.templates import write_demo

    write_demo(folder)
    say("This demo is simulated: its papers are invented and its models' biases are planted.")
    say(f"{folder / 'study.toml'} says which. It takes a minute or two.")
    run(folder)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    template: Annotated[
        str,
        typer.Option(
            help="starter (no key), search, published-selection, published-masked or demo."
        ),
    ] = "starter",
) -> None:
    """Write a commented study file."""
    from citeaudit.cli.templates import write_study

    say(f"Wrote {write_study(folder, template)}. Next: citeaudit plan {folder}")


@app.command()
def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A bibliography or a paper.")],
    works: Annotated[
        Path | None, typer.Option(metavar="PATH", help="OpenAlex records to use, and no network.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A mirror of OpenAlex to ask, and no other.")
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Grade the references in a file, with no study and no key.

    Exit codes: 0 all are verified, 3 some are not, 4 some are unchecked, 2 bad input.
    """
    from citeaudit.cli.checking import show_check
    from citeaudit.references.checking import settings_for

    raise typer.Exit(show_check(file, settings_for(works, base_url), output))


@app.command()
def plan(study: StudyPath, audit: AuditId = None, models: ModelNames = None) -> None:
    """Show calls, cost, detectable effects and a sample prompt. Calls no model.

    It fetches the corpus, if the study has none yet.
    """
    from citeaudit.cli.planning import show_plan
    from citeaudit.pipeline.studies import load_study

    show_plan(load_study(study), audit, _names(models))


@app.command()
def doctor(
    study: StudyPath,
    send_test: Annotated[
        bool, typer.Option("--send-test", help="Send a message to each address in [alerts].")
    ] = False,
) -> None:
    """Check keys, endpoints, model names and settings, with one small call each.

    A hosted model gets one short call with its real settings, and so does a watch's newest match.
    With structured = true, only a server that enforces the schema passes. With batch = true, the
    provider's jobs are listed and none is sent. With budget_usd, each model needs a known price.
    A local model or a function is loaded and not called. Files must be readable and not empty,
    and are not parsed. Without files, OpenAlex gets one request. Alert addresses are parsed.

    It records nothing, so its calls count against no budget. A short call does not show that a
    whole prompt fits the model's context, or that web search works.

    Exit codes: 0 all is well, 2 the study or the environment must change, 1 a service is down or
    out of credit.
    """
    from citeaudit.pipeline.collect.doctor import examine
    from citeaudit.pipeline.studies import load_study

    worst = 0  # something that the owner must change outranks a service that is down
    for line, code in examine(load_study(study), study_file(study), send_test):
        say(f"{'FAIL' if code else 'ok':<4}  {' '.join(line.split())}", "red" if code else "")
        worst = max(worst, code)
    raise typer.Exit(worst)


@app.command()
def run(
    study: StudyPath,
    audit: AuditId = None,
    models: ModelNames = None,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="A cap on the audit's whole spend.")
    ] = None,
    workers: WorkerCount = 1,
    scheduler: SchedulerAddress = None,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Pay again for answers that raw/ has lost.")
    ] = False,
) -> None:
    """Run an audit, or resume it: collect, check, estimate, publish, report."""
    from citeaudit.cli import running
    from citeaudit.pipeline.options import RunOptions, Workers

    options = RunOptions(audit, _names(models), budget, Workers(workers, scheduler), accept_loss)
    _end(running.run(study_file(study), options))


@app.command()
def serve(
    study: StudyPath,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Prefect's port. Default: any free one.")
    ] = 0,
    once: Annotated[bool, typer.Option("--once", help="Do what is due now, then exit.")] = False,
) -> None:
    """Audit on the study's schedule, resuming and alerting without a person."""
    from citeaudit.cli import running

    if once:
        raise typer.Exit(running.serve_once(study_file(study)))
    running.serve(study_file(study), port)


@app.command()
def status(
    study: StudyPath,
    audit: Annotated[str | None, typer.Option(metavar="ID", help="Default: the latest.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 3 unless it is healthy.")
    ] = False,
) -> None:
    """Show progress, spend and alerts for each model, also during a run.

    It also names any audit that is unfinished or damaged.
    """
    from citeaudit.cli.status import show_status

    if not show_status(study_file(study), audit, as_json) and check:
        raise typer.Exit(3)


@app.command()
def show(study: StudyPath, call_id: Annotated[str, typer.Argument(metavar="CALL_ID")]) -> None:
    """Print a call's prompt and answers, and the same call in the audit before."""
    from citeaudit.cli.showing import show_call

    show_call(outputs_of(study), call_id)


@app.command()
def acknowledge(
    study: StudyPath,
    alert_ids: Annotated[list[str], typer.Argument(metavar="ALERT_ID...")],
    note: Annotated[str, typer.Option(metavar="TEXT", help="What was decided, and why.")] = "",
) -> None:
    """Mark open alerts as seen. They stay in the history, and their end is still announced."""
    from citeaudit.pipeline.notify import alerting
    from citeaudit.pipeline.publish.alert_marts import publish_alert_marts
    from citeaudit.warehouse.lock import exclusive

    outputs = outputs_of(study)
    for alert in alerting.acknowledge(outputs, alert_ids, note):
        say(f"Acknowledged: {alert.message}")
    with suppress(BusyError), exclusive(outputs):  # or else the run that holds it publishes this
        publish_alert_marts(outputs)


@app.command()
def rebuild(
    study: StudyPath,
    workers: WorkerCount = 1,
    scheduler: SchedulerAddress = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Take the folder as your own, and run its dbt models.")
    ] = False,
) -> None:
    """Make the warehouse and reports again from raw/, offline.

    It reads every answer anew, under the settings that each audit last ran with.
    """
    from citeaudit.cli import running
    from citeaudit.pipeline.options import Workers
    from citeaudit.warehouse.origin import claim

    if trust:
        claim(outputs_of(study))
    _end(running.rebuild(outputs_of(study), Workers(workers, scheduler)))


@app.command()
def report(study: StudyPath, audit: PublishedAudit = None) -> None:
    """Write the reports again from the warehouse."""
    from citeaudit.warehouse.reading import audit_ids, open_warehouse

    outputs = current_outputs_of(study)
    with open_warehouse(outputs.warehouse) as db:
        chosen = audit_ids(db, audit)
        from citeaudit.core.waiting import step
        from citeaudit.pipeline.outcome import report_of
        from citeaudit.pipeline.texts import add_text_views
        from citeaudit.report.pages import report_path, write_reports

        add_text_views(db, outputs)
        with step("Writing the report"):
            write_reports((report_of(db, each) for each in chosen), db, outputs.reports)
    say(f"League table: {outputs.reports / 'index.html'}")
    for audit_id in chosen:
        say(f"Report: {report_path(outputs.reports, audit_id)}")


@app.command()
def sql(
    study: StudyPath,
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    output: Output = Format.TABLE,
) -> None:
    """Query the marts.

    A table shows up to 500 rows. CSV and JSON have them all.
    """
    from citeaudit.cli.query import show_query

    show_query(outputs_of(study).warehouse, query, output)


@app.command()
def sample(
    study: StudyPath,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new CSV file.")],
    size: Annotated[int, typer.Option(metavar="N", min=1, help="How many sentences.")] = 300,
    audit: Annotated[str | None, typer.Option(metavar="ID", help="Default: the latest.")] = None,
) -> None:
    """Export a blinded sample of citing sentences for people to label."""
    from citeaudit.cli.labels import export_sample

    export_sample(outputs_of(study).raw, file, size, audit)


@app.command()
def compare(
    study: StudyPath,
    a: Annotated[str, typer.Argument(metavar="A", help="The baseline: AUDIT or AUDIT:MODEL.")],
    b: Annotated[str, typer.Argument(metavar="B", help="What is set against it, likewise.")],
    only: Annotated[str | None, typer.Option(metavar="KIND", help="One kind of audit.")] = None,
    output: Output = Format.TABLE,
) -> None:
    """Show paired differences between two audits, or two models."""
    from citeaudit.cli.comparing import show_comparison

    show_comparison(current_outputs_of(study).warehouse, a, b, only, output)


def _names(listed: str | None) -> list[str] | None:
    return None if listed is None else [name.strip() for name in listed.split(",")]


def _version() -> None:
    from importlib.metadata import version

    say(f"citeaudit {version('citeaudit')}")
    raise typer.Exit


def _end(outcome: "Outcome") -> None:
    say()
    for line, style in outcome.lines():
        say(line, style)
    raise typer.Exit(outcome.exit_code)
