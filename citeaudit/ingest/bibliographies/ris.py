"""RIS, and PubMed's format, which has the same layout under other tags.

rispy drops a last record that lacks its `ER` line, and any that opens with another tag than `TY`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from citeaudit.core.papers.bylines import given_first
from citeaudit.ingest.bibliographies.entry import Entry, from_fields

# A word processor turns the hyphen into a dash.
_TAG = re.compile(r"[ \t]{0,3}([A-Z][A-Z0-9]{1,3})\s{0,3}[-–—](?:\s+(.*)|$)")
_OPENING = re.compile(r"^[^\S\n]*(?:TY\s+|PMID)[-–—]\s", re.MULTILINE)

_Record = defaultdict[str, list[str]]


def is_ris(text: str) -> bool:
    return bool(_OPENING.search(text))


def read_ris(text: str) -> Iterator[Entry]:
    for line_number, record in _records(text):

        def values(tags: str, record: _Record = record) -> list[str]:
            return next((record[tag] for tag in tags.split() if any(record.get(tag, ()))), [""])

        yield from_fields(
            values("ID PMID")[0] or f"line {line_number}",
            " ".join(value for each in record.values() for value in each),
            title=values("TI T1 CT BTI BT")[0],
            authors=[given_first(name) for name in values("FAU AU A1")],
            date=values("PY Y1 DP DA")[0],
            venue=values("JF T2 JO JT JA J2 TA")[0],
            doi=" ".join(v for tag in ("DO", "LID", "AID", "M3", "UR") for v in values(tag)),
        )


def _records(text: str) -> Iterator[tuple[int, _Record]]:
    record: _Record = defaultdict(list)
    start, last = 0, ""
    for number, line in enumerate(text.split("\n"), start=1):
        tagged = _TAG.fullmatch(line.rstrip())
        if not tagged:
            if record and line.strip():  # a long value goes on
                record[last][-1] += f" {line.strip()}"
            continue
        last = tagged[1]
        if record and (last == "ER" or (last in ("TY", "PMID") and last in record)):
            yield start, record
            record = defaultdict(list)
        if last != "ER":
            start = start if record else number
            record[last].append(tagged[2] or "")
    if record:
        yield start, record
