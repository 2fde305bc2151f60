"""Focal papers of one journal, institution or funder: as the API's filters, and in a record."""

from collections.abc import Iterator
from typing import Any

from citeaudit.core.errors import BadInputError
from citeaudit.core.loose_json import at, list_at
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.ingest.openalex.client import OpenAlex
from citeaudit.ingest.openalex.records import Json, short_id

_ROR = "https://ror.org/"


def scope_filters(api: OpenAlex, settings: CorpusSettings) -> dict[str, str]:
    def ids(entity: str, written: tuple[str, ...]) -> str:
        return "|".join(_openalex_id(api, entity, each) for each in written)

    return {
        "primary_location.source.issn": "|".join(settings.journal),
        "authorships.institutions.lineage": ids("institutions", settings.institution),
        "funders.id": ids("funders", settings.funder),
    }


def scope_fault(record: Json, settings: CorpusSettings) -> str | None:
    for fault, wanted, held in (
        ("other_journal", settings.journal, _issns),
        ("other_institution", settings.institution, _institutions),
        ("other_funder", settings.funder, _funders),
    ):
        if wanted and not any(isinstance(i, str) and short_id(i) in wanted for i in held(record)):
            return fault
    return None


def _openalex_id(api: OpenAlex, entity: str, written: str) -> str:
    if not written.startswith(_ROR):
        return written
    name = written if entity == "institutions" else f"ror:{written.removeprefix(_ROR)}"
    if not (found := api.get(f"{entity}/{name}", {"select": "id"})):
        raise BadInputError(f"corpus: none of OpenAlex's {entity} has the ROR id {written}.")
    return short_id(found["id"])


def _issns(record: Json) -> list[Any]:
    source = at(record, "primary_location", "source") or record.get("host_venue")
    return [at(source, "issn_l"), *list_at(source, "issn")]


def _institutions(record: Json) -> Iterator[Any]:
    for authorship in list_at(record, "authorships"):
        for each in list_at(authorship, "institutions"):
            yield from (at(each, "id"), at(each, "ror"), *list_at(each, "lineage"))


def _funders(record: Json) -> Iterator[Any]:
    """Records have named their funders in three ways."""
    for each in list_at(record, "funders"):
        yield from (at(each, "id"), at(each, "ror"))
    yield from (at(each, "funder_id") for each in list_at(record, "awards"))
    yield from (at(each, "funder") for each in list_at(record, "grants"))
