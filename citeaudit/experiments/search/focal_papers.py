"""Questions from the corpus: a focal paper's abstract, with its whole reference list expected."""

from collections.abc import Iterator
from pathlib import Path

from citeaudit.core.corpus import Work
from citeaudit.core.papers.records import Reference
from citeaudit.core.search.questions import Question, without_own_name
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.ingest.corpus import focal_records
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.records import Json
from citeaudit.warehouse.raw import RawFolder

# As for a pool of the usual size, so that a study's audits of selection and search share papers.
_USABLE_REFERENCES = 30


def focal_questions(
    settings: CorpusSettings, folder: Path, seed: int, cache: RawFolder
) -> Iterator[Question]:
    """A pool holds only references with an abstract, which would tilt it towards open access."""
    size = min(_USABLE_REFERENCES, settings.min_references)
    for record in focal_records(settings, folder=folder, pool_size=size, seed=seed, cache=cache):
        work = records.to_work(record)
        paper = _reference(work, record)
        cited = filter(records.is_work_id, records.reference_ids_of(record))
        yield Question(
            question_id=work.work_id,
            text=without_own_name(work.abstract, paper),
            topic=work.field,
            expected=tuple(each for each in cited if each != records.DELETED_WORK),
            focal_id=work.work_id,
            focal=paper,
        )


def _reference(work: Work, record: Json) -> Reference:
    authors = filter(None, map(records.author_name, records.authorships_of(record)))
    return Reference(title=work.title, authors=tuple(authors), year=work.year, doi=work.doi)
