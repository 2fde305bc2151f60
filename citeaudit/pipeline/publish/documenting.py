"""Writes the data dictionary, dbt's docs and Great Expectations' Data Docs for a study."""

import shutil
from pathlib import Path

from citeaudit.core.study.location import Outputs
from citeaudit.dbt_project import DATABASE_FILE
from citeaudit.dbt_project.dictionary import data_dictionary
from citeaudit.dbt_project.runner import Dbt
from citeaudit.expectations.suites import write_data_docs
from citeaudit.experiments.kinds import sql_folders
from citeaudit.pipeline.publish.building import suites_of
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.lock import exclusive
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.reading import audit_ids, narrow_to_audit, open_warehouse


def write_docs(outputs: Outputs, audit_id: str | None) -> list[Path]:
    folder = outputs.reports / "_docs"  # no audit's name starts with an underscore
    with exclusive(outputs) as scratch, open_warehouse(outputs.warehouse) as db:
        audit = Audit(RawStore(outputs.raw), audit_ids(db, audit_id)[-1])
        (site := scratch / "site").mkdir()  # the last site stays until this one is whole
        copy = Path(shutil.copyfile(outputs.warehouse, scratch / DATABASE_FILE))
        dbt = Dbt(copy, scratch, sql_folders())
        (site / "dictionary.md").write_text(data_dictionary(dbt.manifest), "utf-8")
        shutil.copyfile(dbt.write_docs(), site / "dbt.html")

        narrow_to_audit(db, audit.audit_id)
        write_data_docs(suites_of(audit, db), site / "checks")
        shutil.rmtree(folder, ignore_errors=True)
        shutil.move(site, folder)
    return [folder / "dictionary.md", folder / "dbt.html", folder / "checks" / "index.html"]
