"""Grade the references of one file, with no study."""

from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from citeaudit.core.citations import Citation
from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.records import digest, now
from citeaudit.core.resolution import PROBLEMS, Grade, Problem, Resolution
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.core.study.section import validated
from citeaudit.ingest.bibliographies import Entry, read_bibliography
from citeaudit.references.lookups import Progress, look_up, resolve, resolve_in_files
from citeaudit.warehouse.raw import RawFolder

_WITHOUT_A_WORK: dict[Grade, str] = {
    "not_found": "nothing fits, though the index may lack it",
    "ambiguous": "several works fit equally",
    "unchecked": "a lookup failed",
}


@dataclass(frozen=True)
class Checked:
    key: str
    title: str | None  # as it was written
    grade: Grade
    problems: list[Problem]
    work_id: str | None
    doi: str | None  # the record's
    details: str


def settings_for(works: Path | None, base_url: str | None) -> ResolverSettings:
    if works and base_url:
        raise BadInputError("Give either files of works or a base URL, not both.")
    given = {"works": works and str(works), "base_url": base_url}
    return validated(ResolverSettings, {k: v for k, v in given.items() if v is not None}, "")


def check_file(
    path: Path, settings: ResolverSettings, progress: Progress = lambda *_: None
) -> tuple[list[Checked], str | None]:
    """A row for every entry, in the file's order, and what stopped the lookups, if anything did."""
    entries = read_bibliography(path)
    references = [entry.reference for entry in entries if not entry.problem]
    stop = None
    if settings.works:
        resolved = resolve_in_files(references, Path(settings.works))
    else:
        store = RawFolder(cache_folder(settings))
        try:
            look_up(references, settings, folder=Path(), store=store, progress=progress)
        except StoppedEarlyError as error:
            stop = str(error)
        resolved = resolve(references, store)
    return [_row(entry, resolved.get(entry.reference)) for entry in entries], stop


def cache_folder(settings: ResolverSettings) -> Path:
    """A new one each month, since works get indexed and retracted."""
    return (
        user_cache_path("citeaudit") / "lookups" / f"{now():%Y-%m}" / digest(settings.model_dump())
    )


def _obstacle(entry: Entry, resolution: Resolution | None) -> str | None:
    """Why an entry cannot be graded. One that we failed to read is not thereby `not_found`."""
    if entry.problem or not resolution:
        return f"it could not be read: {entry.problem}"
    citation = Citation.of(entry.reference)
    is_named = entry.reference.title or citation.doi or citation.index_id
    return None if is_named or resolution.work else "no title or DOI could be read in it"


def _row(entry: Entry, resolution: Resolution | None) -> Checked:
    obstacle = _obstacle(entry, resolution)
    if obstacle or not resolution:
        resolution = Resolution(grade="unchecked")
    work, reference = resolution.work, entry.reference
    problems = [problem for problem in PROBLEMS if problem in resolution.problems]
    details = [obstacle or _WITHOUT_A_WORK.get(resolution.grade)]
    details += [f"{problem}: {resolution.problems[problem]}" for problem in problems]
    return Checked(
        key=entry.key,
        title=reference.title or reference.raw,
        grade=resolution.grade,
        problems=problems,
        work_id=work.work_id if work else None,
        doi=work.doi if work else None,
        details=" | ".join(filter(None, details)),
    )
