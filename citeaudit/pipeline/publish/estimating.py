"""Runs an audit's analyses. The helper shares those of a large one."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import duckdb

from citeaudit.core.cores import usable_cores
from citeaudit.experiments.kinds import kinds_of
from citeaudit.pipeline.publish import helper
from citeaudit.pipeline.publish.loading import on_one_thread
from citeaudit.pipeline.studies import stored_study
from citeaudit.warehouse.audits import Audit

if TYPE_CHECKING:
    from citeaudit.models.estimates import Estimate


_SHARED_BYTES = 15 << 20  # of raw files; the helper takes seconds to load the libraries


def is_shared(audit: Audit) -> bool:
    return sum(audit.sizes().values()) > _SHARED_BYTES and usable_cores() > 1


def estimates_of(audit: Audit, database: Path) -> list["Estimate"]:
    """In the same order, whichever process made each."""
    with TemporaryDirectory(dir=database.parent) as claims:
        work = audit, database, Path(claims)
        theirs = helper.begin(_unclaimed_analyses, *work) if is_shared(audit) else dict
        found = _unclaimed_analyses(*work) | theirs()
    return [row for number in sorted(found) for row in found[number]]


def _unclaimed_analyses(audit: Audit, database: Path, claims: Path) -> dict[int, list["Estimate"]]:
    study, found = stored_study(audit), {}
    with duckdb.connect(database, read_only=True) as db, on_one_thread():
        analyses = (each for kind in kinds_of(study) for each in kind.analyses(db, study))
        for number, analysis in enumerate(analyses):
            try:
                (claims / str(number)).mkdir()  # which only one process can do
            except FileExistsError:
                continue
            found[number] = list(analysis())
    return found
