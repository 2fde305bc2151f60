"""Tells a user's own study from a folder that somebody sent, whose code a rebuild must not run.

A sender writes every file, checksums included, so no file's content can tell them apart. But no
archive can set the moment at which a file was made here. A run makes a file and notes that moment.
"""

from contextlib import suppress
from pathlib import Path

import duckdb

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.location import Outputs
from citeaudit.core.user_files import check_expansion
from citeaudit.warehouse.publishing import quoted

TRUST = "If the study is your own, or you have read it, `citeaudit rebuild --trust` says so, once."


def claim(outputs: Outputs) -> None:
    if not is_own(outputs):
        outputs.work.mkdir(exist_ok=True)
        (outputs.work / "claimed").touch()
        _claim_file(outputs).touch()


def is_own(outputs: Outputs) -> bool:
    return (outputs.work / "claimed").exists() and _claim_file(outputs).exists()


def refuse_traps(outputs: Outputs) -> None:
    """In a folder that is not the user's own, refuse what a rebuild would follow, run or unpack."""
    if is_own(outputs):
        return
    for written in (outputs.work, outputs.reports):
        for link in filter(Path.is_symlink, [written, *written.rglob("*")]):
            raise BadInputError(f"{link} is a link, through which a rebuild would write. {TRUST}")
    if name := _stored_query(outputs.warehouse):
        raise BadInputError(
            f"{outputs.warehouse} holds the view or macro '{name}', which a rebuild might run. "
            f"If it came in a bundle, delete that file. {TRUST}"
        )
    for packed in outputs.raw.rglob("*.gz"):
        check_expansion(packed)


def _claim_file(outputs: Outputs) -> Path:
    made = (outputs.work / "claimed").lstat()
    return outputs.work / f"claimed-{made.st_ino}-{made.st_ctime_ns}"


def _stored_query(warehouse: Path) -> str | None:
    with duckdb.connect() as db, suppress(duckdb.Error):  # such a file is not built upon either
        db.execute(f"attach {quoted(str(warehouse))} as theirs (read_only)")
        db.execute("set enable_external_access = false")
        found = db.execute("""
            select view_name from duckdb_views() where database_name = 'theirs'
            union select function_name from duckdb_functions() where database_name = 'theirs'
        """).fetchone()
        return str(found[0]) if found else None
    return None
