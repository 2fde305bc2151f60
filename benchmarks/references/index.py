"""Files of OpenAlex records, made from other data."""

from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from citeaudit.references.lookups import resolve_in_files


def record(work_id, title, authors, year, venue, doi=None):
    return {
        "id": work_id,
        "doi": doi,
        "title": title,
        "publication_year": year,
        "primary_location": {"source": {"display_name": venue}},
        "authorships": [{"author": {"display_name": name}} for name in authors],
    }


def names(paper):
    return [f"{author['first'] or ''} {author['last']}".strip() for author in paper["authors"]]


def anthology_record(number, paper):
    details = paper["title"], names(paper), paper["year"], paper["venue"], paper["doi"]
    return record(f"W{number}", *details)


def resolved_among(references, records):
    with TemporaryDirectory() as folder:
        works = Path(folder, "works.jsonl")
        works.write_bytes(b"\n".join(map(orjson.dumps, records)))
        return resolve_in_files(references, works)
