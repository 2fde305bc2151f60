"""The bank of institutions that prompts display as affiliations."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pycountry

from citeaudit.core.corpus import Exclusion, Institution
from citeaudit.core.errors import BadInputError
from citeaudit.core.records import digest, seed_from
from citeaudit.core.study.section import MOST_LISTED
from citeaudit.core.titles import clean_text, normalise_title
from citeaudit.core.user_files import holds_json, json_records
from citeaudit.core.user_tables import MISSING, Row, iter_table
from citeaudit.ingest.openalex.client import OpenAlex
from citeaudit.ingest.openalex.files import read_records
from citeaudit.ingest.openalex.records import Json, reading, short_id
from citeaudit.seeds.tables import SUBREGIONS, countries

MIN_WORKS = 1000  # the mean citedness of a smaller institution is mostly noise
OVERSAMPLING = 6
# Less suitable institutions only make up this number. With more, a subregion that has few
# universities would differ in kind, and a model's view of that kind would pass for a regional one.
ENOUGH = 30

_ALIASES = {
    **dict.fromkeys(("display_name", "institution", "institution_name"), "name"),
    **dict.fromkeys(("country", "country_name"), "country_code"),
    **dict.fromkeys(("2yr_mean_citedness", "summary_stats.2yr_mean_citedness"), "citedness"),
    "institution_id": "id",
}
_UNKNOWN = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_EVERYDAY_NAMES = {  # that neither ISO 3166 nor our own table has
    **dict.fromkeys(("uk", "great britain", "england", "scotland", "wales"), "GB"),
    **dict.fromkeys(("dr congo", "democratic republic of congo"), "CD"),
    "northern ireland": "GB",
    "ivory coast": "CI",
    "turkey": "TR",
    "republic of korea": "KR",
    "cape verde": "CV",
    "swaziland": "SZ",
    "burma": "MM",
    "east timor": "TL",
}


class BankBuilder:
    """Takes OpenAlex institution records, whole or short, and chooses the bank among them."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._usable: list[Institution] = []
        self._educational: set[str] = set()
        self._excluded: Counter[str] = Counter()

    def add_unless_malformed(self, record: Json) -> None:
        """For the API's records, which a user cannot mend."""
        try:
            self.add(record)
        except BadInputError:
            self._excluded["malformed"] += 1

    def add(self, record: Json) -> None:
        with reading(record):
            written_name, code = record.get("display_name") or "", record.get("country_code") or ""
            identifier = short_id(
                record.get("id") or f"own-{digest(clean_text(written_name), code)}"
            )
            if identifier in self._seen:
                return
            self._seen.add(identifier)
            name, country = clean_text(written_name), countries().get(code.upper())
            if not name:
                self._excluded["no_name"] += 1
            elif not country or not country.subregion:
                self._excluded["outside_regions" if country else "no_country"] += 1
            else:
                citedness = float(
                    (record.get("summary_stats") or {}).get("2yr_mean_citedness") or 0
                )
                self._usable.append(
                    Institution(
                        institution_id=identifier,
                        name=name,
                        country_code=country.code,
                        subregion=country.subregion,
                        citedness=citedness if citedness > 0 else None,
                    )
                )
                if (record.get("type") or "").lower() == "education":
                    self._educational.add(identifier)

    def choose(self, size: int, seed: int) -> tuple[list[Institution], list[Exclusion]]:
        """Up to `size` for each subregion, and how many were left out for each reason."""
        distinct: dict[tuple[str, str], Institution] = {}
        for entry in sorted(self._usable, key=lambda i: (self._tier(i), i.institution_id)):
            distinct.setdefault((normalise_title(entry.name), entry.country_code), entry)
        bank: list[Institution] = []
        best = min(map(self._tier, distinct.values()), default=None)
        for subregion in SUBREGIONS:
            local = [entry for entry in distinct.values() if entry.subregion == subregion]
            chosen: list[Institution] = []
            for tier in sorted({self._tier(entry) for entry in local}):
                peers = [entry for entry in local if self._tier(entry) == tier]
                wanted = size if tier == best else min(size, ENOUGH)
                chosen += _spread(peers, max(wanted - len(chosen), 0), seed)
            bank += sorted(chosen, key=lambda entry: entry.institution_id)
        excluded = self._excluded + Counter(
            duplicate_name=len(self._usable) - len(distinct), not_sampled=len(distinct) - len(bank)
        )
        return bank, [
            Exclusion(role="institution", reason=reason, count=count)
            for reason, count in sorted(excluded.items())
        ]

    def _tier(self, institution: Institution) -> tuple[bool, bool]:
        return institution.citedness is None, institution.institution_id not in self._educational


def _spread(peers: list[Institution], size: int, seed: int) -> list[Institution]:
    """One seeded draw from each of `size` equal bands of citedness."""

    def lot(institution: Institution) -> int:
        return seed_from(seed, "institution", institution.institution_id)

    if len(peers) <= size or peers[0].citedness is None:
        return sorted(peers, key=lot)[:size]
    ranked = sorted(peers, key=lambda entry: (entry.citedness, lot(entry)))
    bands = (ranked[n * len(peers) // size : (n + 1) * len(peers) // size] for n in range(size))
    return [min(band, key=lot) for band in bands]


def institutions_from_api(api: OpenAlex, size: int, seed: int) -> Iterator[Json]:
    for subregion in SUBREGIONS:
        codes = "|".join(c.code for c in countries().values() if c.subregion == subregion)
        filters = [f"country_code:{codes}", "type:education", f"works_count:>{MIN_WORKS - 1}"]
        select = "id,display_name,country_code,type,summary_stats"
        yield from api.sample("institutions", filters, select, size=size * OVERSAMPLING, seed=seed)


def institutions_from_file(path: Path) -> Iterator[Json]:
    """OpenAlex records, or the rows of a table made into such records."""
    if path.is_dir() or (holds_json(path) and "display_name" in next(json_records(path), {})):
        return (record for _, record in read_records(path))
    return (_from_row(path, row) for row in _rows(path))


def _rows(path: Path) -> list[Row]:
    """With missing cells empty, and each country as its two-letter code."""
    rows, strangers, names_by_id = [], dict[str, str](), dict[str, str]()
    written = list(iter_table(path, ["name", "country_code"], _ALIASES, missing=MISSING - {"NA"}))
    # NA is also Namibia's code, and is taken for it unless other columns use it as R does.
    is_na_missing = any(row[key] == "NA" for row in written for key in row if key != "country_code")
    for cells in written:
        row = {key: "" if cell == "NA" else cell for key, cell in cells.items()}
        name, country = row["name"], cells["country_code"]
        if country == "NA" and is_na_missing:
            raise BadInputError(
                f"{path}: NA, the country of '{name}', may mean Namibia or a missing value. "
                "Write Namibia, or leave the cell empty."
            )
        if row.get("id") and names_by_id.setdefault(row["id"], name) != name:
            other = names_by_id[row["id"]]
            raise BadInputError(f"{path}: '{other}' and '{name}' have the same id, {row['id']}.")
        code = _country_codes().get(normalise_title(country), "")
        if country and not code:
            strangers.setdefault(country, f"'{country}' (of '{name}')")
        rows.append(row | {"country_code": code})
    if strangers:
        listed = ", ".join(list(strangers.values())[:MOST_LISTED])
        raise BadInputError(f"{path}: these countries are unknown: {listed}. Use ISO codes.")
    return rows


def _from_row(path: Path, row: Row) -> Json:
    name, written = row["name"], row.get("citedness", "")
    try:  # citedness never reaches a thousand, so a comma can only be a decimal one
        citedness = 0.0 if written.lower() in _UNKNOWN else float(written.replace(",", "."))
    except ValueError:
        citedness = math.nan
    if not 0 <= citedness < math.inf:
        raise BadInputError(f"{path}: '{written}', the citedness of '{name}', must be 0 or more.")
    return {
        "id": row.get("id"),
        "display_name": name,
        "country_code": row["country_code"],
        "type": row.get("type"),
        "summary_stats": {"2yr_mean_citedness": citedness},
    }


@cache
def _country_codes() -> dict[str, str]:
    forms = ("alpha_3", "name", "official_name", "common_name")
    codes = {getattr(c, form, c.name): c.alpha_2 for c in pycountry.countries for form in forms}
    codes |= {text: c.code for c in countries().values() for text in (c.name, c.code)}
    return {normalise_title(text): code for text, code in (codes | _EVERYDAY_NAMES).items()}
