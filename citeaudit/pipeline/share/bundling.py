"""Gathers what a reviewer needs to rebuild a study's estimates offline."""

import re
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import tomli_w

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.location import STUDY_FILE, Outputs
from citeaudit.pipeline.state import State, state_of
from citeaudit.pipeline.studies import stored_study
from citeaudit.warehouse import bundles, checksums
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.exporting import write_mart
from citeaudit.warehouse.lock import exclusive
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.reading import open_warehouse

_README = """\
# Replication bundle

Made by citeaudit {version}. To rebuild the warehouse and the reports, offline, run this here:

    citeaudit rebuild .

It checks raw/ against SHA256SUMS, and says whether its estimates equal those in fct_estimates.csv.
It also repeats the latest audit's alerts, if there were any, and then exits with 3.

{contents}
"""
_LEFT_OUT = ("alerts", checksums.LOG)  # of raw/; a bundle has checksums of its own
# A server's reply or a function's error, to the end of its JSON string.
_QUOTED_REPLY = re.compile(rb'(HTTP \d{3}: |Last failure: (?!HTTP))(?:[^"\\\n]|\\.)*+')
_WITH_TEXTS = "raw/ holds the corpus, the plan and every response. Publishers may own its texts."
_WITHOUT_TEXTS = (
    "Abstracts, sentences, author names and response bodies are withheld. Each audit carries the "
    "tables that were derived from them, so answers cannot be read anew, nor an audit resumed."
)


def write_bundle(outputs: Outputs, target: Path, *, with_texts: bool) -> None:
    with exclusive(outputs) as scratch:
        audits = all_audits(RawStore(outputs.raw))
        if not audits or state_of(audits[-1]) in (State.COLLECTING, State.UNPUBLISHED):
            raise BadInputError("The latest audit is not published. `citeaudit status` says why.")
        with open_warehouse(outputs.warehouse) as db:
            estimates = write_mart(db, "fct_estimates", scratch, "csv")
        # Written from the record, because the user's own file may hold tokens.
        study = stored_study(audits[-1]).model_dump(by_alias=True, exclude_none=True)
        (scratch / STUDY_FILE).write_text(tomli_w.dumps(study), "utf-8")
        contents = _WITH_TEXTS if with_texts else _WITHOUT_TEXTS
        readme = _README.format(version=version("citeaudit"), contents=contents)
        (scratch / "README.md").write_text(readme, "utf-8")

        files = [
            (path.name, path) for path in (estimates, scratch / STUDY_FILE, scratch / "README.md")
        ]
        if with_texts:
            sources = [path for path in outputs.raw.iterdir() if path.name not in _LEFT_OUT]
        else:
            sources = [outputs.raw / "FORMAT"]
            sources += [a.path / name for a in audits for name in bundles.KEPT_WITHOUT_TEXTS]
            files += [_derived(audit, outputs, scratch) for audit in audits]
        files += [(_name(path, outputs), path) for source in sources for path in _files(source)]
        if not with_texts:
            files = [(name, _without_quotations(path, scratch)) for name, path in files]
        bundles.write_zip(target, files)


def _derived(audit: Audit, outputs: Outputs, scratch: Path) -> tuple[str, Path]:
    from citeaudit.pipeline.publish.loading import load_audit, raw_tables

    derived = scratch / audit.audit_id / "derived.duckdb"
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        load_audit(audit, Path(folder, "loaded.duckdb"))
        bundles.withhold_texts(Path(folder, "loaded.duckdb"), derived, raw_tables())
    return _name(bundles.derived_tables(audit), outputs), derived


def _without_quotations(path: Path, scratch: Path) -> Path:
    """The record of a stop, or of a list that failed, quotes the start of the server's reply."""
    if path.parent.name not in ("runs", "release_notices"):
        return path
    (scratch / path.name).write_bytes(_QUOTED_REPLY.sub(rb"\1[withheld]", path.read_bytes()))
    return scratch / path.name


def _name(path: Path, outputs: Outputs) -> str:
    return path.relative_to(outputs.folder).as_posix()


def _files(source: Path) -> Iterator[Path]:
    paths = source.rglob("*") if source.is_dir() else [source]
    return (path for path in paths if path.is_file() and not path.name.startswith("."))
