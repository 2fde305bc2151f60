"""The commands that take results and prompts out of a study, and answers in."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from citeaudit.cli.arguments import PublishedAudit, StudyPath, current_outputs_of, outputs_of
from citeaudit.cli.terminal import say
from citeaudit.core.errors import BadInputError
from citeaudit.core.study.location import Outputs, study_file
from citeaudit.core.waiting import step

app = typer.Typer()

_BUNDLES = {None: "bundle.zip", True: "bundle-with-texts.zip", False: "bundle-without-texts.zip"}


class Format(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"
    LATEX = "latex"


@app.command()
def export(
    study: StudyPath,
    to: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: exports/.")] = None,
    formats: Annotated[
        list[Format] | None,
        typer.Option("--format", case_sensitive=False, help="May be repeated. Default: all three."),
    ] = None,
    audit: PublishedAudit = None,
    bundle: Annotated[bool, typer.Option("--bundle", help="Write a replication bundle.")] = False,
    texts: Annotated[
        bool | None,
        typer.Option(
            "--with-texts/--without-texts",
            help="Whether a bundle has abstracts, names and whole responses. Default: without.",
        ),
    ] = None,
    prompts: Annotated[
        bool, typer.Option("--prompts", help="Write the open calls, to be answered elsewhere.")
    ] = False,
    site: Annotated[
        bool, typer.Option("--site", help="Write the report for a static host, without texts.")
    ] = False,
) -> None:
    """Write the marts and tables, a replication bundle, a public site, or the planned prompts."""
    outputs = outputs_of(study)
    folder, bundle = (to or outputs.folder / "exports").absolute(), bundle or texts is not None
    if bundle and (audit or prompts):
        raise BadInputError("A bundle holds every audit, and takes no --audit or --prompts.")
    if site and audit:
        raise BadInputError("A site holds every audit, and takes no --audit.")
    if formats or site or not prompts:
        from citeaudit.pipeline.share.leaks import refuse_recorded_keys

        refuse_recorded_keys(outputs)
    if formats or not (bundle or prompts or site):
        _export_tables(current_outputs_of(study), folder, formats or list(Format), audit)
    if bundle:
        from citeaudit.pipeline.share.bundling import write_bundle

        target = folder / _BUNDLES[texts]
        write_bundle(outputs, target, with_texts=bool(texts))
        say(f"Wrote {target}. Unpacked, `citeaudit rebuild .` gives the same estimates.")
        if texts is None:
            say("It withholds abstracts, names and whole responses. --with-texts includes them.")
    if site:
        _export_site(current_outputs_of(study), folder / "site")
    if prompts:
        _export_prompts(study, folder, audit)


@app.command("import")
def import_(
    study: StudyPath,
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how each answer is read, and record nothing.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Withdraw a call's answer if the file has another.")
    ] = False,
) -> None:
    """Take in answers that were made elsewhere, as CSV or JSON Lines."""
    from citeaudit.cli.importing import import_file
    from citeaudit.pipeline.studies import load_study

    import_file(load_study(study), file, is_dry_run=dry_run, replaces=replace)


@app.command()
def withdraw(
    study: StudyPath,
    call_ids: Annotated[list[str] | None, typer.Argument(metavar="[CALL_ID...]")] = None,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="Undo the import of this file.")
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the record.")] = "",
) -> None:
    """Withdraw imported answers, so that their calls can be answered again."""
    from citeaudit.cli.importing import withdraw_answers
    from citeaudit.pipeline.studies import load_study

    withdraw_answers(load_study(study), call_ids or [], file, note)


@app.command()
def verify(
    copy: Annotated[Path, typer.Argument(metavar="FOLDER", help="A copy of a study's folder.")],
    against: Annotated[
        Path | None, typer.Option(metavar="STUDY", help="Also compare it with the original.")
    ] = None,
) -> None:
    """Check that a study can be restored from a copy. Offline, and changes nothing.

    Exit codes: 0 the copy is whole, 1 the named files are damaged or missing, 4 it can be restored
    but was made during a run, or the original has since gained records.
    """
    from citeaudit.pipeline.share.verifying import Verification

    if not copy.exists():
        raise BadInputError(f"There is no folder at {copy}.")
    found = Verification(copy, against and study_file(against))
    for lines, style in ((found.faults, "red"), (found.unsettled, "yellow"), (found.notes, "")):
        for line in dict.fromkeys(lines):
            say(line, style)
    if found.faults:
        say("This copy is damaged or incomplete.", "bold")
    elif found.unsettled:
        say("This copy can be restored, but may lack answers. Copy again after a run.", "bold")
    else:
        say(f"This copy is whole: {len(found.checked):,} files were compared.", "bold")
    raise typer.Exit(found.exit_code)


@app.command()
def dbt(
    study: StudyPath,
    trust: Annotated[bool, typer.Option("--trust", help="Take the folder as your own.")] = False,
) -> None:
    """Build and test the study's own dbt models on the published marts."""
    from citeaudit.cli.own_models import build

    raise typer.Exit(build(outputs_of(study), trust=trust))


@app.command()
def docs(
    study: StudyPath,
    audit: Annotated[str | None, typer.Option(metavar="ID", help="Default: the latest.")] = None,
) -> None:
    """Write the data dictionary, dbt's docs and Great Expectations' Data Docs.

    They go to reports/_docs/, as dictionary.md, dbt.html and checks/index.html. The last shows
    one audit's checks, and loads its styles from the internet.
    """
    from citeaudit.pipeline.publish.documenting import write_docs

    for path in write_docs(current_outputs_of(study), audit):
        say(f"Wrote {path}")


def _export_tables(
    outputs: Outputs, folder: Path, formats: list[Format], audit: str | None
) -> None:
    from citeaudit.warehouse.exporting import write_mart, write_own_relations
    from citeaudit.warehouse.reading import audit_ids, mart_names, open_warehouse

    with open_warehouse(outputs.warehouse) as db:
        chosen = audit_ids(db, audit)
        for kind in formats:
            (folder / kind).mkdir(parents=True, exist_ok=True)
            if kind == Format.LATEX:
                from citeaudit.pipeline.outcome import report_of
                from citeaudit.report.pages import write_tables

                for audit_id in chosen:
                    write_tables(report_of(db, audit_id), folder / kind / audit_id)
            else:
                for mart in mart_names(db):
                    write_mart(db, mart, folder / kind, kind, audit)
                write_own_relations(db, folder / kind, kind, audit)
            say(f"Wrote {folder / kind}")


def _export_site(outputs: Outputs, folder: Path) -> None:
    from citeaudit.pipeline.outcome import report_of
    from citeaudit.report.pages import write_reports
    from citeaudit.warehouse.reading import audit_ids, open_warehouse

    with open_warehouse(outputs.warehouse) as db, step("Writing the site"):
        write_reports((report_of(db, each, is_public=True) for each in audit_ids(db)), db, folder)
    say(f"Wrote {folder}, without prompts, answers, abstracts, sentences or providers' messages.")


def _export_prompts(study: Path, folder: Path, audit_id: str | None) -> None:
    from citeaudit.pipeline.share.handover import write_prompts
    from citeaudit.pipeline.state import current_audit
    from citeaudit.pipeline.studies import load_study
    from citeaudit.pipeline.workers.leases import sole_run
    from citeaudit.warehouse.raw import RawStore

    loaded = load_study(study)
    with sole_run(loaded.outputs):
        count = write_prompts(loaded, current_audit(RawStore(loaded.outputs.raw), audit_id), folder)
    say(f"Wrote {count:,} open calls to {folder}. Fill in answers.csv, then `citeaudit import` it.")
