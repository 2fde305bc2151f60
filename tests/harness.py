"""Runs studies in this process, without Prefect, and reads what they publish."""

import re
import subprocess
import sys

from typer.testing import CliRunner

from citeaudit.cli.commands import app
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.state import current_audit
from citeaudit.pipeline.studies import load_study
from citeaudit.warehouse.lock import exclusive
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.reading import open_warehouse

CLI = [sys.executable, "-m", "citeaudit"]


def write_study(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.toml").write_text(text, "utf-8")
    return folder


def collection_of(folder, **options):
    from citeaudit.pipeline.collect.collecting import Collection, Leftovers
    from citeaudit.pipeline.options import RunOptions

    study, options = load_study(folder), RunOptions(**options)
    audit = current_audit(RawStore(study.outputs.raw), options.audit_id)
    return (Leftovers if options.only_open_jobs else Collection)(study, audit, options)


def collect(folder, **options):
    """Everything up to the build, which takes most of a run's time."""
    collection = collection_of(folder, **options)
    collection.prepare()
    collection.plan()
    collection.ask()
    while collection.plan():
        collection.ask()
    collection.enrich()
    return collection


def publish(folder, audit_id=None):
    from citeaudit.pipeline.publish.publishing import Publication

    with exclusive(Outputs(folder)):
        publication = Publication(Outputs(folder), audit_id)
        publication.build()
        publication.publish()
        return publication.report()


def run(folder, **options):
    """A whole run. The build costs seconds, so share one between tests."""
    return publish(folder, collect(folder, **options).audit.audit_id)


def query(folder, sql):
    with open_warehouse(Outputs(folder).warehouse) as db:
        return db.sql(sql).df()


def cli(*arguments, **keywords):
    """The real command, in a process of its own."""
    command = [*CLI, *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False, **keywords)
    ended.stderr = without_waiting(ended.stderr)
    return ended


def without_waiting(log):
    """Which steps are slow enough to be named depends on the machine."""
    return re.sub(r"(?m)^.* s so far\.\n", "", log)


def status_of(folder, *options):
    result = CliRunner().invoke(app, ["status", str(folder), *options], catch_exceptions=False)
    assert result.exit_code == 0
    return result.output
