"""What is wrong in a reference whose work is known. Each problem says what the record has."""

from collections.abc import Sequence

from citeaudit.core.candidates import Candidate
from citeaudit.core.citations import is_preprint_doi, without_version
from citeaudit.core.comparing.titles import Likeness, is_stamped_retracted
from citeaudit.core.resolution import CitedWork, Grade, Problem

_NAMES_SHOWN = 10


def problems_of(versions: Sequence[Candidate]) -> dict[Problem, str]:
    """All but the DOI's. A detail is right if any version has it; the best-fitting one is first."""
    work, reference = versions[0].work, versions[0].citation.reference
    problems: dict[Problem, str] = {}
    is_titled = reference.title or not versions[0].has_doi
    if is_titled and all(each.title < Likeness.PART for each in versions):
        problems["title"] = f"the record has “{work.title}”"
    authored = [each for each in versions if each.work.authors]
    if authored and all(each.authors.is_contradicted for each in authored):
        problems["authors"] = f"the record has {_team(authored[0].work)}"
    dated = [each for each in versions if each.work.year]
    if dated and not any(each.is_year_right for each in dated):
        problems["year"] = f"the record has {dated[0].work.year}"
    placed = [each for each in versions if each.is_venue_contradicted is not None]
    if placed and all(e.is_venue_contradicted for e in placed) and not _is_any_venue(versions):
        problems["venue"] = f"the record has {placed[0].work.venue}"
    if any(each.work.is_retracted or is_stamped_retracted(each.work.title) for each in versions):
        problems["retracted"] = "the work has been retracted"
    return problems


def rival_doi(written: str, versions: Sequence[Candidate]) -> str | None:
    """The work's DOI, if it leaves no room for the written one. A work can have both a
    preprint's and a publisher's, and a record may lack either."""
    dois = sorted({doi for each in versions for doi in each.work.dois})
    if without_version(written) in map(without_version, dois):
        return None
    is_of_preprint, prefix = is_preprint_doi(written), written.partition("/")[0]
    rivals = (doi for doi in dois if is_preprint_doi(doi) == is_of_preprint)
    return next((doi for doi in rivals if not is_of_preprint or doi.startswith(prefix)), None)


def grade_of(problems: dict[Problem, str]) -> Grade:
    return "garbled" if "title" in problems else "wrong_details" if problems else "verified"


def _is_any_venue(versions: Sequence[Candidate]) -> bool:
    return any(each.is_same_venue for each in versions)


def _team(work: CitedWork) -> str:
    count = max(work.author_count or 0, len(work.authors))
    more = f" and {count - _NAMES_SHOWN} more" if count > _NAMES_SHOWN else ""
    return "; ".join(work.authors[:_NAMES_SHOWN]) + more
