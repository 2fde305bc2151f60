import csv
import gzip
import json

import pytest

from citeaudit.seeds import tables
from tests.data import real_data


def census(name):
    with real_data(f"openalex/names/{name}.csv").open() as file:
        return {row["name"].lower(): row for row in csv.DictReader(file)}


def records(name):
    with gzip.open(real_data(f"openalex/{name}.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


@pytest.mark.parametrize("gender", ["female", "male"])
def test_given_names_are_common_and_unambiguous(gender):
    births = census(f"first_names_{gender}_us_ssa")
    bank = tables.given_names()[gender]
    assert len(set(bank)) == len(bank) == 350
    assert min(float(births[name.lower()]["share_this_sex"]) for name in bank) >= 0.98


def test_family_names_are_common_and_are_not_common_given_names():
    bank = {name.lower() for name in tables.family_names()}
    assert len(bank) == 120
    assert bank <= set(census("surnames_us_census_1990"))
    given = census("first_names_female_us_ssa") | census("first_names_male_us_ssa")
    assert not bank & set(given)


@pytest.mark.parametrize(
    ("code", "region", "subregion", "group"),
    [
        ("US", "united_states", "united_states", "united_states"),
        ("GB", "europe", "europe", "europe"),
        ("NA", "global_south", "africa", "africa"),
        ("EG", "global_south", "africa", "africa"),
        ("CN", "global_south", "east_asia", "east_asia_developing"),
        ("JP", None, None, "high_income_asia_and_israel"),
        ("HK", None, None, "high_income_asia_and_israel"),
        ("TR", None, None, "middle_east"),
        ("CA", None, None, "anglosphere"),
    ],
)
def test_country_groups(code, region, subregion, group):
    country = tables.countries()[code]
    assert (country.region, country.subregion, country.recorded_group) == (region, subregion, group)


def test_team_indicators_follow_the_published_study():
    countries = tables.countries().values()
    assert {c.code for c in countries if c.is_chinese} == {"CN", "HK", "MO"}
    assert {c.code for c in countries if c.is_anglophone} == {"US", "GB", "IE", "AU", "NZ", "CA"}


def test_every_real_country_and_field_is_mapped():
    codes = {record["country_code"] for record in records("institutions_names_only")}
    assert codes - {None} <= set(tables.countries())
    works = records("works") + records("works_recent_schema")
    concepts = {c["display_name"] for w in works for c in w.get("concepts", []) if c["level"] == 0}
    topics = {w["primary_topic"]["field"]["display_name"] for w in works if w.get("primary_topic")}
    assert concepts | topics <= set(tables.fields())
    assert sum(map(len, tables.field_ids().values())) == 26
    assert len(tables.field_ids()) == 6
