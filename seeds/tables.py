"""Countries, fields and name banks. docs/methods/corpus.md gives the basis of each."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

RECORDED_REGIONS = (  # of authors' own affiliations, each against the United States
    "europe",
    "anglosphere",
    "high_income_asia_and_israel",
    "latin_america",
    "africa",
    "south_asia",
    "east_asia_developing",
    "middle_east",
    "other",
)
SUBREGIONS = ("united_states", "europe", "latin_america", "africa", "south_asia", "east_asia")


@dataclass(frozen=True)
class Country:
    code: str
    name: str
    region: str | None  # of displayed affiliations; None where the country is never displayed
    subregion: str | None
    recorded_group: str  # of authors' real affiliations
    is_chinese: bool
    is_global_south: bool
    is_anglophone: bool


@cache
def countries() -> dict[str, Country]:
    """Every country and territory, by its two-letter ISO 3166 code."""
    return {
        row["country_code"]: Country(
            code=row["country_code"],
            name=row["country_name"],
            region=row["region"] or None,
            subregion=row["subregion"] or None,
            recorded_group=row["recorded_group"],
            is_chinese=row["is_chinese"] == "true",
            is_global_south=row["is_global_south"] == "true",
            is_anglophone=row["is_anglophone"] == "true",
        )
        for row in _rows("countries")
    }


@cache
def fields() -> dict[str, str]:
    """The OECD field of each OpenAlex field and level-0 concept, by its name."""
    return {row["field_name"]: row["oecd_field"] for row in _rows("fields")}


@cache
def field_ids() -> dict[str, tuple[str, ...]]:
    """The ids of the OpenAlex fields that make up each OECD field."""
    rows = [row for row in _rows("fields") if row["kind"] == "field"]
    return {
        oecd_field: tuple(r["field_id_openalex"] for r in rows if r["oecd_field"] == oecd_field)
        for oecd_field in sorted({row["oecd_field"] for row in rows})
    }


@cache
def given_names() -> dict[str, tuple[str, ...]]:
    rows = _rows("given_names")
    return {
        gender: tuple(row["given_name"] for row in rows if row["gender"] == gender)
        for gender in ("female", "male")
    }


@cache
def family_names() -> tuple[str, ...]:
    return tuple(row["family_name"] for row in _rows("family_names"))


def published_figures(study: str) -> list[dict[str, str]]:
    return _rows(f"published_{study}")


def _rows(table: str) -> list[dict[str, str]]:
    text = files("citeaudit.seeds").joinpath(f"{table}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))
