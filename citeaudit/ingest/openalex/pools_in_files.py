"""Focal papers and their references, from files of any size."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import orjson

from citeaudit.core.corpus import Work
from citeaudit.core.records import seed_from
from citeaudit.core.user_files import JsonBlock
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.files import map_blocks, read_places, records_in, version_of
from citeaudit.ingest.openalex.institutions import BankBuilder
from citeaudit.ingest.openalex.records import Json
from citeaudit.ingest.openalex.screening import Screen, Screened


class _Seen(NamedTuple):
    version: str
    part: Path
    line: int
    focal_fault: str | None
    oecd_field: str
    spooled_at: int


def pools_from_files(
    path: Path, screen: Screen, seed: int, bank: BankBuilder | None = None
) -> dict[str, Work]:
    """Fill the screen's bibliographies, and return their works. `bank` gets every affiliation.

    It takes two passes, so that only the chosen works' texts are ever held in memory. Reference
    lists wait in a temporary file.
    """
    known: dict[str, Screened] = {}
    seen: dict[str, _Seen] = {}
    job = _Screening(screen, notes_affiliations=bank is not None)
    with TemporaryFile() as spool:
        for part, works, institutions, lists in map_blocks(path, job, is_here=bool(screen.listed)):
            start = spool.tell()
            spool.write(lists)
            for work_id, version, line, screened, fault, field, offset in works:
                if work_id in seen:
                    screen.excluded_focal["duplicate_record"] += 1
                    if version <= seen[work_id].version:
                        continue
                known[work_id] = Screened(*screened)
                seen[work_id] = _Seen(version, part, line, fault, field, start + offset)
            if bank:
                for institution in institutions:
                    bank.add(institution)
        for work_id, entry in seen.items():
            if entry.focal_fault:
                screen.leave_out(work_id, entry.focal_fault)
        eligible = (work_id for work_id, entry in seen.items() if not entry.focal_fault)
        for focal_id in sorted(eligible, key=lambda work_id: seed_from(seed, "focal", work_id)):
            entry = seen[focal_id]
            if fault := screen.surplus_fault(focal_id, entry.oecd_field):
                screen.leave_out(focal_id, fault)
            else:
                spool.seek(entry.spooled_at)
                listed = {"referenced_works": orjson.loads(spool.readline())}
                screen.admit(focal_id, entry.oecd_field, records.reference_ids_of(listed), known)
    wanted = {i for pool in screen.bibliographies for i in (pool.focal_id, *pool.reference_ids)}
    return read_places({i: (seen[i].part, seen[i].line) for i in wanted}, records.to_work)


# Plain tuples pass between processes several times as fast as named ones.
_Work = tuple[str, str, int, tuple[str | None, str, str | None], str | None, str, int]


class _Screening:
    """The first pass over one block, in whichever process."""

    def __init__(self, screen: Screen, *, notes_affiliations: bool) -> None:
        self._screen, self._notes_affiliations = screen, notes_affiliations
        self._institution_ids: set[str] = set()

    def __call__(self, block: JsonBlock) -> tuple[Path, list[_Work], list[Json], bytearray]:
        screen, works, institutions, lists = self._screen, [], [], bytearray()
        for line, work_id, record in records_in(block):
            institutions += self._new_affiliations(record) if self._notes_affiliations else []
            own, title_key, publisher = screen.screen(record)
            fault = screen.scope_fault(record) or own or screen.focal_fault(record)
            field = "" if fault else records.oecd_field_of(record)
            screened = own, title_key, publisher
            works.append((work_id, version_of(record), line, screened, fault, field, len(lists)))
            if not fault:
                listed = orjson.dumps(record["referenced_works"], option=orjson.OPT_APPEND_NEWLINE)
                lists += listed.replace(b'"https://openalex.org/W', b'"W')  # a third of the size
        return block.path, works, institutions, lists

    def _new_affiliations(self, work: Json) -> list[Json]:
        with records.reading(work):
            new = [
                institution
                for authorship in records.authorships_of(work)
                for institution in authorship.get("institutions") or ()
                if institution.get("id") not in self._institution_ids
            ]
            self._institution_ids.update(filter(None, (each.get("id") for each in new)))
        return new
